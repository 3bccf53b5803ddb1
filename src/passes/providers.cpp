#include "passes/providers.hpp"

#include <fmt/format.h>

#include "ir/builder.hpp"
#include "ir/traverse.hpp"

namespace treadle::passes {

std::string settle_providers(ir::Function& function, const Target& target, bool uses_vendor) {
  std::string unused;
  rewrite(function, [&](ir::Builder& b, ir::Id id, ir::Node& node) {
    if (node.op != ir::Op::is_provided) return id;
    const Routine& routine = function.routines[node.number];
    const char* obstacle = routine.obstacle({target.dialect == Target::Dialect::cuda, uses_vendor});
    if (obstacle == nullptr) return b.boolean(true);
    const std::string line =
        fmt::format("{} is not used, as {}\n", fmt::join(routine.providers, " or "), obstacle);
    if (unused.find(line) == std::string::npos) unused += line;
    return b.boolean(false);
  });
  return unused.empty() ? unused : unused + '\n';
}

}  // namespace treadle::passes
