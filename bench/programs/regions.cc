// Prints the processor's seconds for entering and leaving an empty region.
#include <cstdio>
#include <ctime>

int main() {
  constexpr int count = 10'000'000;
  const std::clock_t begin = std::clock();
  for (int i = 0; i < count; ++i) {
#pragma treadle region("empty")
    asm volatile("" ::: "memory");
  }
  std::printf("{\"region\": %g}\n",
              static_cast<double>(std::clock() - begin) / CLOCKS_PER_SEC / count);
}
