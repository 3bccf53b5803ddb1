#include "passes/pipeline.hpp"

#include <algorithm>
#include <utility>

#include "ir/inspect.hpp"
#include "passes/accumulations.hpp"
#include "passes/checks.hpp"
#include "passes/cuts.hpp"
#include "passes/elements.hpp"
#include "passes/interleave.hpp"
#include "passes/legalise.hpp"
#include "passes/levels.hpp"
#include "passes/mapping.hpp"
#include "passes/memory.hpp"
#include "passes/narrow.hpp"
#include "passes/outline.hpp"
#include "passes/polls.hpp"
#include "passes/prefix.hpp"
#include "passes/registers.hpp"
#include "passes/resident.hpp"
#include "passes/schedule.hpp"
#include "passes/simplify.hpp"
#include "passes/team_arrays.hpp"
#include "passes/teams.hpp"
#include "passes/transposes.hpp"

namespace treadle::passes {
namespace {

/// Unrolling a loop can make the bounds of one inside it constant.
constexpr int max_unrolling_rounds = 3;

void settle(ir::Function& function, std::string_view after) {
  tidy(function);
  ir::verify(function, after);
}

void finish_host(ir::Function& host) {
  flatten_arrays(host);
  settle(host, "outlining");
  legalise(host, Target());
  const ir::Id work = host.add({.op = ir::Op::block, .body = std::exchange(host.body, {})});
  host.body = {work};
  lower_checks(host, work);
  settle(host, "legalising the host");
  place_host_arrays(host);
}

}  // namespace

Split split_for(const Target& target, ir::Function function,
                std::vector<analysis::Accumulation> accumulations, Chooser chooser,
                const std::vector<Target>& guests) {
  widen_float_sums(function, accumulations);
  split_prefix_sums(function, accumulations, target);
  const bool has_two_maths =
      target.has_groups() && !std::ranges::all_of(guests, &Target::has_groups);
  if (has_two_maths) leave_maths_open(function);
  choose_levels(function, accumulations, target);
  settle(function, "choosing levels");
  chooser.levels(function, target);
  choose_teams(function, target);
  chooser.ranges(function);
  settle(function, "choosing teams");
  for (int round = 0; round < max_unrolling_rounds; ++round) {
    if (unroll_loops(function)) settle(function, "unrolling");
    if (!split_small_arrays(function)) continue;
    settle(function, "splitting arrays");
  }
  remove_needless_checks(function, target.has_groups() ? Checks::in_kernels : Checks::all);
  regularise_accumulations(function);
  promote_elements(function);
  settle(function, "regularising accumulations");
  avoid_fills_and_copies(function);
  tile_transposes(function, target);
  if (target.has_groups()) {
    keep_scalars_on_device(function);
    // The host runs ahead of the checks that have moved, so its proofs must not rest on them.
    remove_needless_checks(function, Checks::on_host);
  }
  if (target.polls) add_polls(function);
  std::vector<Guest> sharers;
  sharers.reserve(guests.size());
  for (const Target& guest : guests) sharers.push_back(guest_of(function, guest));
  if (has_two_maths) settle_maths(function, target);
  arrange_team_arrays(function, target);
  std::vector<Kernel> kernels = outline_kernels(function, target, sharers);
  weigh_sharing(function, kernels, target);
  for (Kernel& kernel : kernels) chooser.schedule(kernel, target);
  finish_host(function);
  return {std::move(function), std::move(kernels), std::move(chooser.knobs)};
}

Kernel finish_kernel(Kernel kernel, const Target& target, Variant variant,
                     const std::optional<Schedule>& schedule) {
  if (variant == Variant::narrow) narrow_indices(kernel);
  settle(kernel.function, "narrowing");
  legalise(kernel.function, target);
  settle(kernel.function, "legalising");
  kernel.schedule =
      schedule ? *schedule : overridden(choose_schedule(kernel, target), kernel.overrides);
  (target.has_groups() ? map_to_threads : map_to_lanes)(kernel, target, variant);
  settle(kernel.function, "mapping");
  if (!target.has_groups() && interleave_accesses(kernel.function, target.lanes))
    settle(kernel.function, "interleaving");
  if (kernel.schedule.unrolled_rounds > 0)
    ask_for_unrolling(kernel.function, kernel.schedule.unrolled_rounds);
  return kernel;
}

}  // namespace treadle::passes
