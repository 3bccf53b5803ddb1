// Treadle's operations in OpenCL C 1.2.
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

typedef char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef float f32;
typedef double f64;

#define INLINE static inline
#define REPORTER INLINE
#define GLOBAL __global
#define ON_CHIP_PARAMETER , __local u64* on_chip
// An array's memory may hold only the elements from some first one on.
#ifdef HAS_WINDOWS
#define WINDOW(array) , const i64 first_of_##array
#define SHIFT_WINDOW(array) array -= first_of_##array
#else
#define WINDOW(array)
#define SHIFT_WINDOW(array)
#endif
#define rarely(condition) (condition)
#define inf_f32 INFINITY
#define inf_f64 ((f64)INFINITY)
#define nan_f32 __builtin_nanf("")
#define nan_f64 __builtin_nan("")

#define thread_index() ((i32)get_local_id(0))
#define group_index() ((i32)get_group_id(0))
#define group_count() ((i32)get_num_groups(0))
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ALIGNED __attribute__((aligned(16)))
// A stale value only delays the stop, so the read is a plain one unless a race detector watches.
#ifdef RACES_ARE_WATCHED
#define has_failed(status) (atom_or(&status->has_failed, 0u) != 0)
#else
#define has_failed(status) (status->has_failed != 0)
#endif

#define as_i32 as_int
#define as_u32 as_uint
#define as_i64 as_long
#define as_u64 as_ulong
#define as_f32 as_float
#define as_f64 as_double

// Drivers differ on what the saturating conversions make of NaN and of the ends of a range.
#define SATURATE(T, low, high)                                                   \
  INLINE __attribute__((overloadable)) T saturate_##T(f32 x) {                   \
    return x >= (f32)(high) ? (high) : x > (f32)(low) ? (T)x : x == x ? (T)(low) : 0; \
  }                                                                              \
  INLINE __attribute__((overloadable)) T saturate_##T(f64 x) {                   \
    return x >= (f64)(high) ? (high) : x > (f64)(low) ? (T)x : x == x ? (T)(low) : 0; \
  }
SATURATE(u32, 0, UINT_MAX) SATURATE(i64, LONG_MIN, LONG_MAX) SATURATE(u64, 0, ULONG_MAX)
SATURATE(i32, INT_MIN, INT_MAX)

#define integer_min min
#define integer_max max
#define ordered_min(a, b) ((a) < (b) ? (a) : (b))
#define ordered_max(a, b) ((a) > (b) ? (a) : (b))
#define float_min fmin
#define float_max fmax
#define float_abs fabs
#define float_sqrt sqrt
#define float_floor floor
#define float_ceil ceil
#define float_round rint
#define float_trunc trunc
#define float_remainder fmod
#define float_fma fma
#define count_ones popcount
#define leading_zeros clz
#define multiply_high mul_hi
#define rotate_left rotate

#ifdef HAS_PTX_FOR_BYTES
#define DOT_BYTES(T, types)                                                     \
  INLINE __attribute__((overloadable)) T dot_bytes(T a, T b, T total) {         \
    T sum;                                                                      \
    asm("dp4a" types " %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(b), "r"(total)); \
    return sum;                                                                 \
  }
INLINE u32 abs_diff_bytes(u32 a, u32 b) {
  u32 gaps;
  asm("vabsdiff4.u32.u32.u32 %0, %1, %2, %3;" : "=r"(gaps) : "r"(a), "r"(b), "r"(0u));
  return gaps;
}
INLINE u32 permute_bytes(u32 low, u32 high, u32 choices) {
  u32 word;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(choices & 0x7777));
  return word;
}
#else
#define BYTE(T, word, number) ((T)((u32)(word) << (24 - 8 * (number))) >> 24)
#define DOT_BYTES(T, types)                                                         \
  INLINE __attribute__((overloadable)) T dot_bytes(T a, T b, T total) {             \
    return (u32)total + BYTE(T, a, 0) * BYTE(T, b, 0) + BYTE(T, a, 1) * BYTE(T, b, 1) + \
           BYTE(T, a, 2) * BYTE(T, b, 2) + BYTE(T, a, 3) * BYTE(T, b, 3);           \
  }
INLINE u32 abs_diff_bytes(u32 a, u32 b) { return as_uint(abs_diff(as_uchar4(a), as_uchar4(b))); }
INLINE u32 permute_bytes(u32 low, u32 high, u32 choices) {
  u32 word = 0;
  for (int i = 0; i < 4; ++i) {
    word |= BYTE(u32, choices >> 4 * i & 4 ? high : low, choices >> 4 * i & 3) << 8 * i;
  }
  return word;
}
#endif
DOT_BYTES(u32, ".u32.u32") DOT_BYTES(i32, ".s32.s32")

#define atomically_add atom_add
#define atomically_min atom_min
#define atomically_max atom_max
#define atomically_bit_and atom_and
#define atomically_bit_or atom_or
#define atomically_bit_xor atom_xor
#define swap_if atom_cmpxchg

#ifdef __NV_CL_C_VERSION
// A loop of swaps takes time in the square of the number of groups that meet at one total.
#define ADD_FLOAT(T, U, kind)                                                             \
  INLINE __attribute__((overloadable)) T atomically_add_float(volatile __global T* p, T x) { \
    T old;                                                                                \
    asm volatile("atom.global.add." #T " %0, [%1], %2;"                                   \
                 : "=" kind(old) : "l"((u64)p), kind(x) : "memory");                      \
    return old;                                                                           \
  }
#else
// The first guess is tried by a swap too: a plain load would race with the other threads' swaps.
#define ADD_FLOAT(T, U, kind)                                                             \
  INLINE __attribute__((overloadable)) T atomically_add_float(volatile __global T* p, T x) { \
    U old, found = 0;                                                                     \
    do {                                                                                  \
      old = found;                                                                        \
      found = swap_if((volatile __global U*)p, old, as_##U(as_##T(old) + x));             \
    } while (found != old);                                                               \
    return as_##T(old);                                                                   \
  }
#endif
ADD_FLOAT(f32, u32, "f") ADD_FLOAT(f64, u64, "d")

#ifdef __NV_CL_C_VERSION
// NVIDIA's `native_` functions spend three more instructions each on subnormals.
#define ROUGH(name, instruction)                                          \
  INLINE f32 rough_##name(f32 x) {                                        \
    asm(instruction ".approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x));        \
    return x;                                                             \
  }
ROUGH(log2, "lg2") ROUGH(exp2, "ex2") ROUGH(sin, "sin") ROUGH(cos, "cos")
ROUGH(sqrt, "sqrt") ROUGH(rsqrt, "rsqrt") ROUGH(reciprocal, "rcp")
INLINE i32 count_in_step(bool condition) {
  u32 votes;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
               : "=r"(votes) : "r"((u32)condition));
  return popcount(votes);
}
#define any_in_step(condition) (count_in_step(condition) != 0)
INLINE u32 shuffle_u32(u32 x, i32 lane) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(x) : "r"(lane));
  return x;
}
INLINE u64 shuffle_u64(u64 x, i32 lane) {
  return (u64)shuffle_u32(x >> 32, lane) << 32 | shuffle_u32(x, lane);
}
#define SHUFFLE(T, U) INLINE T shuffle_##T(T x, i32 lane) { return as_##T(shuffle_##U(as_##U(x), lane)); }
SHUFFLE(i32, u32) SHUFFLE(f32, u32) SHUFFLE(i64, u64) SHUFFLE(f64, u64)
#else
#define rough_log2 native_log2
#define rough_exp2 native_exp2
#define rough_sin native_sin
#define rough_cos native_cos
#define rough_sqrt native_sqrt
#define rough_rsqrt native_rsqrt
#define rough_reciprocal native_recip
// No thread is known to be in step with another.
#define count_in_step(condition) 0
#define any_in_step(condition) (condition)
#endif
