// `treadle meanshift` as a user runs it.
#include <png.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "cli/shell.hpp"
#include "formats/format.hpp"
#include "formats/npy.hpp"
#include "meanshift/files.hpp"
#include "meanshift/reference.hpp"

namespace treadle::meanshift {
namespace {

namespace fs = std::filesystem;
using cli::expect_failure;

void write_array(const std::string& path, const Value& array) {
  formats::save(*formats::find_format(path), path, array, array.type());
}

class MeanShiftCommand : public cli::Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    write_array(path("in.png"), picture);
    fs::create_directory(path("results"));
  }
  cli::Outcome meanshift(const std::string& words) const {
    return treadle("meanshift --device cpu " + words);
  }
  Bytes pixels_in(const std::string& name) const {
    return listed<std::uint8_t>(read_picture(path(name)));
  }
  Numbers numbers_in(const std::string& name, const Shape& shape) const {
    return listed<std::int32_t>(formats::read_npy(read(name), Type::of(Scalar::i32, shape), name));
  }

  Value picture = patchwork(12, 15, 3);
  const Settings settings{.sp = 3, .sr = 25};
  const std::string radii = " --sp 3 --sr 25";
};

TEST_F(MeanShiftCommand, KeepsTheChannelsOfItsInput) {
  for (int channels = 1; channels <= 4; ++channels) {
    picture = patchwork(12, 15, channels);
    write_array(path("in.png"), picture);
    const cli::Outcome outcome = meanshift("in.png -o out.png --positions xy.npy" + radii);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(outcome.out.starts_with("out.png: 15 x 12 in ")) << outcome.out;
    EXPECT_EQ(pixels_in("out.png"), reference(picture, settings).picture);
    EXPECT_EQ(numbers_in("xy.npy", {12, 15, 2}), reference(picture, settings).positions);
  }
}

TEST_F(MeanShiftCommand, ReadsAGreyArrayOfTwoAxes) {
  picture = patchwork(12, 15, 1);
  write_array(path("in.npy"), {Scalar::u8, {12, 15}, picture.buffer()});
  ASSERT_EQ(meanshift("in.npy -o out.png" + radii).status, 0);
  EXPECT_EQ(pixels_in("out.png"), reference(picture, settings).picture);
}

TEST_F(MeanShiftCommand, RefusesAFormatWithoutItsColoursBeforeFiltering) {
  // The filter would take hours.
  write_array(path("in.png"), patchwork(1000, 1000, 3));
  expect_failure(meanshift("in.png -o out.pgm --sp 1000 --sr 999"), 1, "cannot write out.pgm");
}

TEST_F(MeanShiftCommand, ReadsAPalette) {
  Bytes indices(picture.count() / 3);
  std::iota(indices.begin(), indices.end(), 0);
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = 15,
                  .height = 12,
                  .format = PNG_FORMAT_RGB_COLORMAP,
                  .colormap_entries = 180};
  ASSERT_TRUE(png_image_write_to_file(&image, path("palette.png").c_str(), 0, indices.data(), 0,
                                      picture.bytes()));
  ASSERT_EQ(meanshift("palette.png -o out.png" + radii).status, 0);
  EXPECT_EQ(pixels_in("out.png"), reference(picture, settings).picture);
}

TEST_F(MeanShiftCommand, WritesSegmentsWithTheirLabels) {
  const cli::Outcome outcome = meanshift("in.png -o out.png --segment --min-size 9 --json" + radii);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Expected expected = reference(
      picture, {.function = Settings::Function::segment, .sp = 3, .sr = 25, .min_size = 9});
  EXPECT_EQ(pixels_in("out.png"), expected.picture);
  EXPECT_EQ(numbers_in("out_labels.npy", {12, 15}), expected.labels);
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["images"][0]["segments"],
            std::ranges::max(expected.labels));
}

TEST_F(MeanShiftCommand, PassesThePyramidItsOptions) {
  const std::string options = " --compat pyr --levels 0 --sp 2.5 --sr 30.5 --iterations 3 --eps 9";
  ASSERT_EQ(meanshift("in.png -o out.png" + options).status, 0);
  const Value expected = filter(picture, {Settings::Function::pyramid_filter, 2.5, 30.5, 3, 9, 0},
                                Device::open("ref"));
  EXPECT_EQ(pixels_in("out.png"), listed<std::uint8_t>(expected["picture"]));
}

TEST_F(MeanShiftCommand, ABadFileDoesNotCostTheOthers) {
  write("cut.png", read("in.png").substr(0, 100));
  write_array(path("a dot.png"), patchwork(1, 1, 1));
  const cli::Outcome outcome =
      meanshift("in.png cut.png 'a dot.png' -o results --positions results" + radii);
  EXPECT_EQ(outcome.status, 1);
  for (const char* part : {"cut.png: not readable as PNG: the file is cut short", "1 of 3 images"})
    EXPECT_PRED_FORMAT2(testing::IsSubstring, part, outcome.err);
  EXPECT_EQ(pixels_in("results/in.png"), reference(picture, settings).picture);
  EXPECT_EQ(numbers_in("results/a dot_xy.npy", {1, 1, 2}),
            reference(patchwork(1, 1, 1), settings).positions);
  EXPECT_FALSE(fs::exists(path("results/cut.png")));
}

TEST_F(MeanShiftCommand, RunsItsSampleWithNoCompiler) {
  ASSERT_EQ(treadle("meanshift --demo --device cpu", "TREADLE_CXX=/absent").status, 0);
  EXPECT_EQ(pixels_in("meanshift-demo.png"),
            listed<std::uint8_t>(
                read_picture(TREADLE_SOURCE_DIR "/tests/meanshift/data/colours_sp10_sr20.png")));
}

TEST_F(MeanShiftCommand, RefusesFilesThatItCannotTake) {
  write_array(path("deep.png"), Value::zeros(Scalar::u16, {2, 2, 3}));
  write_array(path("huge.npy"), Value::zeros(Scalar::u8, {1 << 14, (1 << 13) + 1, 1}));
  write("empty.png", "");
  expect_failure(meanshift("deep.png -o out.png" + radii), 1, "deep.png: its samples are u16");
  expect_failure(meanshift("huge.npy -o out.png" + radii), 1, "pixels, not 8193 by 16384");
  expect_failure(meanshift("empty.png -o out.png" + radii), 1, "the file is empty");
  expect_failure(meanshift("absent.png -o out.png" + radii), 1, "absent.png");
  expect_failure(meanshift("in.gif -o out.png" + radii), 1, "in.gif: the name must end in");
  EXPECT_FALSE(fs::exists(path("out.png")));
}

TEST_F(MeanShiftCommand, LosesNoFile) {
  fs::create_directory(path("other"));
  write("other/in.png", read("in.png"));
  expect_failure(meanshift("in.png -o ." + radii), 1, "it would replace the input in.png");
  expect_failure(meanshift("in.png other/in.png -o results" + radii), 1, "another output goes to");
  expect_failure(meanshift("in.png other/in.png -o out.png" + radii), 1, "no such folder");
  EXPECT_EQ(pixels_in("in.png"), listed<std::uint8_t>(picture));
}

TEST_F(MeanShiftCommand, ExplainsWrongUsage) {
  const std::string files = "in.png -o out.png";
  expect_failure(meanshift("in.png" + radii), 2, "give either images and an output");
  expect_failure(meanshift(files + " --sp 3"), 2, "give both radii");
  expect_failure(meanshift(files + " --sp nan --sr 3"), 2, "is not from 0 to 100000");
  expect_failure(meanshift(files + " --sp 2.5 --sr 3"), 2, "must be whole numbers");
  expect_failure(meanshift(files + radii + " --levels 2"), 2, "--levels needs --compat pyr");
  expect_failure(meanshift(files + radii + " --min-size 2"), 2, "need --segment");
  expect_failure(meanshift(files + radii + " --compat pyr --segment"), 2, "has neither");
  expect_failure(meanshift(files + radii + " --positions xy.png"), 2, "neither .npy nor .json");
}

}  // namespace
}  // namespace treadle::meanshift
