// The calls into dic.tdl: preparing pictures, and following a grid of points through frames.
#pragma once

#include <array>

#include "harness/own_function.hpp"

namespace treadle::dic {

struct Grid {
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t step = 1;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

struct Settings {
  Grid grid;
  std::int32_t radius = 0;
  std::int32_t window = 0;
  std::array<double, 2> shift{};
  double tolerance = 0;
  std::int32_t iterations = 0;
  double least_zncc = 0;
  double strain_radius = 0;
  bool has_small_strain = false;
};

/// `[h, w]f32`. It must have the size of `like`, unless that is null.
Value read_grey(const std::string& path, const Device& device, const Value* like = nullptr);
Value masked(const Value& picture, const Value& mask, const Device& device);
/// Its fields are `reference` and `target`.
Value specimen(const Device& device);

class Sequence {
 public:
  Sequence(const Value& reference, const Settings& settings);
  /// `[rows, columns]Point`. Each point starts from where it was last found.
  Value measure(const Value& target, const Device& device, const CallOptions& options);

 private:
  harness::OwnFunction measure_{"dic", "measure"};
  Arguments arguments_;
};

}  // namespace treadle::dic
