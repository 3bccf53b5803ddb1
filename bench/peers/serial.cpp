// The plain C++ loop for `mandelbrot` of examples/basics.tdl.
#include <cstdint>

namespace {

std::int32_t escape_time(float cx, float cy, std::int32_t limit) {
  float x = 0;
  float y = 0;
  for (std::int32_t step = 0; step < limit; ++step) {
    if (x * x + y * y > 4) return step;
    const float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  return limit;
}

}  // namespace

extern "C" void mandelbrot(int /*threads*/, std::int32_t* steps, int size, std::int32_t limit) {
  const float scale = 3 / float(size);
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column) {
      *steps++ = escape_time(float(column) * scale - 2, float(row) * scale - 1.5F, limit);
    }
  }
}
