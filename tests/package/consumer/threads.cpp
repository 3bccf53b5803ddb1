// Several threads call one program, each on memory of its own.
#include <atomic>
#include <thread>
#include <treadle/program.hpp>

int main() {
  using namespace treadle;
  const Program program =
      Program::compile("pub fn scale(inout x: [n]f32, by: f32) { x *= by; }", "scale.tdl");
  std::atomic<int> right = 0;
  const auto work = [&](float factor) {
    std::vector<float> x(100'000, 1);
    Arguments arguments{{"x", Value::borrow(Type::of(Scalar::f32, {100'000}), x.data())},
                        {"by", Value::of(factor)}};
    for (int i = 0; i < 2; ++i) program.call("scale", arguments, Device::open());
    right += x.back() == factor * factor ? 1 : 0;
  };
  std::vector<std::jthread> threads;
  for (const float factor : {2, 3, 4, 5}) threads.emplace_back(work, factor);
  threads.clear();
  return right == 4 ? 0 : 1;
}
