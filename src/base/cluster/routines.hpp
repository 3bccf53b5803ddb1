// The routines behind lib/cluster.tdl and `@distributed`. They are `extern fn`s whose provider is
// the runtime itself, so they work alike on every device, in the interpreter and in exports.
#pragma once

#include "base/routine.hpp"

namespace treadle::cluster {

inline constexpr std::string_view provider = "treadle:cluster";

inline bool provides(const Routine& routine) { return routine.providers[0] == provider; }

/// The name of a generic one is followed by its type, as in `all_reduce<f32>`.
void perform(const Routine& routine, std::span<const Routine::Argument> arguments);

/// The elements of the `i64` array that `start_loop` and `next_chunk` keep.
enum LoopState { chunk_begin, chunk_end, loop_count, rank_count, loop_state_size };

}  // namespace treadle::cluster
