// A team's post on the board is a word for each 32 bits of a number, with its state in the upper
// half of each. It counts once they agree, so no fence is needed.
enum Posted : u32 { posted_nothing, posted_addend, posted_sum };

INLINE u64 as_u64(u32 x) { return x; }
INLINE u64 as_u64(u64 x) { return x; }
INLINE void from_bits(u64 bits, u32& x) { x = bits; }
INLINE void from_bits(u64 bits, u64& x) { x = bits; }
INLINE void from_bits(u64 bits, f64& x) { x = as_f64(bits); }

template <class T> INLINE void post(T* place, Posted state, T value) {
  for (int i = 0; i < sizeof(T) / 4; ++i)
    ((volatile u64*)place)[i] = (u64)state << 32 | (u32)(as_u64(value) >> 32 * i);
}

// A team that has failed never posts, so then there is nothing to wait for.
template <class T> INLINE Posted await_post(const Status* status, const T* place, T& value) {
  for (u32 tries = 1;; ++tries) {
    const u64 low = ((const volatile u64*)place)[0];
    u64 high = low;
    if (sizeof(T) == 8) high = ((const volatile u64*)place)[1];
    if (low >> 32 != posted_nothing && low >> 32 == high >> 32) {
      from_bits(high << 32 | (u32)low, value);
      return (Posted)(low >> 32);
    }
    if (tries % 256 == 0 && *(const volatile u32*)&status->has_failed != 0) return posted_sum;
#if __CUDA_ARCH__ >= 700
    __nanosleep(100);
#endif
  }
}

// Run by a whole warp, whose lanes each read the post of one earlier team.
template <class T> INLINE T look_back(const Status* status, T* board, i64 own, T addend) {
  const int lane = threadIdx.x;
  if (lane == 0) post(board + own, posted_addend, addend);
  T before = 0;
  for (i64 earlier = own - 2 * (lane + 1);; earlier -= 64) {
    T value = 0;
    const Posted state = earlier > 0 ? await_post(status, board + earlier, value) : posted_sum;
    const u32 sums = __ballot_sync(~0u, state == posted_sum);
    if ((sums & ((1u << lane) - 1)) == 0) before += value;
    if (sums != 0) break;
  }
  for (int step = 1; step < 32; step *= 2) before += __shfl_xor_sync(~0u, before, step);
  if (lane == 0) post(board + own, posted_sum, before + addend);
  return before;
}
