// The model of apps/wsn for nodes on a plane, as one would write it for one core: each sender adds
// its signal at the nodes in the cells around it.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

namespace {

std::uint32_t mix(std::uint32_t word) {
  word = (word ^ word >> 16) * 0x7FEB352D;
  word = (word ^ word >> 15) * 0x846CA68B;
  return word ^ word >> 16;
}

float uniform(std::uint32_t hash) { return (static_cast<float>(hash >> 9) + 0.5F) / 8388608; }

float normal(std::uint32_t hash) {
  return std::sqrt(-2 * std::log(uniform(hash))) * std::cos(6.2831853F * uniform(mix(hash)));
}

float linear(float decibels) { return std::exp2(0.33219281F * decibels); }

float chance_at(const float* curve, float ratio) {
  const int bits = std::bit_cast<int>(std::clamp(ratio, 0.0625F, 63.999F)) - 0x3D800000;
  const float* at = curve + (bits >> 16);
  return at[0] + (at[1] - at[0]) * static_cast<float>(bits & 0xFFFF) / 65536;
}

struct Node {
  float x, y;
  std::uint32_t key;
  int id, cell;
  float strongest = 0, interference = 0;
  int sender = 0;
};

}  // namespace

/// `radio` is the power less the loss at distance 1, the exponent, the shadowing, the range, and
/// the noise's floor and deviation. A row of `tallies` is sent, delivered, audible and received.
extern "C" void wsn(std::int64_t* tallies, const float* positions, std::int64_t n,
                    const float* radio, const float* curve, std::uint32_t threshold,
                    std::int64_t slots) {
  const float level = radio[0], exponent = radio[1], shadowing = radio[2], range = radio[3];
  const float floor = linear(radio[4]), deviation = radio[5];
  const int side = static_cast<int>(*std::max_element(positions, positions + 2 * n) / range) + 3;
  std::vector<Node> nodes;
  std::vector<int> starts(side * side + 1);
  for (int i = 0; i < n; ++i) {
    const float x = positions[2 * i], y = positions[2 * i + 1];
    const int cell = (static_cast<int>(y / range) + 1) * side + static_cast<int>(x / range) + 1;
    nodes.push_back({x, y, mix(mix(i) + mix(1 + 0x9E3779B9)), i, cell});
    ++starts[cell + 1];
  }
  for (int cell = 0; cell < side * side; ++cell) starts[cell + 1] += starts[cell];
  std::ranges::stable_sort(nodes, {}, &Node::cell);

  std::vector<std::int64_t> counts(4 * n);
  for (std::uint32_t slot = 0; slot < slots; ++slot) {
    const auto draw = [&](const Node& node, int purpose) {
      return mix(node.key ^ mix(4 * slot + purpose + 1));
    };
    for (int i = 0; i < n; ++i) {
      const Node sender = nodes[i];
      if (draw(sender, 0) >= threshold) continue;
      for (int row = sender.cell - side; row <= sender.cell + side; row += side) {
        for (int j = starts[row - 1]; j < starts[row + 2]; ++j) {
          Node& node = nodes[j];
          const float dx = node.x - sender.x, dy = node.y - sender.y, square = dx * dx + dy * dy;
          if (square > range * range) continue;
          const float power =
              linear(level - 1.50515F * exponent * std::log2(std::max(square, 1.0F)) +
                     shadowing * normal(mix(node.key + sender.key)));
          node.interference += std::min(power, node.strongest);
          if (power > node.strongest) node.sender = i;
          node.strongest = std::max(power, node.strongest);
        }
      }
    }
    for (int i = 0; i < n; ++i) {
      Node& node = nodes[i];
      if (draw(node, 0) < threshold) {
        ++counts[4 * i];
      } else if (node.strongest > 0) {
        const float noise = floor * linear(deviation * normal(draw(node, 2)));
        const float luck = uniform(draw(node, 1));
        counts[4 * i + 2] += luck < chance_at(curve, node.strongest / noise);
        if (luck < chance_at(curve, node.strongest / (noise + node.interference))) {
          ++counts[4 * i + 3];
          ++counts[4 * node.sender + 1];
        }
      }
      node.strongest = node.interference = 0;
    }
  }
  for (int i = 0; i < n; ++i) std::copy_n(&counts[4 * i], 4, tallies + 4 * nodes[i].id);
}
