// Treadle's operations in CUDA C++.
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
typedef float f32;
typedef double f64;
typedef long long Long;
typedef unsigned long long Word;

#define INLINE static __device__ __forceinline__
#define REPORTER INLINE
#define GLOBAL
#define ON_CHIP_PARAMETER
#define rarely(condition) __builtin_expect(condition, 0)
#define inf_f32 __builtin_bit_cast(f32, 0x7F800000u)
#define inf_f64 __builtin_bit_cast(f64, 0x7FF0000000000000uL)
#define nan_f32 __builtin_bit_cast(f32, 0x7FC00000u)
#define nan_f64 __builtin_bit_cast(f64, 0x7FF8000000000000uL)

extern __shared__ u64 on_chip_memory[];
// The shuffle keeps the address in a register. ptxas would spend four instructions on it at each use.
#define on_chip __cvta_shared_to_generic(__shfl_xor_sync(__activemask(), (u32)__cvta_generic_to_shared(on_chip_memory), 0))
#define thread_index() ((i32)threadIdx.x)
#define group_index() ((i32)blockIdx.x)
#define group_count() ((i32)gridDim.x)
#define group_barrier() __syncthreads()
#define barrier_vote(condition) __syncthreads_or(condition)
#define ALIGNED __attribute__((aligned(16)))
// Lets the compiler join neighbouring accesses into one.
#define IS_ALIGNED(array) array = (decltype(array + 0))__builtin_assume_aligned(array, 16)
#define has_failed(status) (status->has_failed != 0)

#define count_in_step(condition) __popc(__ballot_sync(~0u, condition))
#define any_in_step(condition) __any_sync(~0u, condition)
#define leads() (__ffs(__activemask()) == (thread_index() & 31) + 1)
#define SHUFFLE(T) INLINE T shuffle_##T(T x, i32 lane) { return __shfl_sync(~0u, x, lane); }
SHUFFLE(i32) SHUFFLE(u32) SHUFFLE(i64) SHUFFLE(u64) SHUFFLE(f32) SHUFFLE(f64)

INLINE i32 as_i32(f32 x) { return __float_as_int(x); }
INLINE u32 as_u32(f32 x) { return __float_as_uint(x); }
INLINE i64 as_i64(f64 x) { return __double_as_longlong(x); }
INLINE u64 as_u64(f64 x) { return __double_as_longlong(x); }
INLINE f32 as_f32(u32 x) { return __uint_as_float(x); }
INLINE f64 as_f64(u64 x) { return __longlong_as_double(x); }
INLINE i32 as_i32(u32 x) { return x; }
INLINE u32 as_u32(i32 x) { return x; }
INLINE i64 as_i64(u64 x) { return x; }
INLINE u64 as_u64(i64 x) { return x; }

// The hardware saturates, but gives 0 for NaN only from f32 to 32 bits.
INLINE i32 saturate_i32(f32 x) { return __float2int_rz(x); }
INLINE u32 saturate_u32(f32 x) { return __float2uint_rz(x); }
INLINE i64 saturate_i64(f32 x) { return x == x ? __float2ll_rz(x) : 0; }
INLINE u64 saturate_u64(f32 x) { return x == x ? __float2ull_rz(x) : 0; }
INLINE i32 saturate_i32(f64 x) { return x == x ? __double2int_rz(x) : 0; }
INLINE u32 saturate_u32(f64 x) { return x == x ? __double2uint_rz(x) : 0; }
INLINE i64 saturate_i64(f64 x) { return x == x ? __double2ll_rz(x) : 0; }
INLINE u64 saturate_u64(f64 x) { return x == x ? __double2ull_rz(x) : 0; }

template <class T> INLINE T integer_min(T a, T b) { return a < b ? a : b; }
template <class T> INLINE T integer_max(T a, T b) { return a > b ? a : b; }

#define FLOAT_FUNCTIONS(T, f)                                  \
  INLINE T float_min(T a, T b) { return fmin##f(a, b); }       \
  INLINE T float_max(T a, T b) { return fmax##f(a, b); }       \
  INLINE T float_abs(T x) { return fabs##f(x); }               \
  INLINE T float_sqrt(T x) { return sqrt##f(x); }              \
  INLINE T float_floor(T x) { return floor##f(x); }            \
  INLINE T float_ceil(T x) { return ceil##f(x); }              \
  INLINE T float_round(T x) { return rint##f(x); }             \
  INLINE T float_trunc(T x) { return trunc##f(x); }            \
  INLINE T float_remainder(T a, T b) { return fmod##f(a, b); } \
  INLINE T float_fma(T a, T b, T c) { return fma##f(a, b, c); }
FLOAT_FUNCTIONS(f32, f) FLOAT_FUNCTIONS(f64, )

#define ROUGH(name, instruction)                                          \
  INLINE f32 rough_##name(f32 x) {                                        \
    asm(instruction ".approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x));        \
    return x;                                                             \
  }
ROUGH(log2, "lg2") ROUGH(exp2, "ex2") ROUGH(sin, "sin") ROUGH(cos, "cos")
ROUGH(sqrt, "sqrt") ROUGH(rsqrt, "rsqrt") ROUGH(reciprocal, "rcp")

#define BIT_FUNCTIONS(T, U, width, ll, high)                      \
  INLINE T count_ones(T x) { return __popc##ll(x); }              \
  INLINE T leading_zeros(T x) { return __clz##ll(x); }            \
  INLINE T multiply_high(T a, T b) { return high(a, b); }         \
  INLINE T rotate_left(T x, T n) {                                \
    return (U)x << (n & (width - 1)) | (U)x >> (-(U)n & (width - 1)); \
  }
BIT_FUNCTIONS(i32, u32, 32, , __mulhi) BIT_FUNCTIONS(u32, u32, 32, , __umulhi)
BIT_FUNCTIONS(i64, u64, 64, ll, __mul64hi) BIT_FUNCTIONS(u64, u64, 64, ll, __umul64hi)

#define abs_diff_bytes __vabsdiffu4
INLINE u32 permute_bytes(u32 low, u32 high, u32 choices) {
  return __byte_perm(low, high, choices & 0x7777);
}
template <class T> INLINE T dot_bytes(T a, T b, T total) {
#if __CUDA_ARCH__ >= 610
  return __dp4a(a, b, total);
#else
  for (int shift = 0; shift < 32; shift += 8) {
    total = (u32)total + ((T)((u32)a << shift) >> 24) * ((T)((u32)b << shift) >> 24);
  }
  return total;
#endif
}

#define ATOMIC(name, builtin, Signed)                                                          \
  INLINE i32 atomically_##name(i32* p, i32 x) { return builtin(p, x); }                        \
  INLINE u32 atomically_##name(u32* p, u32 x) { return builtin(p, x); }                        \
  INLINE i64 atomically_##name(i64* p, i64 x) { return builtin((Signed*)p, (Signed)x); }       \
  INLINE u64 atomically_##name(u64* p, u64 x) { return builtin((Word*)p, (Word)x); }
ATOMIC(add, atomicAdd, Word) ATOMIC(min, atomicMin, Long) ATOMIC(max, atomicMax, Long)
ATOMIC(bit_and, atomicAnd, Word) ATOMIC(bit_or, atomicOr, Word) ATOMIC(bit_xor, atomicXor, Word)
INLINE f64 atomically_add(f64* p, f64 x) { return atomicAdd(p, x); }
INLINE f32 atomically_add(f32* p, f32 x) { return atomicAdd(p, x); }
INLINE i32 swap_if(i32* p, i32 expected, i32 x) { return atomicCAS(p, expected, x); }
INLINE i64 swap_if(i64* p, i64 expected, i64 x) { return atomicCAS((Word*)p, expected, x); }
INLINE u32 swap_if(u32* p, u32 expected, u32 x) { return atomicCAS(p, expected, x); }
INLINE u64 swap_if(u64* p, u64 expected, u64 x) { return atomicCAS((Word*)p, expected, x); }
