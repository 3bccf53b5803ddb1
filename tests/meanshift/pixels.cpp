// The results on each device: against OpenCV's real output, and against the reference.
#include <fmt/core.h>

#include <cmath>

#include "meanshift/files.hpp"
#include "meanshift/reference.hpp"
#include "support/devices.hpp"
#include "support/expectations.hpp"
#include "support/files.hpp"

namespace treadle::meanshift {
namespace {

using enum Settings::Function;

Value sample(const std::string& path) { return read_picture(testing::source_path(path)); }

/// The top left of a picture.
Value corner(const Value& picture, std::int64_t side) {
  const std::int64_t channels = picture.shape()[2];
  Value part = Value::zeros(Scalar::u8, {side, side, channels});
  for (std::int64_t y = 0; y < side; ++y) {
    std::copy_n(&picture.elements<std::uint8_t>()[y * picture.shape()[1] * channels],
                side * channels, &part.mutable_elements<std::uint8_t>()[y * side * channels]);
  }
  return part;
}

void expect_reference(const Value& picture, const Settings& settings, const Device& device) {
  SCOPED_TRACE(fmt::format("{}, sp {}, sr {}, min_size {}", picture.type().spelling(), settings.sp,
                           settings.sr, settings.min_size));
  const Value result = meanshift::filter(picture, settings, device);
  const Expected expected = reference(picture, settings);
  EXPECT_EQ(listed<std::uint8_t>(result["picture"]), expected.picture);
  if (settings.function == Settings::Function::filter) return;
  EXPECT_EQ(listed<std::int32_t>(result["positions"]), expected.positions);
  if (settings.function != segment) return;
  EXPECT_EQ(listed<std::int32_t>(result["labels"]), expected.labels);
  EXPECT_EQ(result["count"].as<std::int32_t>(), std::ranges::max(expected.labels));
}

TEST_ON_DEVICES(MeanShift, GivesThePixelsAndPositionsOfTheCudaKernel) {
  // The interpreter is slow. It takes a corner, of which a part sees nothing of the cut.
  const std::int64_t side = device.backend() ? 256 : 32;
  const std::int64_t compared = device.backend() ? side : 12;
  const Value result = meanshift::filter(corner(sample("apps/meanshift/astronaut.png"), side),
                                         {locate, 10, 20}, device);
  const Value colours = sample("tests/meanshift/data/colours_sp10_sr20.png");
  EXPECT_EQ(listed<std::uint8_t>(corner(result["picture"], compared)),
            listed<std::uint8_t>(corner(colours, compared)));

  Value moves = Value::zeros(Scalar::u8, {side, side, 2});
  const Numbers positions = listed<std::int32_t>(result["positions"]);
  for (std::int64_t i = 0; i < std::ssize(positions); ++i) {
    const std::int64_t start = i % 2 == 0 ? i / 2 % side : i / 2 / side;
    moves.mutable_elements<std::uint8_t>()[i] = positions[i] - start + 128;
  }
  EXPECT_EQ(
      listed<std::uint8_t>(corner(moves, compared)),
      listed<std::uint8_t>(corner(sample("tests/meanshift/data/moves_sp10_sr20.png"), compared)));
}

TEST_ON_DEVICES(MeanShift, TakesAnySizeChannelsAndRadii) {
  for (const auto& [height, width] : {std::pair{1, 1}, {1, 9}, {9, 1}, {2, 3}, {7, 10}}) {
    for (const double sp : {0, 1, 5, 13, 40})
      expect_reference(patchwork(height, width, 3), {locate, sp, 30}, device);
  }
  for (int channels = 1; channels <= 4; ++channels)
    expect_reference(patchwork(6, 19, channels), {.sp = 2, .sr = 25}, device);
  expect_reference(patchwork(3, 4, 3), {locate, 600, 100'000}, device);
  expect_reference(patchwork(9, 9, 3), {locate, 3, 0}, device);
  expect_reference(patchwork(9, 9, 3), {locate, 2, 60, 100, 0}, device);
  expect_reference(patchwork(9, 9, 3), {locate, 2, 60, 2, 40}, device);
}

TEST_ON_DEVICES(MeanShift, RoundsSumsThatAreLargerThanAFloatHolds) {
  expect_reference(patchwork(1, 900, 3), {locate, 100, 200, 1}, device);
}

TEST_ON_DEVICES(MeanShift, Segments) {
  for (const std::int64_t min_size : {1, 4, 30, 1000})
    expect_reference(patchwork(17, 23, 3),
                     {.function = segment, .sp = 3, .sr = 25, .min_size = min_size}, device);
  for (const auto& [height, width] : {std::pair{1, 1}, {1, 20}, {20, 1}})
    expect_reference(patchwork(height, width, 2),
                     {.function = segment, .sp = 2, .sr = 20, .min_size = 3}, device);
}

TEST_ON_DEVICES(MeanShift, APyramidIsTheSameAsOnTheInterpreter) {
  const Settings settings{.function = pyramid_filter, .sp = 2.5, .sr = 60, .levels = 2};
  const auto pixels = [&](const Device& on) {
    return listed<std::uint8_t>(meanshift::filter(patchwork(21, 26, 3), settings, on)["picture"]);
  };
  EXPECT_EQ(pixels(device), pixels(Device::open("ref")));
  EXPECT_NE(pixels(device), listed<std::uint8_t>(patchwork(21, 26, 3)));
}

TEST_ON_DEVICES(MeanShift, EveryFormGivesThePointsOfThePlainLoop) {
  const Program program = Program::load(testing::source_path("tests/meanshift/forms.tdl"));
  const auto expect_agreement = [&](int height, int width, float radius, std::int32_t passes) {
    for (const bool is_pyr : {false, true}) {
      Arguments arguments{{"picture", patchwork(height, width, 3)},
                          {"radius", Value::of(is_pyr ? radius : std::floor(radius))},
                          {"passes", Value::of(passes)},
                          {"is_pyr", Value::of(is_pyr)}};
      EXPECT_EQ(listed<std::int64_t>(program.call("differences", arguments, device)),
                std::vector<std::int64_t>(3))
          << height << " by " << width << ", radius " << radius << ", is_pyr " << is_pyr;
    }
  };
  expect_agreement(1, 1, 3, 5);
  expect_agreement(7, 37, 2.5, 5);
  if (!device.backend()) return;
  // Windows that leave a tile's halo, and that are summed in pieces.
  expect_agreement(70, 133, 15.5, 9);
  expect_agreement(70, 75, 33, 2);
  expect_agreement(300, 3, 140, 2);
}

TEST_ON_DEVICES(MeanShift, RefusesWhatIsPastItsLimits) {
  const auto expect_refusal = [&](const Value& picture, const Settings& settings,
                                  const char* part) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, part,
                        testing::error_of([&] { meanshift::filter(picture, settings, device); }));
  };
  expect_refusal(patchwork(2, 2, 5), {}, "1 to 4 channels, not 5");
  expect_refusal(patchwork(0, 2, 3), {}, "pixels, not 2 by 0");
  expect_refusal(patchwork(2, 2, 3), {.sp = -1}, "sp is -1");
  expect_refusal(patchwork(1, 2002, 3), {.sp = 1001}, "at most 1000 for a picture with a side");
  expect_refusal(patchwork(2, 2, 3), {pyramid_filter, 1, std::nan("")}, "sr is nan");
  expect_refusal(patchwork(2, 2, 3), {.function = pyramid_filter, .levels = 9}, "levels is 9");
}

}  // namespace
}  // namespace treadle::meanshift
