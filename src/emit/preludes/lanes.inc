// The rest of the operations on vectors. An instruction set's own overloads are preferred to these.
CONVERSIONS_TO(i32, i64) CONVERSIONS_TO(u32, u64) CONVERSIONS_TO(f32, f64)

#ifndef REFILLS
#define REFILLS
#endif

INLINE bool any_lane(Mask m) { return bits_of(m) != 0; }
INLINE i32 lane_count(Mask m) { return __builtin_popcount(bits_of(m)); }
INLINE i32 first_lane(Mask m) { return __builtin_ctz(bits_of(m)); }
INLINE bool lane_of(Mask m, int lane) { return (bits_of(m) >> lane & 1) != 0; }
INLINE Mask blend(Mask m, Mask a, Mask b) { return (m & a) | ((!m) & b); }
#define FOR_SET_LANES(m) \
  for (u32 rest = bits_of(m), lane; rest != 0 && (lane = __builtin_ctz(rest), true); rest &= rest - 1)

// A vector in memory, where single lanes are cheap to reach.
template <class V> union Spilled {
  V whole;
  decltype(lane_of(V(), 0)) lanes[LANES];
};

// The lanes of one register, numbered in the type that shuffles them.
template <class V> INLINE i32v places_in(V) { return lane_index(); }
#define PLACES_IN(H) INLINE i64h places_in(H) { return i64h{LOW_HALF}; }
PLACES_IN(i64h) PLACES_IN(u64h) PLACES_IN(f64h)

#define SHUFFLE_OF_TWO(name, place)                          \
  template <class V> INLINE V name(V a, V b) {               \
    constexpr int count = sizeof a / sizeof a[0];            \
    const auto lane = places_in(a);                          \
    return __builtin_shuffle(a, b, (place) & (2 * count - 1)); \
  }
SHUFFLE_OF_TWO(zip_low, (lane >> 1) + (lane & 1) * count)
SHUFFLE_OF_TWO(zip_high, (lane >> 1) + (lane & 1) * count + count / 2)
SHUFFLE_OF_TWO(even_lanes, lane * 2) SHUFFLE_OF_TWO(odd_lanes, lane * 2 + 1)
#define SHUFFLE_OF_PAIRS(name, ...) \
  template <class H> INLINE Pair<H> name(Pair<H> a, Pair<H> b) { return {__VA_ARGS__}; }
SHUFFLE_OF_PAIRS(zip_low, zip_low(a.low, b.low), zip_high(a.low, b.low))
SHUFFLE_OF_PAIRS(zip_high, zip_low(a.high, b.high), zip_high(a.high, b.high))
SHUFFLE_OF_PAIRS(even_lanes, even_lanes(a.low, a.high), even_lanes(b.low, b.high))
SHUFFLE_OF_PAIRS(odd_lanes, odd_lanes(a.low, a.high), odd_lanes(b.low, b.high))

template <class Combine, class V> INLINE auto reduce_lanes(V v) {
#pragma GCC unroll 4
  for (int step = sizeof v / sizeof v[0] / 2; step > 0; step /= 2)
    v = Combine::join(v, __builtin_shuffle(v, places_in(v) ^ step));
  return v[0];
}
template <class Combine, class H> INLINE auto reduce_lanes(Pair<H> v) {
  return reduce_lanes<Combine>(Combine::join(v.low, v.high));
}

template <class V> INLINE V lane_scan(V v) {
  constexpr int count = sizeof v / sizeof v[0];
#pragma GCC unroll 4
  for (int step = 1; step < count; step *= 2) v += __builtin_shuffle(V{}, v, places_in(v) + (count - step));
  return v;
}
template <class H> INLINE Pair<H> lane_scan(Pair<H> v) {
  const H low = lane_scan(v.low);
  return {low, lane_scan(v.high) + low[LANES / 2 - 1]};
}

template <class M> INLINE i32v lane_rank(M m) { return m.lanes - lane_scan(m.lanes); }

#define BY_LANE(name)                                                            \
  template <class V, class... Rest> INLINE V name(V x, Rest... rest) {           \
    for (unsigned i = 0; i < sizeof(x) / sizeof(x[0]); ++i) x[i] = name(x[i], rest[i]...); \
    return x;                                                                    \
  }                                                                              \
  BY_HALVES(name)
#define BY_HALVES(name)                                                                \
  template <class H, class... Rest> INLINE Pair<H> name(Pair<H> x, Pair<Rest>... rest) { \
    return {name(x.low, rest.low...), name(x.high, rest.high...)};                     \
  }
BY_LANE(float_sqrt) BY_LANE(float_round) BY_LANE(float_floor) BY_LANE(float_ceil)
BY_LANE(float_trunc) BY_LANE(float_fma) BY_LANE(float_remainder) BY_LANE(count_ones)
BY_LANE(leading_zeros) BY_LANE(multiply_high) BY_LANE(multiply_halves)

#define EXTREME(name)                                                  \
  template <class H> INLINE Pair<H> name(Pair<H> a, Pair<H> b) {       \
    return {name(a.low, b.low), name(a.high, b.high)};                 \
  }
EXTREME(integer_min) EXTREME(integer_max) EXTREME(ordered_min) EXTREME(ordered_max)

INLINE f32v float_abs(f32v x) { return (f32v)((i32v)x & __INT32_MAX__); }
INLINE f64v float_abs(f64v x) { return as_f64(as_i64(x) & splat(__INT64_MAX__)); }

template <class V> INLINE V rotate_left(V x, V n) {
  return (V)((u32v)x << ((u32v)n & 31) | (u32v)x >> (-(u32v)n & 31));
}
template <class H> INLINE Pair<H> rotate_left(Pair<H> x, Pair<H> n) {
  const u64v bits = as_u64(x), count = as_u64(n), last = splat((u64)63);
  const u64v rotated = bits << (count & last) | bits >> (-count & last);
  return {(H)rotated.low, (H)rotated.high};
}

// NaN, and what is out of range, are replaced before they are converted.
#define SATURATE_FROM(S, T, low, high)                                            \
  INLINE T##v saturate_##T(S##v x) {                                              \
    const Mask is_over = less_equal(splat((S)(high)), x);                         \
    const S##v bounded = ordered_max(x, splat((S)(low)));                         \
    const T##v whole = to_##T(blend(equal(x, x) & !is_over, bounded, splat((S)0))); \
    return blend(is_over, splat((T)(high)), whole);                               \
  }
#define SATURATE_BOTH(T, low, high) SATURATE_FROM(f32, T, low, high) SATURATE_FROM(f64, T, low, high)
#if LANES == 4
SATURATE_FROM(f32, i32, -__INT32_MAX__ - 1, __INT32_MAX__)
#endif
SATURATE_FROM(f64, i32, -__INT32_MAX__ - 1, __INT32_MAX__) SATURATE_BOTH(u32, 0, __UINT32_MAX__)
SATURATE_BOTH(i64, -__INT64_MAX__ - 1, __INT64_MAX__) SATURATE_BOTH(u64, 0, __UINT64_MAX__)

// No instruction set divides integers, but `f64` does so exactly up to 32 bits. One side may be a scalar.
template <class X> INLINE f64v reals(X x) {
  if constexpr (sizeof(X) == 4) return splat((f64)x);
  else return to_f64(x);
}
#define DIVISION(T)                                                                                  \
  template <class A, class B> INLINE T##v divide_##T(A a, B b) { return to_##T(reals(a) / reals(b)); } \
  template <class A, class B> INLINE T##v remainder_##T(A a, B b) { return a - divide_##T(a, b) * b; }
DIVISION(i32) DIVISION(u32)

template <class T> INLINE typename Of<T>::Vector load_packet(const T* p) {
  typename Of<T>::Packed packed;
  if constexpr (sizeof(T) == 8) {
    __builtin_memcpy(&packed.low, p, sizeof packed.low);
    __builtin_memcpy(&packed.high, p + LANES / 2, sizeof packed.high);
  } else {
    __builtin_memcpy(&packed, p, sizeof packed);
  }
  if constexpr (sizeof(T) < 4) return widen<typename Of<T>::Vector>(packed);
  else return packed;
}

template <class T, class V> INLINE void store_packet(T* p, V x) {
  if constexpr (sizeof(T) == 8) {
    __builtin_memcpy(p, &x.low, sizeof x.low);
    __builtin_memcpy(p + LANES / 2, &x.high, sizeof x.high);
  } else {
    const auto packed = converted(x, typename Of<T>::Packed);
    __builtin_memcpy(p, &packed, sizeof packed);
  }
}

// A lane that is not running touches no memory.
template <class T, class I> INLINE typename Of<T>::Vector gather(const T* p, i64, I at, Mask m) {
  const Spilled<I> places = {at};
  Spilled<typename Of<T>::Vector> values = {};
  FOR_SET_LANES(m) values.lanes[lane] = p[places.lanes[lane]];
  return values.whole;
}

template <class T, class I, class V> INLINE void scatter(T* p, I at, V x, Mask m) {
  const Spilled<I> places = {at};
  const Spilled<V> values = {x};
  FOR_SET_LANES(m) p[places.lanes[lane]] = (T)values.lanes[lane];
}

// Indices that are likely to lie within a few packets of the first are tried as loads and a shuffle.
template <int packets, class T, class I>
INLINE typename Of<T>::Vector gather_near(const T* p, i64 length, I at, Mask m) {
  if constexpr (sizeof(T) <= 4 && sizeof(I) == sizeof(i32v) && LANES > 4) {
    const i32 first = integer_min<i64>(integer_max(at[0], 0), length - packets * LANES);
    const u32v offsets = (u32v)(at - first);
    if (!rarely(first < 0 || any_lane(m & less_equal(splat((u32)packets * LANES), offsets)))) {
      const auto part = [&](int i) { return load_packet(p + first + (i < packets ? i : 0) * LANES); };
      if (packets == 1) return __builtin_shuffle(part(0), offsets);
      const auto near = __builtin_shuffle(part(0), part(1), offsets);
      if (packets == 2) return near;
      return blend(less(offsets, splat(2u * LANES)), near, __builtin_shuffle(part(2), part(3), offsets));
    }
  }
  return gather(p, length, at, m);
}

// `size` bytes, made of the runs of `run` bytes that start at the indices from `at` on.
template <int size, int run, class T, class Index> INLINE auto joined_runs(const T* p, const Index* at) {
  typedef f64 Bytes __attribute__((vector_size(size)));
  if constexpr (size == run) {
    Bytes bytes;
    __builtin_memcpy(&bytes, p + *at, size);
    return bytes;
  } else {
    const auto a = joined_runs<size / 2, run>(p, at), b = joined_runs<size / 2, run>(p, at + size / 2 / run);
    if constexpr (size == 16) return Bytes{a[0], b[0]};
    if constexpr (size == 32) return __builtin_shufflevector(a, b, 0, 1, 2, 3);
    if constexpr (size == 64) return __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7);
  }
}

template <bool is_high, class V> INLINE auto half_of(V v) { return is_high ? high_half(v) : low_half(v); }
template <bool is_high, class H> INLINE H half_of(Pair<H> v) { return is_high ? v.high : v.low; }

// One packet of the lanes' runs of `length` elements, laid end to end. An idle lane reads the
// array's first run, which exists if any lane is running.
template <int length, int packet, class T, class I>
INLINE typename Of<T>::Vector gather_runs(const T* p, I at, Mask m) {
  static const T nothing[length] = {};
  if (!any_lane(m)) p = nothing;
  // Skylake cannot pass the upper half of a 64-byte store on to a load.
  auto half = half_of<(2 * packet >= length)>(blend(m, at, I()));
  union { decltype(half) whole; decltype(lane_of(at, 0)) lanes[LANES / 2]; } places = {half};
  asm("" : "+m"(places));
  const auto* first = places.lanes + packet * LANES / length % (LANES / 2);
  const auto low = joined_runs<sizeof(f32v), length * sizeof(T)>(p, first);
  typedef typename Of<T>::Vector V;
  if constexpr (sizeof(T) == 4) return (V)low;
  else {
    const auto high = joined_runs<sizeof(f32v), length * sizeof(T)>(p, first + LANES / 2 / length);
    return {(decltype(V::low))low, (decltype(V::low))high};
  }
}

// Only what other threads can reach needs the processor's atomics.
template <class Combine, bool is_shared, class T, class I, class V>
INLINE V scatter_atomic(T* p, I at, V x, Mask m) {
  const Spilled<I> places = {at};
  Spilled<V> values = {x};
  FOR_SET_LANES(m) {
    T* const place = p + places.lanes[lane];
    const T value = values.lanes[lane];
    values.lanes[lane] = is_shared ? atomically<Combine>(place, value) : *place;
    if (!is_shared) *place = Combine::join(*place, value);
  }
  return values.whole;
}

template <bool is_shared, class T, class I, class V>
INLINE V scatter_swap_if(T* p, I at, V x, V expected, Mask m) {
  const Spilled<I> places = {at};
  const Spilled<V> guesses = {expected};
  Spilled<V> values = {x};
  FOR_SET_LANES(m) {
    T* const place = p + places.lanes[lane];
    const T value = values.lanes[lane];
    values.lanes[lane] = is_shared ? swap_if(place, guesses.lanes[lane], value) : *place;
    if (!is_shared && *place == guesses.lanes[lane]) *place = value;
  }
  return values.whole;
}

template <class T> INLINE typename Of<T>::Vector load_packet(const T* p, Mask m) {
  return any_lane(!m) ? gather<T, i32v>(p, LANES, lane_index(), m) : load_packet(p);
}

template <class T, class V> INLINE void store_packet(T* p, V x, Mask m) {
  any_lane(!m) ? scatter(p, lane_index(), x, m) : store_packet(p, x);
}

// Some lane is running, so the array has a first element. In a thread's own copy the other lanes
// write that back as it is, which costs less than a branch for each. A team may own only a part.
template <class Combine, bool is_team_wide, class T, class I, class V>
INLINE void scatter_update(T* p, I at, V x, Mask m, bool is_shared, V neutral) {
  const Spilled<I> places = {blend(m, at, I())};
  const Spilled<V> values = {blend(m, x, neutral)};
  asm("" : : "m"(places), "m"(values) : "memory");
  if (rarely(is_shared)) {
    FOR_SET_LANES(m) atomically<Combine>(p + places.lanes[lane], values.lanes[lane]);
    return;
  }
  if (is_team_wide && any_lane(!m)) {
    FOR_SET_LANES(m) p[places.lanes[lane]] = Combine::join(p[places.lanes[lane]], values.lanes[lane]);
    return;
  }
  // Several places are read before the first store, whose unknown address may hold up later loads.
  constexpr int ahead = LANES < 8 ? LANES : 8;
#pragma GCC unroll 2
  for (int first = 0; first < LANES; first += ahead) {
    i64 held[ahead];
#pragma GCC unroll 8
    for (int k = 0; k < ahead; ++k) {
      held[k] = places.lanes[first + k];
      asm volatile("" : "+r"(held[k]) : : "memory");
    }
#pragma GCC unroll 8
    for (int k = 0; k < ahead; ++k) p[held[k]] = Combine::join(p[held[k]], values.lanes[first + k]);
  }
}
