// Any processor with 128-bit vectors. What has no portable spelling is done a lane at a time.
INLINE u32 bits_of(Mask m) {
  const i32v bits = m.lanes & i32v{1, 2, 4, 8};
  return bits[0] | bits[1] | bits[2] | bits[3];
}

template <> inline i32v narrow<i32v, i32h>(i64v x) {
  return __builtin_shuffle((i32v)x.low, (i32v)x.high, lane_index() * 2);
}
