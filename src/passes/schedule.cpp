#include "passes/schedule.hpp"

#include <algorithm>

#include "analysis/cost.hpp"
#include "analysis/divergence.hpp"
#include "ir/traverse.hpp"

namespace treadle::passes {
namespace {

using namespace ir;
using analysis::cost_of;

constexpr int threads_a_multiprocessor = 2048;

// In simple operations.
constexpr double least_refilled_round = 40;  // below it, testing for idle lanes costs too much
constexpr double gather_cost = 30;
constexpr double light_tally = 30;  // with its update

/// The costliest loop that is inside no other.
void find_main_loop(const Function& function, const Region& region, Id& main) {
  for (const Id id : region) {
    const Node& node = function[id];
    if (!node.is_loop()) {
      find_main_loop(function, node.body, main);
      find_main_loop(function, node.otherwise, main);
    } else if (main == Id::none || cost_of(function, {&id, 1}) > cost_of(function, {&main, 1})) {
      main = id;
    }
  }
}

/// Refill pays when lanes leave a heavy loop at different times, little work stands around it, and
/// its reads do not depend on the lanes being in step.
Id loop_to_refill(const Function& function, Id parallel) {
  Id main = Id::none;
  find_main_loop(function, function[parallel].body, main);
  if (main == Id::none) return Id::none;
  const double round = cost_of(function, function[main].body);
  const double around = cost_of(function, function[parallel].body) - cost_of(function, {&main, 1});
  if (round < least_refilled_round || around > 8 * round) return Id::none;
  analysis::Divergence divergence(function, parallel);
  if (!divergence.parks(main) && divergence.escapes(main).empty()) return Id::none;
  const std::set<Id> inside = nodes_in(function, function[main].body);
  const auto new_gathers = std::count_if(inside.begin(), inside.end(), [&](Id id) {
    const Node& node = function[id];
    if (!node.is_access() || node.subscripts().empty()) return false;
    const Id index = node.subscripts()[0];
    return divergence.spread(index) == analysis::Spread::consecutive ||
           (divergence.is_uniform(index) && inside.contains(index));
  });
  return static_cast<double>(new_gathers) * gather_cost > round ? Id::none : main;
}

/// Lanes make their updates of an array one by one, so they need other work to gain on.
bool mostly_tallies(const Function& function, const Node& loop) {
  double updates = 0;
  for (const Id id : nodes_in(function, loop.body)) {
    const Node& node = function[id];
    if (node.is_loop() || (node.is_access() && function[node.operands[0]].is_private)) return false;
    if ((node.op == Op::update || node.is_atomic()) && !node.subscripts().empty()) ++updates;
  }
  return cost_of(function, loop.body) < updates * light_tally;
}

/// The size of the narrowest element that the loop reads at its own index, if it reads and writes
/// only there and starts at 0. Otherwise 0.
std::size_t streamed_bytes(const Function& function, const Node& loop) {
  const Id index = loop.body[0];
  if (loop.number != 1 || function.integer(function[index].operands[0]) != 0) return 0;
  std::size_t bytes = 0;
  const bool strays = contains(function, loop.body, [&](const Node& node) {
    if (!node.is_access() || node.subscripts().empty() || node.op == Op::update) return false;
    const std::size_t size = size_of(function[node.operands[0]].type);
    bytes = bytes == 0 ? size : std::min(bytes, size);
    return node.subscripts()[0] != index || (node.op != Op::load && size > bytes);
  });
  return strays ? 0 : bytes;
}

void share_light_work(const Kernel& kernel, Schedule& schedule) {
  const Function& function = kernel.function;
  const Node& loop = function[kernel.loop];
  const auto is_private = [&](const Node& node) {
    return node.is_access() && function[node.operands[0]].is_private;
  };
  schedule.work_per_thread = loads_in_flight;
  const std::size_t bytes = streamed_bytes(function, loop);
  if (contains(function, loop.body, is_private)) return;
  if (bytes > 0 && bytes <= 4) {
    schedule.share = Schedule::Share::run;
    schedule.work_per_thread = static_cast<int>(widest_access / bytes);
  } else if (loop.number > 1 &&
             analysis::constant_rounds(function, loop.indices().back()).value_or(INT64_MAX) >= 32) {
    schedule.share = Schedule::Share::column;
  }
}

/// A team that only moves a tile waits at its barriers, so other teams must fill the memory bus.
/// Teams with rows of any length would push each other's out of the cache.
int resident_teams(const Function& function, const Node& loop) {
  const auto is_in_registers = [&](const Node& node) {
    return node.is_access() && function[node.operands[0]].is_private;
  };
  const bool needs_room = contains(function, loop.body, [&](const Node& node) {
    return (node.op == Op::parallel &&
            (!is_light_phase(function, node) ||
             !analysis::constant_rounds(function, node.indices().back()))) ||
           is_in_registers(node);
  });
  // Threads that end an inner loop at different times idle at its barrier, as other teams work.
  const auto is_uneven = [&](const Node& node) {
    return node.op == Op::parallel &&
           analysis::has_unknown_rounds(function,
                                        {node.statements().begin(), node.statements().end()});
  };
  if (contains(function, loop.body, is_uneven) && !contains(function, loop.body, is_in_registers))
    return 0;
  return needs_room ? 1 : std::min(threads_a_multiprocessor / loop.pins.team, 16);
}

}  // namespace

bool is_light_phase(const Function& function, const Node& loop) {
  return !analysis::has_unknown_rounds(function,
                                       {loop.statements().begin(), loop.statements().end()}) &&
         cost_of(function, loop.body) < 2 * light_iteration;
}

Schedule choose_schedule(const Kernel& kernel, const Target& target) {
  const Function& function = kernel.function;
  const Node& loop = function[kernel.loop];
  const KernelDescriptor& descriptor = kernel.descriptor;
  if (descriptor.has_teams)
    return {.group_size = loop.pins.team, .resident_groups = resident_teams(function, loop)};
  Schedule schedule{.refilled_loop = loop_to_refill(function, kernel.loop)};
  schedule.refill_batch = target.has_groups() ? 4 : std::max(target.lanes / 8, 1);
  if (!target.has_groups()) {
    schedule.is_scalar = !loop.pins.lanes && mostly_tallies(function, loop);
    if (schedule.is_scalar) schedule.work_per_thread = 8;
    return schedule;
  }
  // Larger groups leave each more memory on chip for its tallies. Threads share tickets only within
  // a group, so with refill one group should have a whole multiprocessor.
  const bool has_tallies =
      std::any_of(descriptor.arguments.begin(), descriptor.arguments.end(),
                  [](const KernelArgument& array) { return array.loop_depth > 0; });
  const int wanted = loop.pins.team > 0                   ? loop.pins.team
                     : schedule.refilled_loop != Id::none ? 1024
                     : has_tallies                        ? 512
                                                          : 256;
  schedule.group_size = std::min(wanted, target.max_group_size);
  const bool is_short =
      loop.number == 1 &&
      analysis::constant_rounds(function, loop.body[0]).value_or(INT64_MAX) <= schedule.group_size;
  if (!descriptor.is_uneven && descriptor.cost < light_iteration && !is_short)
    share_light_work(kernel, schedule);
  return schedule;
}

}  // namespace treadle::passes
