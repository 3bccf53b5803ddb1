// AVX2, by the compiler's builtins.
VECTOR(long long, Longs, 4) VECTOR(long long, TwoLongs, 2) VECTOR(char, Chars, 32) VECTOR(char, HalfChars, 16)

// A round of a refilled loop is a few long chains, which pass the processor's window unless g++
// interleaves them. That would only spill the registers of a tile, so other kernels go without.
#define REFILLS __attribute__((optimize("schedule-insns", "sched-pressure")))

INLINE u32 bits_of(Mask m) { return __builtin_ia32_movmskps256((f32v)m.lanes); }

// The compiler's own choice for these crosses the halves twice, with the slowest shuffle.
#define LANES_BY_HALVES(V, which, pattern)                                                        \
  INLINE V which##_in_halves(V a, V b) { return (V)__builtin_ia32_shufps256((f32v)a, (f32v)b, pattern); } \
  INLINE V which##_lanes(V a, V b) { return (V)__builtin_ia32_permdf256((f64h)which##_in_halves(a, b), 0xD8); }
#define EVEN_AND_ODD(V) LANES_BY_HALVES(V, even, 0x88) LANES_BY_HALVES(V, odd, 0xDD)
EVEN_AND_ODD(i32v) EVEN_AND_ODD(u32v) EVEN_AND_ODD(f32v)

template <> inline i64h widen(i32h x) { return (i64h)__builtin_ia32_pmovsxdq256(x); }
template <> inline u64h widen(u32h x) { return (u64h)__builtin_ia32_pmovzxdq256((i32h)x); }
template <> inline i64h widen(u32h x) { return (i64h)widen<u64h>(x); }
template <> inline u64h widen(i32h x) { return (u64h)widen<i64h>(x); }
template <> inline f64h widen(f32h x) { return __builtin_ia32_cvtps2pd256(x); }
template <> inline f64h widen(i32h x) { return __builtin_ia32_cvtdq2pd256(x); }
template <> inline f64h widen(u32h x) { return widen<f64h>((i32h)(x ^ 1u << 31)) + 0x1p31; }
template <> inline i32v widen(i8v x) { return __builtin_ia32_pmovsxbd256((HalfChars)TwoLongs{(long long)x}); }
template <> inline u32v widen(u8v x) { return (u32v)__builtin_ia32_pmovzxbd256((HalfChars)TwoLongs{(long long)x}); }
template <> inline i32v widen(i16v x) { return __builtin_ia32_pmovsxwd256(x); }
template <> inline u32v widen(u16v x) { return (u32v)__builtin_ia32_pmovzxwd256((i16v)x); }

// Each half of the bits becomes a float's fraction, so that only their sum rounds. `x` is `bias` too large.
INLINE f64h unbiased(u64h x, f64 bias) {
  const f64h high = (f64h)(x >> 32 | as_u64(0x1p84)), low = (f64h)((x & 0xFFFFFFFF) | as_u64(0x1p52));
  return high - (0x1p84 + 0x1p52 + bias) + low;
}
template <> inline f64h widen(u64h x) { return unbiased(x, 0); }
template <> inline f64h widen(i64h x) { return unbiased((u64h)x ^ 1ul << 63, 0x1p63); }

#define NARROW(T32, S64) \
  template <> inline T32##v narrow<T32##v, T32##h>(S64##v x) { return even_lanes((T32##v)x.low, (T32##v)x.high); }
NARROW(i32, i64) NARROW(i32, u64) NARROW(u32, i64) NARROW(u32, u64)

// The low `size` bytes of each lane come first in each half, and the halves are then joined.
template <int size, class V> INLINE void store_narrow(void* p, V x) {
  const long long places = size == 1 ? 0x0C080400 : 0x0D0C090805040100;
  const i32v packed = (i32v)__builtin_ia32_pshufb256((Chars)x, (Chars)Longs{places, 0, places, 0});
  const i32h low = low_half(packed), high = high_half(packed);
  const i32h joined = __builtin_shuffle(low, high, size == 1 ? i32h{0, 4, 1, 5} : i32h{0, 1, 4, 5});
  __builtin_memcpy(p, &joined, size * LANES);
}
#define STORE_NARROW(T) template <class V> INLINE void store_packet(T* p, V x) { store_narrow<sizeof(T)>(p, x); }
STORE_NARROW(i8) STORE_NARROW(u8) STORE_NARROW(i16) STORE_NARROW(u16)

// The instruction gives the most negative value for NaN and for all that is out of range.
INLINE i32v saturate_i32(f32v x) { return (__builtin_ia32_cvttps2dq256(x) ^ (x >= 0x1p31f)) & (x == x); }

INLINE u64h multiply_halves(u64h a, u64h b) { return (u64h)__builtin_ia32_pmuludq256((i32v)a, (i32v)b); }

#define FLOAT_VECTOR_FUNCTIONS(V, s)                                                    \
  INLINE V float_sqrt(V x) { return __builtin_ia32_sqrtp##s##256(x); }                  \
  INLINE V float_round(V x) { return __builtin_ia32_roundp##s##256(x, 8); }             \
  INLINE V float_floor(V x) { return __builtin_ia32_roundp##s##256(x, 9); }             \
  INLINE V float_ceil(V x) { return __builtin_ia32_roundp##s##256(x, 10); }             \
  INLINE V float_trunc(V x) { return __builtin_ia32_roundp##s##256(x, 11); }            \
  INLINE V ordered_min(V a, V b) { return __builtin_ia32_minp##s##256(a, b); }          \
  INLINE V ordered_max(V a, V b) { return __builtin_ia32_maxp##s##256(a, b); }          \
  INLINE V float_fma(V a, V b, V c) { return __builtin_ia32_vfmaddp##s##256(a, b, c); }
FLOAT_VECTOR_FUNCTIONS(f32v, s) FLOAT_VECTOR_FUNCTIONS(f64h, d)

#define MASKED_ACCESS(T32, T64)                                                                   \
  INLINE T32##v load_packet(const T32* p, Mask m) {                                               \
    return (T32##v)__builtin_ia32_maskloadps256((const f32v*)p, m.lanes);                         \
  }                                                                                               \
  INLINE void store_packet(T32* p, T32##v x, Mask m) {                                            \
    __builtin_ia32_maskstoreps256((f32v*)p, m.lanes, (f32v)x);                                    \
  }                                                                                               \
  INLINE T64##v load_packet(const T64* p, Mask m) {                                               \
    return {(T64##h)__builtin_ia32_maskloadpd256((const f64h*)p, (Longs)low_mask(m)),             \
            (T64##h)__builtin_ia32_maskloadpd256((const f64h*)p + 1, (Longs)high_mask(m))};       \
  }                                                                                               \
  INLINE void store_packet(T64* p, T64##v x, Mask m) {                                            \
    __builtin_ia32_maskstorepd256((f64h*)p, (Longs)low_mask(m), (f64h)x.low);                     \
    __builtin_ia32_maskstorepd256((f64h*)p + 1, (Longs)high_mask(m), (f64h)x.high);               \
  }                                                                                               \
  INLINE T32##v gather(const T32* p, i64 length, i32v at, Mask m) {                               \
    if (length <= LANES) {                                                                        \
      return __builtin_shuffle(load_packet(p, less(lane_index(), splat((i32)length))), at);       \
    }                                                                                             \
    return (T32##v)__builtin_ia32_gathersiv8sf(f32v{}, (const f32*)p, at, (f32v)m.lanes, 4);      \
  }
MASKED_ACCESS(i32, i64) MASKED_ACCESS(u32, u64) MASKED_ACCESS(f32, f64)

// An index that is in bounds. Two of 32 bits leave a vector in one step.
template <int lane, class I> INLINE u64 index_in(I at) { return lane_of(at, lane); }
template <int lane> INLINE u64 index_in(i32v at) { return (u32)(((u64h)at)[lane / 2] >> lane % 2 * 32); }

// g++ 12 can crash on taking half of a vector whose lanes it knows.
template <class V> INLINE V opaque(V v) {
  asm("" : "+x"(v));
  return v;
}

// Lanes that are stored one by one cannot be read back at once, so these are joined in registers.
// An idle lane reads the array's first element, which exists if any lane is running.
#define FOUR_FROM(lane) \
  p[index_in<lane>(at)], p[index_in<lane + 1>(at)], p[index_in<lane + 2>(at)], p[index_in<lane + 3>(at)]
template <class T> INLINE typename Of<T>::Vector gather(const T* p, i64, i32v at, Mask m) {
  typedef typename Of<T>::Vector V;
  static const T nothing = {};
  if (bits_of(m) == 0) p = &nothing;
  at &= m.lanes;
  if constexpr (sizeof(T) < 8) return opaque(V{FOUR_FROM(0), FOUR_FROM(4)});
  else return {opaque(decltype(V::low){FOUR_FROM(0)}), opaque(decltype(V::low){FOUR_FROM(4)})};
}

// Four elements each from the runs of the lanes `packet % 4` and `packet % 4 + 4`. An idle lane reads
// the array's first run, which exists if any lane is running.
template <int packet, class T, class I> INLINE typename Of<T>::Vector gather_fours(const T* p, I at, Mask m) {
  static const T nothing[LANES] = {};
  p = (bits_of(m) != 0 ? p : nothing) + packet / 4 * 4;
  at = blend(m, at, I());
  f32h low, high;
  __builtin_memcpy(&low, p + index_in<packet % 4>(at), sizeof low);
  __builtin_memcpy(&high, p + index_in<packet % 4 + 4>(at), sizeof high);
  return (typename Of<T>::Vector)join_halves(low, high);
}
