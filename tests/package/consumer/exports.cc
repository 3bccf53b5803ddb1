// Calls exported functions on every device. It runs without a compiler in reach.
#undef NDEBUG
#include <cassert>
#include <cmath>
#include <utility>

#include "mcml.hpp"
#include "shapes.hpp"

using namespace tdl;

template <class Action>
static bool fails_with(const std::string& text, const Action& action) {
  try {
    action();
  } catch (const treadle::Error& error) {
    return std::string(error.what()).find(text) != std::string::npos;
  }
  return false;
}

static void use(const treadle::Device& device) {
  std::vector<float> x{1, 2}, y{3, 4};
  shapes::PointArray points{x, y};
  std::int32_t moves = 0;
  shapes::shift(points, {10, 20}, moves, device);
  assert(x[1] == 12 && y[0] == 23 && moves == 1);

  const std::vector<std::int32_t> ones(3000, 1);
  const auto rows = shapes::row_sums({ones.data(), {3, 1000}}, true, device);
  assert(rows.sums.elements()[2] == 2000 && rows.all == 6000);
  assert(fails_with("rows are empty", [&] {
    shapes::row_sums(treadle::Array<double, 2>::zeros({2, 0}), false, device);
  }));

  assert(shapes::power({0, 1}, 2, device) == -1.0f && shapes::power(2, 3, device) == 8.0f);
  assert(fails_with("but not for `count=4`", [&] { shapes::power(2, 4, device); }));

  auto z = treadle::Array<std::complex<float>>::zeros({2}), other = z;
  z.mutable_elements()[1] = {1, -2};
  assert(shapes::conjugate_all(z, other, device).elements()[1] && z.elements()[1].imag() == 2);
  assert(fails_with("twice", [&] { shapes::conjugate_all(z, z, device); }) && z.extent(0) == 2);
  shapes::Walker walker{1, std::vector<double>(2)};
  assert(shapes::step(walker, 2, device) == 2ULL << 56 && walker.steps == 3);
  assert(walker.trail.elements()[1] == 1);

  std::vector<std::complex<float>> mine{{0, 1}};
  shapes::conjugate_all(mine, other, device);
  assert(mine[0].imag() == -1);
  treadle::Array<std::complex<float>> frozen = std::as_const(mine);
  assert(fails_with("`const`", [&] { shapes::conjugate_all(frozen, other, device); }));
  assert(shapes::unpack(shapes::pack(2)).NAN_ == INT64_MIN && shapes::unpack_result() == 1);
  assert(shapes::least(treadle::Array<float, 2>::zeros({0, 3})) == INFINITY);

  // Van de Hulst's slab.
  const std::vector<double> n{1}, mua{10}, mus{90}, g{0.75}, thickness{0.02};
  const auto slab = mcml::simulate({n, mua, mus, g, thickness}, 1, 1, {0.01, 0.01, 2, 10, 1},
                                   100'000, 1, 0, device);
  assert(std::abs(slab.diffuse.value - 0.09739) < 0.003);
}

int main(int count, char** devices) {
  use(treadle::Device::open());
  for (int i = 1; i < count; ++i) use(treadle::Device::open(devices[i]));
}
