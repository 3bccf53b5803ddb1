// Flooding min-sum with 10 iterations on a (3, 6)-regular code of 1008 bits, a frame at a time.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

namespace {

constexpr int bit_count = 1008;
constexpr int check_count = 504;
constexpr int loudest = 47;

using Beliefs = std::array<int, bit_count>;

void update_check(const std::int32_t* bits, const Beliefs& beliefs, std::array<int, 6>& replies,
                  Beliefs& totals) {
  std::array<int, 6> messages{};
  int signs = 0;
  int least = INT32_MAX;
  int second = INT32_MAX;
  for (int k = 0; k < 6; ++k) {
    messages[k] = beliefs[bits[k]] - replies[k];
    signs ^= messages[k];
    second = std::min(second, std::max(least, std::abs(messages[k])));
    least = std::min(least, std::abs(messages[k]));
  }
  const int usual = std::min((12 * least + 8) >> 4, loudest);
  const int to_least = std::min((12 * second + 8) >> 4, loudest);
  for (int k = 0; k < 6; ++k) {
    // Signs are random, so a branch on one would often be mispredicted.
    const int flip = (signs ^ messages[k]) >> 31;
    replies[k] = ((usual + (to_least - usual) * int{std::abs(messages[k]) == least}) ^ flip) - flip;
    totals[bits[k]] += replies[k];
  }
}

}  // namespace

/// `bits` has those of each check in turn, and `words` gets a byte for each bit.
extern "C" void decode(std::uint8_t* words, const std::int32_t* bits, const std::int8_t* ratios,
                       std::int64_t frames) {
  for (std::int64_t at = 0; at < frames * bit_count; at += bit_count) {
    Beliefs channel{};
    for (int v = 0; v < bit_count; ++v)
      channel[v] = std::clamp(+ratios[at + v], -loudest, +loudest);
    Beliefs beliefs = channel;
    std::array<std::array<int, 6>, check_count> replies{};
    for (int round = 0; round < 10; ++round) {
      Beliefs totals = channel;
      for (std::int64_t c = 0; c < check_count; ++c)
        update_check(bits + 6 * c, beliefs, replies[c], totals);
      for (int v = 0; v < bit_count; ++v)
        beliefs[v] = totals[v] == 0 ? std::clamp(channel[v], -1, 1) : totals[v];
    }
    for (int v = 0; v < bit_count; ++v) words[at + v] = beliefs[v] < 0 ? 1 : 0;
  }
}
