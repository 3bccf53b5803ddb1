#include "harness/plot.hpp"

#include <gtest/gtest.h>
#include <png.h>

#include <algorithm>
#include <set>

#include "mcml/fluence.hpp"
#include "support/expectations.hpp"

namespace treadle::mcml {
namespace {

using harness::Colour;

struct Picture {
  explicit Picture(const std::string& bytes) {
    image.version = PNG_IMAGE_VERSION;
    EXPECT_NE(png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()), 0);
    image.format = PNG_FORMAT_RGB;
    pixels.resize(std::size_t{image.width} * image.height);
    EXPECT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
  }
  int lightness(std::size_t x, std::size_t y) const {
    const Colour pixel = pixels.at(y * image.width + x);
    return 3 * pixel[0] + 6 * pixel[1] + pixel[2];
  }
  png_image image{};
  std::vector<Colour> pixels;
};

harness::Heatmap map_of(const Grid& grid, double thickness, const std::vector<double>& fluence) {
  const Run run{.grid = grid, .layers = {{1, 1, 1, 0, 0.25}, {1, 1, 1, 0, thickness - 0.25}}};
  return fluence_map(run, Value::record({"fluence"}, {Value::array(fluence)}));
}

TEST(Plot, LeavesOutTheBinsThatHoldTheOverflow) {
  const Grid grid{0.5, 2, 2, 3, 1};
  const std::vector<double> fluence{1, 2, 3, 4, 5, 6};
  const harness::Heatmap covered = map_of(grid, 1, fluence);
  EXPECT_EQ(covered.values, (std::vector<double>{1, 3, 2, 4}));
  EXPECT_EQ(covered.across.high, 4);
  EXPECT_EQ(covered.down.high, 1);
  EXPECT_EQ(covered.rules, std::vector{0.25});
  const harness::Heatmap shallow = map_of(grid, 1.1, fluence);
  EXPECT_EQ(shallow.values, (std::vector<double>{1, 3}));
  EXPECT_EQ(shallow.down.high, 0.5);
  EXPECT_TRUE(map_of({1, 1, 1, 1, 1}, 1, {7}).note.starts_with("Nothing to show"));
}

TEST(Plot, EndsWhereTheLightDoes) {
  EXPECT_EQ(map_of({1, 1, 2, 4, 1}, 1, {1, 0, 1e-3, 0, 1e-9, 0, 5, 0}).values,
            (std::vector<double>{1, 1e-3}));
}

TEST(Plot, ColoursByTheLogarithm) {
  harness::Figure figure(1);
  figure.add({.columns = 2, .values = {1e4, 1e2, 1, 0}});
  const Picture picture(figure.png());
  const int top_of_scale = picture.lightness(735, 56);
  const int middle_of_scale = picture.lightness(735, 266);
  const int foot_of_scale = picture.lightness(735, 475);
  EXPECT_GT(top_of_scale, middle_of_scale + 500);
  EXPECT_GT(middle_of_scale, foot_of_scale + 500);
  EXPECT_NEAR(picture.lightness(200, 100), top_of_scale, 20);
  EXPECT_NEAR(picture.lightness(600, 100), middle_of_scale, 20);
  EXPECT_NEAR(picture.lightness(200, 400), foot_of_scale, 20);
  EXPECT_EQ(picture.lightness(600, 400), 2150);
}

TEST(Plot, HasAPanelForEachMapUpToALimit) {
  const Picture one(harness::Figure(1).png());
  const Picture five(harness::Figure(5).png());
  EXPECT_EQ(five.image.width, 3 * one.image.width);
  EXPECT_EQ(five.image.height, 2 * one.image.height);
  EXPECT_EQ(testing::error_of([] { harness::Figure(65).png(); }),
            "a picture holds 1 to 64 plots, not 65");
}

TEST(Plot, EveryCharacterLooksDifferent) {
  std::vector<std::string> characters{"\u00B2", "\u00B3", "\u4E2D"};
  for (char code = ' '; code <= '~'; ++code) characters.emplace_back(1, code);
  std::set<std::string> pictures;
  for (const std::string& character : characters) {
    harness::Canvas canvas(30, 30);
    canvas.write(character, {15, 15});
    EXPECT_TRUE(pictures.insert(canvas.png()).second) << character;
  }
}

}  // namespace
}  // namespace treadle::mcml
