// `repeated` of programs/maths.tdl. Under -ffast-math, g++ calls glibc's vector functions.
#include <cmath>

namespace {

/// Not inlined, so that the repeats cannot be merged.
[[gnu::noinline]] void apply(float* __restrict out, const float* __restrict x, int n, int which) {
  if (which == 0) {
    for (int i = 0; i < n; ++i) out[i] = std::exp(x[i]);
  } else if (which == 1) {
    for (int i = 0; i < n; ++i) out[i] = std::log(x[i]);
  } else {
    for (int i = 0; i < n; ++i) out[i] = std::sin(x[i]);
  }
}

}  // namespace

extern "C" void repeated(int /*threads*/, float* out, const float* x, int n, int which,
                         int repeats) {
  for (int repeat = 0; repeat < repeats; ++repeat) apply(out, x, n, which);
}
