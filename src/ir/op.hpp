// The operations of the IR: one table of their names, effects, typing and values.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/bits.hpp"

namespace treadle::ir {

// clang-format off
// X(name, effect, operand count or -1, typing). Beside each: its operands, then `number`.
#define TREADLE_OPS(X)                                                                            \
  X(constant, floating, 0, own)      /* number: the bits */                                       \
  X(table, floating, -1, own)        /* extents; number: its place in Function::tables */         \
  X(parameter, declares, 0, own)     /* number: the slot */                                       \
  X(array_parameter, declares, -1, own) /* extents; number: the slot */                           \
  X(variable, declares, 1, same)     /* first value */                                            \
  X(array, declares, -1, own)        /* extents; starts as zeros unless marked otherwise */       \
  X(index, declares, 2, same)        /* begin, end; opens the body of its loop */                 \
  X(is_gpu, pure, 0, own)                                                                         \
  X(device_lanes, pure, 0, own)                                                                   \
  X(on_chip_bytes, pure, 0, own)                                                                  \
  X(add, pure, 2, same)                                                                           \
  X(subtract, pure, 2, same)                                                                      \
  X(multiply, pure, 2, same)                                                                      \
  X(divide, pure, 2, same)           /* an integer divisor of 0 acts as 1; a check precedes it */ \
  X(remainder, pure, 2, same)                                                                     \
  X(negate, pure, 1, same)                                                                        \
  X(abs, pure, 1, same)                                                                           \
  X(min, pure, 2, same)                                                                           \
  X(max, pure, 2, same)                                                                           \
  X(ordered_min, pure, 2, same)      /* a < b ? a : b */                                          \
  X(ordered_max, pure, 2, same)      /* a > b ? a : b */                                          \
  X(bit_and, pure, 2, same)                                                                       \
  X(bit_or, pure, 2, same)                                                                        \
  X(bit_xor, pure, 2, same)                                                                       \
  X(bit_not, pure, 1, same)                                                                       \
  X(shift_left, pure, 2, same)                                                                    \
  X(shift_right, pure, 2, same)                                                                   \
  X(rotate_left, pure, 2, same)                                                                   \
  X(count_ones, pure, 1, same)                                                                    \
  X(leading_zeros, pure, 1, same)                                                                 \
  X(multiply_high, pure, 2, same)                                                                 \
  X(multiply_halves, pure, 2, same)  /* u64: the product of the low 32 bits of each */            \
  X(dot_bytes, pure, 3, same)        /* two words of four bytes, signed if it is; an addend */    \
  X(abs_diff_bytes, pure, 2, same)   /* u32: the distance between each pair of bytes */           \
  X(permute_bytes, pure, 3, same)    /* u32: low, high; 3 bits of each nibble choose a byte */    \
  X(sqrt, pure, 1, same)                                                                          \
  X(fma, pure, 3, same)                                                                           \
  X(floor, pure, 1, same)                                                                         \
  X(ceil, pure, 1, same)                                                                          \
  X(round, pure, 1, same)                                                                         \
  X(trunc, pure, 1, same)                                                                         \
  X(rough_log2, pure, 1, same)       /* the rough ones are a GPU's approximations, f32 only */    \
  X(rough_exp2, pure, 1, same)                                                                    \
  X(rough_sin, pure, 1, same)                                                                     \
  X(rough_cos, pure, 1, same)                                                                     \
  X(rough_sqrt, pure, 1, same)                                                                    \
  X(rough_rsqrt, pure, 1, same)                                                                   \
  X(rough_reciprocal, pure, 1, same)                                                              \
  X(equal, pure, 2, compares)                                                                     \
  X(not_equal, pure, 2, compares)                                                                 \
  X(less, pure, 2, compares)                                                                      \
  X(less_equal, pure, 2, compares)                                                                \
  X(in_range, pure, 2, compares)     /* index, extent: 0 <= index < extent, given extent >= 0 */  \
  X(select, pure, 3, own)                                                                         \
  X(convert, pure, 1, own)                                                                        \
  X(bitcast, pure, 1, own)                                                                        \
  X(load, reads, -1, own)            /* storage, indices */                                       \
  X(store, writes, -1, own)          /* storage, value, indices */                                \
  X(update, writes, -1, own)         /* the same, joined to the old value by `combine` */         \
  X(prefix, acts, -1, own)           /* an update by `add` that gives the old value, in order */  \
  X(atomic, acts, -1, own)           /* an update that gives the old value, in any order */       \
  X(atomic_swap_if, acts, -1, own)   /* storage, value, expected, indices; gives the old value */ \
  X(copy, writes, 2, own)            /* target, a source as long or more; number: 1 to move */    \
  X(swap, writes, 2, own)            /* two arrays; one that gets another size is not accessed */ \
  X(check, acts, -1, own)            /* condition, values; number: the message */                 \
  X(print, acts, -1, own)            /* values; number: the message */                            \
  X(result, acts, 1, own)            /* a scalar or an array; number: the slot */                 \
  X(foreign, acts, -1, own)          /* result array?, arguments; number: the routine */          \
  X(is_provided, acts, 0, own)       /* number: the routine */                                    \
  X(host_threads, acts, 0, own) \
  X(branch, controls, 1, own)        /* condition; body, otherwise */                             \
  X(block, controls, 0, own)                                                                      \
  X(loop, controls, 0, own)          /* repeats its body until an exit */                         \
  X(counted, controls, 0, own)       /* runs its body for each value of its index, in order */    \
  X(parallel, controls, 0, own)      /* number: how many indices it has */                        \
  X(exit, acts, 0, own)              /* number: the block or loop around it that it leaves */     \
  /* The memory stage. */                                                                         \
  X(fail, acts, -1, own)             /* values; records the message `number` */                   \
  X(poll, acts, 0, own)              /* whether a stop or a failure has come, sooner or later */  \
  /* Host code. */                                                                                \
  X(launch, acts, -1, own)           /* iterations, arguments; number: the kernel */              \
  X(acquire, acts, -1, own)          /* array, and the one index needed if any; number: the Use */\
  X(release, acts, 1, own)           /* array */                                                  \
  X(reach, acts, 0, own)             /* number: the profiler's point that control is now at */    \
  /* Kernels. */                                                                                  \
  X(ticket, acts, 1, own)            /* first position; gives one that no lane has taken    */    \
  X(any_in_step, acts, 1, own)       /* condition; a vote that all of a warp or packet reach */   \
  X(count_in_step, acts, 1, own)     /* the same; a device that cannot count gives 0 */           \
  X(leads, acts, 0, own)             /* whether it is the first of the lanes that are running */  \
  /* Kernels for threads. */                                                                      \
  X(thread_index, pure, 0, own)                                                                   \
  X(group_index, pure, 0, own)                                                                    \
  X(group_count, pure, 0, own)                                                                    \
  X(has_failed, acts, 0, own)        /* whether a kernel of this call has failed */               \
  X(on_chip_array, declares, 1, own) /* extent */                                                 \
  X(on_chip_part, declares, 1, own)  /* its first byte in the on-chip memory of the launch */     \
  X(barrier, acts, 0, own)                                                                        \
  X(barrier_vote, acts, 1, own)      /* condition; a barrier that gives whether any thread has it */\
  X(shuffle, acts, 2, own)           /* value, thread of the warp; gives that thread's value */   \
  /* Kernels for SIMD lanes. A scalar operand stands for the same value in each lane. */          \
  X(lane_index, pure, 0, own)                                                                     \
  X(lane_rank, pure, 1, own)         /* mask: for each lane, how many before it are set */        \
  X(lane_scan, pure, 1, own)         /* values: for each lane, the sum up to and with it */       \
  X(any_lane, pure, 1, own)                                                                       \
  X(lane_count, pure, 1, own)        /* mask: how many lanes are set */                           \
  X(first_lane, pure, 1, own)        /* mask, not empty: the first that is set */                 \
  X(lane_of, pure, 2, own)           /* values, lane */                                           \
  X(zip_low, pure, 2, own)           /* the first halves of two vectors, lane about */            \
  X(zip_high, pure, 2, own)                                                                       \
  X(even_lanes, pure, 2, own)        /* those of the first vector, and then of the second */      \
  X(odd_lanes, pure, 2, own)                                                                      \
  X(even_in_halves, pure, 2, own)    /* the same, in each half of the vectors by itself */        \
  X(odd_in_halves, pure, 2, own)                                                                  \
  X(reduce_lanes, pure, 1, own)      /* values; `combine` */                                      \
  X(load_packet, reads, 3, own)      /* array, index of lane 0, mask */                           \
  X(gather, reads, 3, own)           /* array, indices, mask; number: their likely stride   */    \
  X(gather_runs, reads, 4, own)      /* array, indices, mask, length; number: which packet */     \
  X(gather_fours, reads, 3, own)     /* for 8 lanes of 32 bits, the same with runs in halves */   \
  X(store_packet, writes, 4, own)    /* array, values, index of lane 0, mask */                   \
  X(scatter, writes, 4, own)         /* array, values, indices, mask */                           \
  X(prefetch, acts, 2, own)          /* array, any index; a hint */                               \
  X(scatter_atomic, acts, -1, own)   /* an atomic or atomic_swap_if in each lane of a mask */     \
  X(scatter_update, writes, 5, own)  /* the same and whether threads share it; `combine` */

// clang-format on

enum class Op : std::uint8_t {
#define X(name, effect, arity, typing) name,
  TREADLE_OPS(X)
#undef X
};

enum class Effect : std::uint8_t {
  floating,  ///< stands in no region, and is in scope everywhere
  pure,      ///< never fails, so it may be moved, shared or dropped
  declares,
  reads,
  writes,  ///< to its first operand
  acts,
  controls,
};

enum class Typing : std::uint8_t {
  same,      ///< the operands and the result have one type
  compares,  ///< the operands have one type, and the result is a bool
  own,
};

struct OpInfo {
  std::string_view name;
  Effect effect;
  int arity;
  Typing typing;
};

inline constexpr OpInfo op_table[] = {
#define X(name, effect, arity, typing) {#name, Effect::effect, arity, Typing::typing},
    TREADLE_OPS(X)
#undef X
};

constexpr const OpInfo& info(Op op) { return op_table[static_cast<int>(op)]; }
constexpr bool is_arithmetic(Op op) { return op >= Op::add && op <= Op::bitcast; }

constexpr bool is_rough(Op op) { return op >= Op::rough_log2 && op <= Op::rough_reciprocal; }

/// The one meaning of an arithmetic operation whose first operand has the type `source`.
Bits evaluate(Op op, Scalar result, Scalar source, const Bits* operands);

/// The value that leaves any other unchanged under `combine`.
Bits identity(Op combine, Scalar type);

}  // namespace treadle::ir
