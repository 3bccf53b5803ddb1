// Takes a matrix size. Prints each work's name and best seconds, on the data of Compare.java.
#include <chrono>
#include <cstdio>
#include <limits>

#include "works.hpp"

static std::uint32_t hash(std::uint32_t index) {
  const std::uint32_t mixed = index * 0x9E3779B1;
  return (mixed ^ mixed >> 15) * 0x735A2D97;
}

static treadle::Array<float, 2> matrix(int rows, int columns) {
  auto matrix = treadle::Array<float, 2>::zeros({rows, columns});
  std::uint32_t index = 0;
  for (float& element : matrix.mutable_elements())
    element = static_cast<float>(hash(index++) >> 8) * 0x1p-24f;
  return matrix;
}

static void time(const char* name, const std::function<void()>& work) {
  using Clock = std::chrono::steady_clock;
  double best = std::numeric_limits<double>::infinity();
  for (int call = 0; call < 10; ++call) {
    const auto start = Clock::now();
    work();
    best = std::min(best, std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::printf("%s %g\n", name, best);
}

int main(int, char** words) {
  namespace works = tdl::works;
  const int size = std::stoi(words[1]);
  const auto cpu = treadle::Device::open("cpu");
  const auto a = matrix(size, size);
  const auto bodies = matrix(4, 16 * size);
  auto keys = treadle::Array<std::int32_t>::zeros({16 * size * size});
  std::uint32_t index = 0;
  for (std::int32_t& key : keys.mutable_elements()) key = static_cast<std::int32_t>(hash(index++));
  time("product", [&] { works::product(a, a, cpu); });
  time("mandelbrot", [&] { works::mandelbrot(2 * size, cpu); });
  time("nbody", [&] { works::nbody(bodies, cpu); });
  time("sorted", [&] { works::sorted(keys, cpu); });
}
