// Vectors of LANES values. None is declared wider than a register: 64-bit lanes come in two halves.
#define VECTOR(T, name, count) typedef T name __attribute__((vector_size(sizeof(T) * (count))));
VECTOR(i32, i32v, LANES) VECTOR(u32, u32v, LANES) VECTOR(f32, f32v, LANES)
VECTOR(i64, i64h, LANES / 2) VECTOR(u64, u64h, LANES / 2) VECTOR(f64, f64h, LANES / 2)
VECTOR(i32, i32h, LANES / 2) VECTOR(u32, u32h, LANES / 2) VECTOR(f32, f32h, LANES / 2)
VECTOR(i8, i8v, LANES) VECTOR(u8, u8v, LANES) VECTOR(i16, i16v, LANES) VECTOR(u16, u16v, LANES)

template <class Half> struct Pair { Half low, high; };
typedef Pair<i64h> i64v;
typedef Pair<u64h> u64v;
typedef Pair<f64h> f64v;

// For an element of an array: the vector that holds a packet of them, and what it is loaded as.
template <class T> struct Of;
#define ELEMENT(T, InRegister) \
  template <> struct Of<T> { typedef T##v Packed; typedef InRegister##v Vector; typedef InRegister Lane; };
ELEMENT(i8, i32) ELEMENT(i16, i32) ELEMENT(i32, i32) ELEMENT(i64, i64) ELEMENT(f32, f32)
ELEMENT(u8, u32) ELEMENT(u16, u32) ELEMENT(u32, u32) ELEMENT(u64, u64) ELEMENT(f64, f64)

#if LANES == 16
#define LOW_HALF 0, 1, 2, 3, 4, 5, 6, 7
#define HIGH_HALF 8, 9, 10, 11, 12, 13, 14, 15
#define BY_HALF(x) x, x, x, x, x, x, x, x
#elif LANES == 8
#define LOW_HALF 0, 1, 2, 3
#define HIGH_HALF 4, 5, 6, 7
#define BY_HALF(x) x, x, x, x
#else
#define LOW_HALF 0, 1
#define HIGH_HALF 2, 3
#define BY_HALF(x) x, x
#endif
#define low_half(v) __builtin_shufflevector(v, v, LOW_HALF)
#define high_half(v) __builtin_shufflevector(v, v, HIGH_HALF)
#define join_halves(low, high) __builtin_shufflevector(low, high, LOW_HALF, HIGH_HALF)
#define FOR_LANES for (int lane = 0; lane < LANES; ++lane)

INLINE i32v lane_index() { return i32v{LOW_HALF, HIGH_HALF}; }

#define SPLAT(T32, T64)                                                \
  INLINE T32##v splat(T32 x) { return T32##v{BY_HALF(x), BY_HALF(x)}; } \
  INLINE T64##v splat(T64 x) { return {T64##h{BY_HALF(x)}, T64##h{BY_HALF(x)}}; }
SPLAT(i32, i64) SPLAT(u32, u64) SPLAT(f32, f64)

template <class V> INLINE auto lane_of(V v, int lane) { return v[lane]; }
template <class H> INLINE auto lane_of(Pair<H> v, int lane) {
  return lane < LANES / 2 ? v.low[lane] : v.high[lane - LANES / 2];
}

#define PAIR_OPERATOR(op)                                                 \
  template <class H> INLINE Pair<H> operator op(Pair<H> a, Pair<H> b) {   \
    return {a.low op b.low, a.high op b.high};                            \
  }
PAIR_OPERATOR(+) PAIR_OPERATOR(-) PAIR_OPERATOR(*) PAIR_OPERATOR(/) PAIR_OPERATOR(%)
PAIR_OPERATOR(&) PAIR_OPERATOR(|) PAIR_OPERATOR(^) PAIR_OPERATOR(<<) PAIR_OPERATOR(>>)
template <class H> INLINE Pair<H> operator-(Pair<H> a) { return {-a.low, -a.high}; }
template <class H> INLINE Pair<H> operator~(Pair<H> a) { return {~a.low, ~a.high}; }

#define converted __builtin_convertvector
#define CONVERSIONS_FROM(S32, S64, T32, T64)                                                      \
  INLINE T32##v to_##T32(S32##v x) { return converted(x, T32##v); }                               \
  INLINE T32##v as_##T32(S32##v x) { return (T32##v)x; }                                          \
  INLINE T64##v as_##T64(S64##v x) { return {(T64##h)x.low, (T64##h)x.high}; }                    \
  INLINE T64##v to_##T64(S64##v x) { return {widen<T64##h>(x.low), widen<T64##h>(x.high)}; }      \
  INLINE T64##v to_##T64(S32##v x) {                                                              \
    return {widen<T64##h>(low_half(x)), widen<T64##h>(high_half(x))};                             \
  }                                                                                               \
  INLINE T32##v to_##T32(S64##v x) { return narrow<T32##v, T32##h>(x); }
#define CONVERSIONS_TO(T32, T64)                                                  \
  CONVERSIONS_FROM(i32, i64, T32, T64) CONVERSIONS_FROM(u32, u64, T32, T64)       \
  CONVERSIONS_FROM(f32, f64, T32, T64)

// An instruction set specialises these where the compiler would take more steps, or go lane by lane.
template <class Wide, class V> static inline Wide widen(V x) { return converted(x, Wide); }
template <class V, class Half, class H> static inline V narrow(Pair<H> x) {
  return join_halves(converted(x.low, Half), converted(x.high, Half));
}

// Masks as vectors, for the instruction sets that have no registers for them.
#if LANES != 16
struct Mask { i32v lanes; };
INLINE Mask splat(bool x) { return {splat(-(i32)x)}; }
INLINE Mask operator&(Mask a, Mask b) { return {a.lanes & b.lanes}; }
INLINE Mask operator|(Mask a, Mask b) { return {a.lanes | b.lanes}; }
INLINE Mask operator^(Mask a, Mask b) { return {a.lanes ^ b.lanes}; }
INLINE Mask operator!(Mask a) { return {~a.lanes}; }
template <class M> INLINE i64h low_mask(M m) { return widen<i64h>(low_half(m.lanes)); }
template <class M> INLINE i64h high_mask(M m) { return widen<i64h>(high_half(m.lanes)); }

template <class V> INLINE V blend(Mask m, V a, V b) { return m.lanes < 0 ? a : b; }
template <class H> INLINE Pair<H> blend(Mask m, Pair<H> a, Pair<H> b) {
  return {low_mask(m) < 0 ? a.low : b.low, high_mask(m) < 0 ? a.high : b.high};
}

#define COMPARISON(name, op)                                                                 \
  template <class V> INLINE Mask name(V a, V b) { return {a op b}; }                         \
  template <class H> INLINE Mask name(Pair<H> a, Pair<H> b) {                                \
    return {narrow<i32v, i32h>(Pair<decltype(a.low op b.low)>{a.low op b.low, a.high op b.high})}; \
  }
COMPARISON(equal, ==) COMPARISON(not_equal, !=) COMPARISON(less, <) COMPARISON(less_equal, <=)
#endif
