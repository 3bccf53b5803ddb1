// Where a name is declared. This needs only the syntax, so it works while the types are wrong.
#pragma once

#include <optional>

#include "check/modules.hpp"

namespace treadle::editing {

struct Target {
  Location use;
  Location declaration;
  const syntax::Declaration* global = nullptr;
};

/// For the name at the byte `offset` of `module`, which is one of `modules`.
std::optional<Target> find_declaration(check::Modules& modules, const check::Module& module,
                                       std::uint32_t offset);

}  // namespace treadle::editing
