// AVX-512 (F, CD, BW, DQ and VL), by the compiler's builtins.
VECTOR(long long, Longs, 8) VECTOR(char, Chars, 16)
#define AS_ROUNDED 4

struct Mask { u16 bits; };
INLINE Mask splat(bool x) { return {(u16)-x}; }
INLINE Mask operator&(Mask a, Mask b) { return {(u16)(a.bits & b.bits)}; }
INLINE Mask operator|(Mask a, Mask b) { return {(u16)(a.bits | b.bits)}; }
INLINE Mask operator^(Mask a, Mask b) { return {(u16)(a.bits ^ b.bits)}; }
INLINE Mask operator!(Mask a) { return {(u16)~a.bits}; }
INLINE u32 bits_of(Mask m) { return m.bits; }
INLINE u8 low_mask(Mask m) { return (u8)m.bits; }
INLINE u8 high_mask(Mask m) { return (u8)(m.bits >> 8); }

INLINE f32v blend(Mask m, f32v a, f32v b) { return __builtin_ia32_movaps512_mask(a, b, m.bits); }
template <class V> INLINE V blend(Mask m, V a, V b) {
  return (V)__builtin_ia32_movdqa32_512_mask((i32v)a, (i32v)b, m.bits);
}
template <class H> INLINE Pair<H> blend(Mask m, Pair<H> a, Pair<H> b) {
  return {(H)__builtin_ia32_movdqa64_512_mask((Longs)a.low, (Longs)b.low, low_mask(m)),
          (H)__builtin_ia32_movdqa64_512_mask((Longs)a.high, (Longs)b.high, high_mask(m))};
}

#define COMPARISON(name, test, float_test)                                                        \
  INLINE Mask name(i32v a, i32v b) { return {__builtin_ia32_cmpd512_mask(a, b, test, -1)}; }      \
  INLINE Mask name(u32v a, u32v b) {                                                              \
    return {__builtin_ia32_ucmpd512_mask((i32v)a, (i32v)b, test, -1)};                            \
  }                                                                                               \
  INLINE Mask name(f32v a, f32v b) {                                                              \
    return {__builtin_ia32_cmpps512_mask(a, b, float_test, -1, AS_ROUNDED)};                      \
  }                                                                                               \
  INLINE u8 name(i64h a, i64h b) { return __builtin_ia32_cmpq512_mask((Longs)a, (Longs)b, test, -1); }  \
  INLINE u8 name(u64h a, u64h b) { return __builtin_ia32_ucmpq512_mask((Longs)a, (Longs)b, test, -1); } \
  INLINE u8 name(f64h a, f64h b) { return __builtin_ia32_cmppd512_mask(a, b, float_test, -1, AS_ROUNDED); } \
  template <class H> INLINE Mask name(Pair<H> a, Pair<H> b) {                                     \
    return {__builtin_ia32_kunpckhi(name(a.high, b.high), name(a.low, b.low))};                   \
  }
COMPARISON(equal, 0, 0) COMPARISON(not_equal, 4, 4) COMPARISON(less, 1, 17) COMPARISON(less_equal, 2, 18)

template <> inline i64h widen(i32h x) { return (i64h)__builtin_ia32_pmovsxdq512_mask(x, Longs{}, -1); }
template <> inline u64h widen(u32h x) { return (u64h)__builtin_ia32_pmovzxdq512_mask((i32h)x, Longs{}, -1); }
template <> inline u64h widen(i32h x) { return (u64h)widen<i64h>(x); }
template <> inline i64h widen(u32h x) { return (i64h)widen<u64h>(x); }
template <> inline f64h widen(f32h x) { return __builtin_ia32_cvtps2pd512_mask(x, f64h{}, -1, AS_ROUNDED); }
template <> inline f64h widen(i32h x) { return __builtin_ia32_cvtdq2pd512_mask(x, f64h{}, -1); }
template <> inline f64h widen(u32h x) { return __builtin_ia32_cvtudq2pd512_mask((i32h)x, f64h{}, -1); }
template <> inline i32v widen(i8v x) { return __builtin_ia32_pmovsxbd512_mask((Chars)x, i32v{}, -1); }
template <> inline u32v widen(u8v x) { return (u32v)__builtin_ia32_pmovzxbd512_mask((Chars)x, i32v{}, -1); }
template <> inline i32v widen(i16v x) { return __builtin_ia32_pmovsxwd512_mask(x, i32v{}, -1); }
template <> inline u32v widen(u16v x) { return (u32v)__builtin_ia32_pmovzxwd512_mask((i16v)x, i32v{}, -1); }

#define FLOAT_VECTOR_FUNCTIONS(V, s)                                                                \
  INLINE V float_sqrt(V x) { return __builtin_ia32_sqrtp##s##512_mask(x, x, -1, AS_ROUNDED); }      \
  INLINE V float_round(V x) { return __builtin_ia32_rndscalep##s##_mask(x, 8, x, -1, AS_ROUNDED); } \
  INLINE V float_floor(V x) { return __builtin_ia32_rndscalep##s##_mask(x, 9, x, -1, AS_ROUNDED); } \
  INLINE V float_ceil(V x) { return __builtin_ia32_rndscalep##s##_mask(x, 10, x, -1, AS_ROUNDED); } \
  INLINE V float_trunc(V x) { return __builtin_ia32_rndscalep##s##_mask(x, 11, x, -1, AS_ROUNDED); } \
  INLINE V ordered_min(V a, V b) { return __builtin_ia32_minp##s##512_mask(a, b, a, -1, AS_ROUNDED); } \
  INLINE V ordered_max(V a, V b) { return __builtin_ia32_maxp##s##512_mask(a, b, a, -1, AS_ROUNDED); } \
  INLINE V float_fma(V a, V b, V c) { return __builtin_ia32_vfmaddp##s##512_mask(a, b, c, -1, AS_ROUNDED); }
FLOAT_VECTOR_FUNCTIONS(f32v, s) FLOAT_VECTOR_FUNCTIONS(f64h, d)

// An estimate of 14 bits and a step of Newton's method. The minimum keeps 0 and infinity from giving NaN.
INLINE f32v rough_rsqrt(f32v x) {
  const f32v estimate = __builtin_ia32_rsqrt14ps512_mask(x, x, -1);
  const f32v error = ordered_min(float_fma(-(x * estimate), estimate, splat(1.0f)), splat(1.0f));
  return float_fma(estimate * 0.5f, error, estimate);
}
INLINE f32 rough_rsqrt(f32 x) { return rough_rsqrt(splat(x))[0]; }

INLINE u32v rotate_left(u32v x, u32v n) { return (u32v)__builtin_ia32_prolvd512_mask((i32v)x, (i32v)n, i32v{}, -1); }
INLINE u32v leading_zeros(u32v x) { return (u32v)__builtin_ia32_vplzcntd_512_mask((i32v)x, i32v{}, -1); }
INLINE u64h multiply_halves(u64h a, u64h b) { return (u64h)__builtin_ia32_pmuludq512_mask((i32v)a, (i32v)b, Longs{}, -1); }
INLINE i32v lane_rank(Mask m) { return __builtin_ia32_expandsi512_mask(lane_index(), i32v{}, m.bits); }

// The instruction gives the most negative value for NaN and for all that is out of range.
INLINE i32v saturate_i32(f32v x) {
  const i32v whole = __builtin_ia32_cvttps2dq512_mask(x, i32v{}, equal(x, x).bits, AS_ROUNDED);
  return blend(less_equal(splat(0x1p31f), x), splat(__INT32_MAX__), whole);
}

#define MASKED_ACCESS(T8, T16, T32, T64)                                                          \
  INLINE T32##v load_packet(const T8* p, Mask m) {                                                \
    return widen<T32##v>((T8##v)__builtin_ia32_loaddquqi128_mask((const char*)p, Chars{}, m.bits)); \
  }                                                                                               \
  INLINE T32##v load_packet(const T16* p, Mask m) {                                               \
    return widen<T32##v>((T16##v)__builtin_ia32_loaddquhi256_mask((const i16*)p, i16v{}, m.bits)); \
  }                                                                                               \
  INLINE void store_packet(T8* p, T32##v x, Mask m) { __builtin_ia32_pmovdb512mem_mask((Chars*)p, (i32v)x, m.bits); } \
  INLINE void store_packet(T16* p, T32##v x, Mask m) { __builtin_ia32_pmovdw512mem_mask((i16v*)p, (i32v)x, m.bits); } \
  WIDE_ACCESS(T32, T64)

// A short array is kept in one or two registers, and permuted.
#define WIDE_ACCESS(T32, T64)                                                                     \
  INLINE T32##v load_packet(const T32* p, Mask m) {                                               \
    return (T32##v)__builtin_ia32_loadups512_mask((const f32*)p, f32v{}, m.bits);                 \
  }                                                                                               \
  INLINE void store_packet(T32* p, T32##v x, Mask m) {                                            \
    __builtin_ia32_storeups512_mask((f32*)p, (f32v)x, m.bits);                                    \
  }                                                                                               \
  INLINE T64##v load_packet(const T64* p, Mask m) {                                               \
    return {(T64##h)__builtin_ia32_loadupd512_mask((const f64*)p, f64h{}, low_mask(m)),           \
            (T64##h)__builtin_ia32_loadupd512_mask((const f64*)p + 8, f64h{}, high_mask(m))};     \
  }                                                                                               \
  INLINE void store_packet(T64* p, T64##v x, Mask m) {                                            \
    __builtin_ia32_storeupd512_mask((f64*)p, (f64h)x.low, low_mask(m));                           \
    __builtin_ia32_storeupd512_mask((f64*)p + 8, (f64h)x.high, high_mask(m));                     \
  }                                                                                               \
  INLINE T32##v gather(const T32* p, i64 length, i32v at, Mask m) {                               \
    const u32 present = __builtin_ia32_bzhi_si(~0u, length);                                      \
    if (length <= 16) return __builtin_shuffle(load_packet(p, Mask{(u16)present}), at);           \
    if (length <= 32) {                                                                           \
      const T32##v high = load_packet(p + 16, Mask{(u16)(present >> 16)});                        \
      return __builtin_shuffle(load_packet(p, splat(true)), high, at);                            \
    }                                                                                             \
    return (T32##v)__builtin_ia32_gathersiv16sf(f32v{}, p, at, m.bits, 4);                        \
  }                                                                                               \
  INLINE void scatter(T32* p, i32v at, T32##v x, Mask m) {                                        \
    __builtin_ia32_scattersiv16sf(p, m.bits, at, (f32v)x, 4);                                     \
  }                                                                                               \
  INLINE T64##v gather(const T64* p, i64 length, i32v at, Mask m) {                               \
    if (length <= 16) {                                                                           \
      const T64##v all = load_packet(p, Mask{(u16)__builtin_ia32_bzhi_si(~0u, length)});          \
      return {__builtin_shuffle(all.low, all.high, widen<i64h>(low_half(at))),                    \
              __builtin_shuffle(all.low, all.high, widen<i64h>(high_half(at)))};                  \
    }                                                                                             \
    return {(T64##h)__builtin_ia32_gathersiv8df(f64h{}, p, low_half(at), low_mask(m), 8),         \
            (T64##h)__builtin_ia32_gathersiv8df(f64h{}, p, high_half(at), high_mask(m), 8)};      \
  }
MASKED_ACCESS(i8, i16, i32, i64) MASKED_ACCESS(u8, u16, u32, u64) WIDE_ACCESS(f32, f64)
