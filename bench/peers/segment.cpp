// Region growing by diffusion in plain C++, with the steady state of apps/segment, in two ways.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <deque>
#include <vector>

namespace {

constexpr int full = 255;
constexpr int level = 32;

/// With a margin of one voxel, where nothing conducts.
struct Diffusion {
  Diffusion(const float* image, std::int64_t side, float edge)
      : side(side),
        strides{1, side + 2, (side + 2) * (side + 2)},
        strength(strides[2] * (side + 2)),
        links(strength.size()) {
    const std::array<std::int64_t, 3> steps{1, side, side * side};
    each_voxel([&](std::int64_t voxel, std::int64_t at, std::array<std::int64_t, 3> place) {
      for (int axis = 0; axis < 3; ++axis) {
        if (place[axis] == 0) continue;
        const float difference = (image[voxel] - image[voxel - steps[axis]]) * (1 / edge);
        const float square = difference * difference;
        if (square < 7) links[at][axis] = int(std::rint(full * std::exp(-square)));
      }
    });
  }

  template <class Visit>
  void each_voxel(Visit visit) const {
    for (std::int64_t z = 0, voxel = 0; z < side; ++z) {
      for (std::int64_t y = 0; y < side; ++y) {
        for (std::int64_t x = 0; x < side; ++x) visit(voxel++, index(z, y, x), {x, y, z});
      }
    }
  }

  std::int64_t index(std::int64_t z, std::int64_t y, std::int64_t x) const {
    return (z + 1) * strides[2] + (y + 1) * strides[1] + x + 1;
  }

  /// Whether the voxel has risen.
  bool relax(std::int64_t at) {
    if (strength[at] == full) return false;
    int inflow = 0, total = full;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t stride = strides[axis];
      const int before = links[at][axis], after = links[at + stride][axis];
      inflow += before * strength[at - stride] + after * strength[at + stride];
      total += before + after;
    }
    if (inflow < (strength[at] + 1) * total) return false;
    strength[at] = inflow >= level * total ? full : inflow / total;
    return true;
  }

  void write(std::uint8_t* region) const {
    each_voxel([&](std::int64_t voxel, std::int64_t at, std::array<std::int64_t, 3>) {
      region[voxel] = strength[at] == full;
    });
  }

  std::int64_t side;
  std::array<std::int64_t, 3> strides;
  std::vector<std::uint8_t> strength;
  std::vector<std::array<std::uint8_t, 3>> links;
};

}  // namespace

/// In place, forward and backward in turn.
extern "C" void by_sweeps(std::uint8_t* region, const float* image, std::int64_t side,
                          const std::int32_t* seed, float edge) {
  Diffusion state(image, side, edge);
  state.strength[state.index(seed[0], seed[1], seed[2])] = full;
  const std::int64_t first = state.index(0, 0, 0), last = state.index(side - 1, side - 1, side - 1);
  for (bool has_risen = true, is_forward = true; has_risen; is_forward = !is_forward) {
    has_risen = false;
    for (std::int64_t k = 0; k <= last - first; ++k)
      has_risen |= state.relax(is_forward ? first + k : last - k);
  }
  state.write(region);
}

/// Visits only the neighbours of voxels that have risen.
extern "C" void by_queue(std::uint8_t* region, const float* image, std::int64_t side,
                         const std::int32_t* seed, float edge) {
  Diffusion state(image, side, edge);
  std::deque<std::int64_t> queue;
  std::vector<std::uint8_t> is_queued(state.strength.size());
  const auto wake = [&](std::int64_t at, int link) {
    if (link == 0 || state.strength[at] == full || is_queued[at]) return;
    is_queued[at] = true;
    queue.push_back(at);
  };
  const auto wake_around = [&](std::int64_t at) {
    for (int axis = 0; axis < 3; ++axis) {
      wake(at - state.strides[axis], state.links[at][axis]);
      wake(at + state.strides[axis], state.links[at + state.strides[axis]][axis]);
    }
  };
  const std::int64_t start = state.index(seed[0], seed[1], seed[2]);
  state.strength[start] = full;
  for (wake_around(start); !queue.empty(); queue.pop_front()) {
    is_queued[queue.front()] = false;
    if (state.relax(queue.front())) wake_around(queue.front());
  }
  state.write(region);
}
