#include "algorithms.hpp"

int main(int /*count*/, char** words) {
  const Job job(words);
  const std::vector<std::uint32_t> given = job.words();
  std::vector<std::uint32_t> keys;
  job.time([&] { keys = given; }, [&] { std::stable_sort(keys.begin(), keys.end()); });
  print_digest(keys.data(), keys.size());
}
