// The function gives 2 in its tuned form, and otherwise 1.
#include "tuned.hpp"

int main() {
  using tdl::tuned::f;
  const treadle::Device cpu = treadle::Device::open("cpu");
  const treadle::Device other = treadle::Device::open("cpu", 61);
  return f(150, cpu) == 2 && f(1000, cpu) == 1 && f(100, other) == 1 ? 0 : 1;
}
