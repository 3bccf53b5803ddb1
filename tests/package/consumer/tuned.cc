// The function gives 2 in its tuned form, and otherwise 1.
#include "tuned.hpp"

int main() {
  const treadle::Device cpu = treadle::Device::open("cpu");
  const treadle::Device other = treadle::Device::open("cpu", 61);
  return tuned::f(150, cpu) == 2 && tuned::f(1000, cpu) == 1 && tuned::f(100, other) == 1 ? 0 : 1;
}
