// What the peers of programs/algorithms.tdl share. Each is run as `PEER WORK ROWS COLUMNS CALLS`,
// and prints its best seconds and then the digest of its result.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

struct Job {
  explicit Job(char** words)
      : work(words[1]),
        rows(std::stoi(words[2])),
        columns(std::stoi(words[3])),
        calls(std::stoi(words[4])) {}

  std::size_t count() const { return std::size_t(rows) * columns; }

  std::vector<std::uint32_t> words() const {
    std::vector<std::uint32_t> x(count());
    for (std::uint32_t i = 0; i < x.size(); ++i) {
      const std::uint32_t once = (i ^ (i >> 16)) * 0x21F0'AAADU;
      const std::uint32_t twice = (once ^ (once >> 15)) * 0x735A'2D97U;
      x[i] = twice ^ (twice >> 15);
    }
    return x;
  }

  std::vector<float> signal() const {
    std::vector<float> parts;
    for (const std::uint32_t word : words())
      parts.insert(parts.end(), {float(std::int16_t(word)), float(std::int16_t(word >> 16))});
    return parts;
  }

  /// `prepare` runs before each call, and is not timed.
  template <class Prepare, class Call>
  void time(const Prepare& prepare, const Call& call) const {
    std::vector<double> seconds;
    for (int round = 0; round <= calls; ++round) {
      prepare();
      const auto start = std::chrono::steady_clock::now();
      call();
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      seconds.push_back(taken.count());
    }
    std::printf("%g\n", *std::min_element(seconds.begin(), seconds.end()));
  }

  std::string work;
  int rows;
  int columns;
  int calls;
};

template <class T>
void print_digest(const T* x, std::size_t count) {
  std::vector<double> sums(65536);
  for (std::size_t i = 0; i < count; ++i)
    sums[i % sums.size()] += double(x[i]) * double(1 + i / sums.size() % 7);
  for (const double sum : sums) std::printf("%.17g\n", sum);
}
