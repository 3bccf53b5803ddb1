// Scalars in C++. No standard header is included: they would take longer to compile than a kernel.
typedef __INT8_TYPE__ i8;
typedef __INT16_TYPE__ i16;
typedef __INT32_TYPE__ i32;
typedef __INT64_TYPE__ i64;
typedef __UINT8_TYPE__ u8;
typedef __UINT16_TYPE__ u16;
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;
typedef float f32;
typedef double f64;

#define INLINE static inline __attribute__((always_inline))
#define GLOBAL
#define ALIGNED __attribute__((aligned(64)))
#define rarely(condition) __builtin_expect(condition, 0)
// Despite -ffp-contract=off, g++ 12.2 fuses a sum and a difference of products that stand side by side.
#if __GNUC__ == 12
#define unfused(product) __builtin_assoc_barrier(product)
#else
#define unfused(product) (product)
#endif
#define inf_f32 __builtin_inff()
#define inf_f64 __builtin_inf()
#define nan_f32 __builtin_nanf("")
#define nan_f64 __builtin_nan("")

#define CONVERSIONS(T)                                    \
  template <class S> INLINE T to_##T(S x) { return (T)x; } \
  template <class S> INLINE T as_##T(S x) { return __builtin_bit_cast(T, x); }
CONVERSIONS(i32) CONVERSIONS(u32) CONVERSIONS(i64) CONVERSIONS(u64) CONVERSIONS(f32) CONVERSIONS(f64)

#define SATURATE(T, low, high)                                                    \
  template <class S> INLINE T saturate_##T(S x) {                                  \
    return x >= (S)(high) ? (high) : x > (S)(low) ? (T)x : x == x ? (T)(low) : 0; \
  }
SATURATE(i32, -__INT32_MAX__ - 1, __INT32_MAX__) SATURATE(u32, 0, __UINT32_MAX__)
SATURATE(i64, -__INT64_MAX__ - 1, __INT64_MAX__) SATURATE(u64, 0, __UINT64_MAX__)

template <class T> INLINE u64 word_of(T x) { return (u64)x; }
INLINE u64 word_of(f32 x) { return as_u32(x); }
INLINE u64 word_of(f64 x) { return as_u64(x); }
template <class T> static inline T from_word(u64 word) { return (T)word; }
template <> inline f32 from_word<f32>(u64 word) { return as_f32((u32)word); }
template <> inline f64 from_word<f64>(u64 word) { return as_f64(word); }

// These four also take vectors.
template <class T> INLINE T integer_min(T a, T b) { return a < b ? a : b; }
template <class T> INLINE T integer_max(T a, T b) { return a > b ? a : b; }
template <class T> INLINE T ordered_min(T a, T b) { return a < b ? a : b; }
template <class T> INLINE T ordered_max(T a, T b) { return a > b ? a : b; }

#define FLOAT_FUNCTIONS(T, f)                                               \
  INLINE T float_abs(T x) { return __builtin_fabs##f(x); }                  \
  INLINE T float_sqrt(T x) { return __builtin_sqrt##f(x); }                 \
  INLINE T float_floor(T x) { return __builtin_floor##f(x); }               \
  INLINE T float_ceil(T x) { return __builtin_ceil##f(x); }                 \
  INLINE T float_round(T x) { return __builtin_nearbyint##f(x); }           \
  INLINE T float_trunc(T x) { return __builtin_trunc##f(x); }               \
  INLINE T float_remainder(T a, T b) { return __builtin_fmod##f(a, b); }    \
  INLINE T float_fma(T a, T b, T c) { return __builtin_fma##f(a, b, c); }
FLOAT_FUNCTIONS(f32, f) FLOAT_FUNCTIONS(f64, )

#define BIT_FUNCTIONS(T, U, Wide, width, l)                                                       \
  INLINE T count_ones(T x) { return __builtin_popcount##l(x); }                                   \
  INLINE T leading_zeros(T x) { return x == 0 ? width : __builtin_clz##l(x); }                    \
  INLINE T multiply_high(T a, T b) { return (T)((Wide)a * b >> width); }                          \
  INLINE T rotate_left(T x, T n) { return (U)x << (n & (width - 1)) | (U)x >> (-n & (width - 1)); }
BIT_FUNCTIONS(i32, u32, i64, 32, ) BIT_FUNCTIONS(u32, u32, u64, 32, )
BIT_FUNCTIONS(i64, u64, __int128, 64, l) BIT_FUNCTIONS(u64, u64, unsigned __int128, 64, l)
INLINE u64 multiply_halves(u64 a, u64 b) { return (u64)(u32)a * (u32)b; }

// The ways to accumulate.
#define COMBINE(name, joined)                                                                \
  struct by_##name {                                                                         \
    template <class T> INLINE T join(T a, T b) { return joined; }                            \
  };                                                                                         \
  template <class T> INLINE T atomically_##name(T* place, T value) {                         \
    return atomically<by_##name>(place, value);                                              \
  }
template <class Combine, class T> static inline T atomically(T* place, T value) {
  T old, joined;
  __atomic_load(place, &old, __ATOMIC_RELAXED);
  do {
    joined = Combine::join(old, value);
  } while (!__atomic_compare_exchange(place, &old, &joined, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return old;
}
COMBINE(add, a + b) COMBINE(multiply, a * b) COMBINE(min, a < b ? a : b) COMBINE(max, a > b ? a : b)
COMBINE(bit_and, a & b) COMBINE(bit_or, a | b) COMBINE(bit_xor, a ^ b)

template <class T> static inline T swap_if(T* place, T expected, T value) {
  __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

#define REPORTER static __attribute__((cold, noinline, unused))
