#include "passes/schedule.hpp"

#include <algorithm>

#include "analysis/cost.hpp"
#include "analysis/divergence.hpp"
#include "ir/traverse.hpp"

namespace treadle::passes {
namespace {

using namespace ir;
using analysis::cost_of;

// In simple operations.
constexpr double least_refilled_round = 40;  // below it, testing for idle lanes costs too much
constexpr double gather_cost = 30;
constexpr double light_iteration = 64;
constexpr double heavy_iteration = 400;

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

}  // namespace

Schedule choose_schedule(const Kernel& kernel, const Target& target) {
  const Function& function = kernel.function;
  const Node& loop = function[kernel.loop];
  const KernelDescriptor& descriptor = kernel.descriptor;
  Schedule schedule{.refilled_loop = loop_to_refill(function, kernel.loop)};
  schedule.refill_batch = target.has_groups() ? 4 : std::max(target.lanes / 8, 1);
  if (!target.has_groups()) {
    // A mask costs little beside much other work, and a second copy takes time to compile.
    schedule.has_full_packets = nodes_in(function, loop.body).size() < heavy_iteration;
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
  // Light work needs several loads in flight in each thread to fill the memory bus.
  if (!descriptor.is_uneven && descriptor.cost < light_iteration) schedule.work_per_thread = 4;
  return schedule;
}

}  // namespace treadle::passes
