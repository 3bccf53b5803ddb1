#include "meanshift/reference.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <random>

namespace treadle::meanshift {
namespace {

/// Red, green, blue, x and y.
using State = std::array<std::int64_t, 5>;

std::int64_t squares(const State& a, const State& b, int first, int end) {
  std::int64_t total = 0;
  for (int k = first; k < end; ++k) total += (a[k] - b[k]) * (a[k] - b[k]);
  return total;
}

struct Picture {
  explicit Picture(const Value& value)
      : bytes(listed<std::uint8_t>(value)),
        height(value.shape()[0]),
        width(value.shape()[1]),
        channels(value.shape()[2]) {}

  State at(std::int64_t y, std::int64_t x) const {
    const std::int64_t pixel = std::clamp(y, 0L, height - 1) * width + std::clamp(x, 0L, width - 1);
    const std::uint8_t* first = &bytes[pixel * channels];
    return channels < 3 ? State{*first, *first, *first, x, y}
                        : State{first[0], first[1], first[2], x, y};
  }

  Bytes bytes;
  std::int64_t height;
  std::int64_t width;
  std::int64_t channels;
};

State shifted(const Picture& picture, State state, const Settings& settings) {
  const auto sp = static_cast<std::int64_t>(settings.sp);
  const auto sr = static_cast<std::int64_t>(settings.sr);
  for (int pass = 0; pass < settings.passes; ++pass) {
    State next{};
    int count = 0;
    for (std::int64_t y = state[4] - sp; y <= state[4] + sp; ++y) {
      for (std::int64_t x = state[3] - sp; x <= state[3] + sp; ++x) {
        const State sample = picture.at(y, x);
        if (squares(sample, state, 0, 3) > sr * sr) continue;
        ++count;
        for (int k = 0; k < 5; ++k) next[k] += sample[k];
      }
    }
    if (count == 0) break;
    const float share = 1 / static_cast<float>(count);
    for (std::int64_t& sum : next) sum = static_cast<std::int64_t>(static_cast<float>(sum) * share);
    const std::int64_t steps = std::abs(next[3] - state[3]) + std::abs(next[4] - state[4]);
    const bool is_last = steps == 0 || steps + squares(next, state, 0, 3) <= settings.eps;
    state = next;
    if (is_last) break;
  }
  return state;
}

Numbers labels_of(const std::vector<State>& ends, std::int64_t width, const Settings& settings) {
  Numbers sets(ends.size());
  std::iota(sets.begin(), sets.end(), 0);
  const auto join = [&](std::int64_t a, std::int64_t b) {
    std::ranges::replace(sets, std::int32_t{sets[a]}, std::int32_t{sets[b]});
  };
  std::multimap<std::int64_t, std::pair<std::int64_t, std::int64_t>> edges;
  for (std::int64_t a = 0; a < std::ssize(ends); ++a) {
    for (const auto& [down, across] : {std::pair{1, 1}, {1, 0}, {0, 1}, {1, -1}}) {
      const std::int64_t x = a % width + across;
      const std::int64_t b = a + down * width + across;
      if (x < 0 || x >= width || b >= std::ssize(ends)) continue;
      const auto gap = [&](int first, int end) {
        return static_cast<double>(squares(ends[a], ends[b], first, end));
      };
      if (gap(0, 3) < settings.sr && gap(3, 5) < settings.sp) join(a, b);
      edges.emplace(squares(ends[a], ends[b], 0, 5), std::pair{a, b});
    }
  }
  for (const auto& [weight, edge] : edges) {
    const std::int64_t smaller = std::min(std::ranges::count(sets, sets[edge.first]),
                                          std::ranges::count(sets, sets[edge.second]));
    if (smaller < settings.min_size) join(edge.first, edge.second);
  }
  std::map<std::int32_t, std::int32_t> labels;
  for (std::int32_t& set : sets) set = labels.emplace(set, labels.size() + 1).first->second;
  return sets;
}

void paint_means(std::vector<State>& ends, const Picture& picture, const Numbers& labels) {
  std::map<std::int32_t, State> totals;
  for (std::int64_t i = 0; i < std::ssize(ends); ++i) {
    const State original = picture.at(i / picture.width, i % picture.width);
    for (int k = 0; k < 3; ++k) totals[labels[i]][k] += original[k];
  }
  for (std::size_t i = 0; i < ends.size(); ++i) {
    for (int k = 0; k < 3; ++k)
      ends[i][k] = totals[labels[i]][k] / std::ranges::count(labels, labels[i]);
  }
}

}  // namespace

Value patchwork(int height, int width, int channels) {
  Value picture = Value::zeros(Scalar::u8, {height, width, channels});
  std::minstd_rand random(height * 1000 + width);
  auto sample = picture.mutable_elements<std::uint8_t>().begin();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (int k = 0; k < channels; ++k) {
        const int level = (x / 7 + y / 5) % 3 * 70 + (x + 2 * y) % 90 + 15 * k;
        *sample++ = std::min(level + static_cast<int>(random() % 16), 255);
      }
    }
  }
  return picture;
}

Expected reference(const Value& picture, const Settings& settings) {
  const Picture source(picture);
  std::vector<State> ends;
  for (std::int64_t y = 0; y < source.height; ++y) {
    for (std::int64_t x = 0; x < source.width; ++x)
      ends.push_back(shifted(source, source.at(y, x), settings));
  }
  Expected expected{source.bytes};
  if (settings.function == Settings::Function::segment) {
    expected.labels = labels_of(ends, source.width, settings);
    paint_means(ends, source, expected.labels);
  }
  for (std::size_t i = 0; i < ends.size(); ++i) {
    std::copy_n(ends[i].begin(), source.channels < 3 ? 1 : 3,
                &expected.picture[i * source.channels]);
    expected.positions.insert(expected.positions.end(), ends[i].begin() + 3, ends[i].end());
  }
  return expected;
}

}  // namespace treadle::meanshift
