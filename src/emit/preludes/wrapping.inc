// Signed arithmetic that wraps.
#define WRAPPING(T, U)                                             \
  INLINE T add_##T(T a, T b) { return (T)((U)a + (U)b); }          \
  INLINE T subtract_##T(T a, T b) { return (T)((U)a - (U)b); }     \
  INLINE T multiply_##T(T a, T b) { return (T)((U)a * (U)b); }     \
  INLINE T negate_##T(T a) { return (T)((U)0 - (U)a); }
WRAPPING(i32, u32) WRAPPING(i64, u64)

#define to_i32(x) ((i32)(x))
#define to_u32(x) ((u32)(x))
#define to_i64(x) ((i64)(x))
#define to_u64(x) ((u64)(x))
#define to_f32(x) ((f32)(x))
#define to_f64(x) ((f64)(x))
