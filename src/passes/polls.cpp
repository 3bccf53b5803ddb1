#include "passes/polls.hpp"

#include <algorithm>

#include "analysis/cost.hpp"
#include "ir/traverse.hpp"
#include "passes/levels.hpp"

namespace treadle::passes {

using namespace ir;

void add_polls(Function& function) {
  Message message;
  message.add_text("the call was stopped");
  const Bits stopped = function.add_message(std::move(message));
  SideTable<Levels> levels = levels_of(function);
  const auto touches_element = [](const Node& node) {
    return node.is_access() && node.op != Op::update && !node.subscripts().empty();
  };
  const auto may_be_long = [&](Id id, const Node& loop) {
    if (loop.op == Op::loop) return true;
    const bool is_short = std::ranges::all_of(loop.indices(), [&](Id index) {
      return analysis::constant_rounds(function, index).value_or(INT64_MAX) < 4096;
    });
    if (is_short) return false;
    if (analysis::has_unknown_rounds(function,
                                     {loop.statements().begin(), loop.statements().end()}))
      return true;
    // A loop over the elements of an array ends soon, and so does the innermost of a kernel.
    return levels[id].kernel == Id::none && !contains(function, loop.body, touches_element);
  };
  std::set<Id> polled;
  walk(function, function.body, [&](Id id, const Node& node) {
    if (node.is_loop() && may_be_long(id, node)) polled.insert(id);
  });
  for (const Id id : polled) {
    Node& loop = function[id];
    Region opening;
    Builder b(function, opening);
    b.where = loop.where;
    const auto poll = [&](const Ids&) {
      b.append(
          {.op = Op::check, .operands = {b.invert(b.append({.op = Op::poll}))}, .number = stopped});
    };
    const Id kernel =
        levels[id].kernel == Id::none && loop.op == Op::parallel ? id : levels[id].kernel;
    const bool is_in_phase =
        levels[id].inner != Id::none || (loop.op == Op::parallel && kernel != id);
    // A team's threads must all give up together, which an inner loop sees to.
    if (kernel != Id::none && !is_in_phase && has_parallel(function, function[kernel].body)) {
      b.over({b.i64(1)}, poll);
    } else {
      poll({});
    }
    loop.body.insert(loop.body.begin() + std::ssize(loop.indices()), opening.begin(),
                     opening.end());
  }
}

}  // namespace treadle::passes
