#include <zlib.h>

#include <random>

#include "base/files.hpp"
#include "formats/images/orientation.hpp"
#include "formats/reading.hpp"

namespace treadle::formats {
namespace {

using namespace std::string_literals;

const Type any_grey = generic({any_size, any_size});
const Type any_image = generic({any_size, any_size, any_size});

const std::string grey = "[[0, 50, 100], [150, 200, 250]]";
const std::string grey_channel = "[[[0], [50], [100]], [[150], [200], [250]]]";
const std::string colour =
    "[[[0, 255, 0], [50, 205, 25], [100, 155, 50]], [[150, 105, 75], [200, 55, 100], [250, 5, "
    "125]]]";
const std::string sixteen_bits = "[[1, 10001, 20001], [30001, 40001, 50001]]";

Type with_channels(std::int64_t count) { return Type::of(Scalar::u8, {any_size, any_size, count}); }

std::string sample(const std::string& name) {
  return read_file(TREADLE_SOURCE_DIR "/tests/formats/images/" + name, 1 << 20);
}

std::string outcome_of(const std::string& name, const Type& type) {
  return outcome(name, sample(name), type);
}

Value read(const std::string& name, std::string_view contents, const Type& type = any_image) {
  return find_format(name)->read(contents, type, name);
}

std::string written(const std::string& name, const Value& image) {
  return find_format(name)->write(image, image.type());
}

/// What reading back gives, or why it was not written.
std::string round_trip(const std::string& name, const std::string& json, Scalar scalar) {
  const Type type = Type::of(scalar, Shape(json.find_first_not_of('['), any_size));
  try {
    return outcome(name, written(name, read_json(json, type, "")), generic(type.shape));
  } catch (const Error& error) {
    return error.what();
  }
}

template <class T>
Value noise(const Shape& shape) {
  std::mt19937 generator(1);
  Value image = Value::zeros(scalar_of<T>(), shape);
  for (T& element : image.mutable_elements<T>()) element = static_cast<T>(generator());
  return image;
}

template <class T>
void expect_lossless(const std::string& name, std::initializer_list<std::int64_t> channel_counts) {
  for (const std::int64_t channels : channel_counts) {
    for (const Shape& shape : {Shape{1, 1, channels}, Shape{37, 101, channels}}) {
      const Value image = noise<T>(shape);
      const Value back = read(name, written(name, image), generic(shape));
      EXPECT_TRUE(std::ranges::equal(back.elements<T>(), image.elements<T>())) << name << channels;
    }
  }
}

/// `spare` bytes at the end of the file hold no pixels.
void expect_every_cut_is_refused(const std::string& name, const std::string& contents,
                                 std::size_t spare = 0) {
  for (std::size_t size = 0; size + spare < contents.size(); ++size) {
    const std::string message = outcome(name, contents.substr(0, size), any_image);
    ASSERT_TRUE(message.starts_with(name + ": not readable as ")) << size << ": " << message;
  }
}

void expect_near(const Value& image, const Value& wanted, int tolerance) {
  ASSERT_EQ(image.shape(), wanted.shape());
  for (std::size_t i = 0; i < image.count(); ++i) {
    EXPECT_NEAR(image.elements<std::uint8_t>()[i], wanted.elements<std::uint8_t>()[i], tolerance);
  }
}

void expect_palettes_and_bits(const std::string& extension) {
  EXPECT_EQ(outcome_of("palette" + extension, any_image), colour);
  EXPECT_EQ(outcome_of("grey_palette" + extension, any_image), grey_channel);
  EXPECT_EQ(outcome_of("one_bit" + extension, any_grey), "[[0, 0, 0], [255, 255, 255]]");
}

TEST(Png, ReadsEveryKind) {
  expect_palettes_and_bits(".png");
  EXPECT_EQ(outcome_of("interlaced.png", any_image), colour);
  EXPECT_EQ(outcome_of("sixteen_bits.png", any_grey), sixteen_bits);
  EXPECT_EQ(outcome_of("turned.png", any_grey), grey);
  EXPECT_EQ(outcome_of("transparent_palette.png", any_image),
            "[[[0, 255, 0, 255], [50, 205, 25, 204], [100, 155, 50, 153]], "
            "[[150, 105, 75, 102], [200, 55, 100, 51], [250, 5, 125, 0]]]");
  EXPECT_EQ(outcome("A.PNG", sample("palette.png"), any_image), colour);
}

TEST(Png, KeepsWhatItWrites) {
  expect_lossless<std::uint8_t>("a.png", {1, 2, 3, 4});
  expect_lossless<std::uint16_t>("a.png", {1, 2, 3, 4});
}

TEST(Png, RefusesAHeaderThatPromisesMoreThanItHolds) {
  std::string large = sample("one_bit.png").replace(16, 8, "\0\0\x75\x30\0\0\x75\x30"s);
  const auto sum =
      static_cast<std::uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(&large[12]), 17));
  for (int i = 0; i < 4; ++i) large[29 + i] = static_cast<char>(sum >> (24 - 8 * i));
  EXPECT_EQ(outcome("a.png", large, any_image),
            "a.png: not readable as PNG: the file is cut short");
  std::string long_chunk = sample("turned.png");
  long_chunk[long_chunk.find("eXIf") - 4] = '\x7F';
  EXPECT_EQ(outcome("a.png", long_chunk, any_image),
            "a.png: not readable as PNG: the file is cut short");
  const Value black = Value::zeros(Scalar::u8, {2000, 2000, 1});
  EXPECT_EQ(read("a.png", written("a.png", black)).shape(), black.shape());
}

TEST(Png, RefusesDamage) {
  const std::string whole = sample("interlaced.png");
  expect_every_cut_is_refused("a.png", whole);
  std::string flipped = whole;
  flipped[18] ^= 1;
  expect_all("a.png", any_image,
             {{"", "a.png: not readable as PNG: the file is empty"},
              {whole.substr(0, 50), "a.png: not readable as PNG: the file is cut short"},
              {flipped, "a.png: not readable as PNG: IHDR: CRC error"},
              {"GIF89a and more", "a.png: not readable as PNG: Not a PNG file"}});
}

TEST(Images, ChannelsSuitTheParameterIfNothingIsLost) {
  EXPECT_EQ(outcome_of("grey_palette.png", matrix_of(Scalar::f32)),
            "[[0.0, 50.0, 100.0], [150.0, 200.0, 250.0]]");
  const std::string opaque =
      written("a.png", read_json("[[[7, 7, 7, 255]]]", with_channels(4), ""));
  EXPECT_EQ(outcome("a.png", opaque, any_grey), "[[7]]");
  EXPECT_EQ(outcome("a.png", opaque, with_channels(3)), "[[[7, 7, 7]]]");
  const std::string dot = written("a.png", read_json("[[7]]", matrix_of(Scalar::u8), ""));
  EXPECT_EQ(outcome("a.png", dot, with_channels(4)), "[[[7, 7, 7, 255]]]");
  EXPECT_EQ(outcome_of("one_bit.png", matrix_of(Scalar::boolean)),
            "[[false, false, false], [true, true, true]]");
}

TEST(Images, ALossNamesItsPixel) {
  EXPECT_EQ(outcome_of("palette.png", matrix_of(Scalar::f32)),
            "palette.png: expected `[_, _]f32`: the pixel [0, 0] is not grey; a colour image is "
            "`[h, w, 3]`");
  EXPECT_EQ(outcome_of("transparent_palette.png", with_channels(3)),
            "transparent_palette.png: expected `[_, _, 3]u8`: the pixel [0, 1] is not opaque; an "
            "image with alpha is `[h, w, 4]`");
  EXPECT_EQ(outcome_of("palette.png", with_channels(5)),
            "palette.png: expected `[_, _, 5]u8`: the image has 3 channels, not 5");
  EXPECT_EQ(outcome_of("turned.png", Type::of(Scalar::u8, {3, 2})),
            "turned.png: expected `[3, 2]u8`: the image has 2 rows of 3 pixels");
  EXPECT_EQ(outcome_of("turned.png", matrix_of(Scalar::boolean)),
            "turned.png: expected `[_, _]bool`: the pixel [0, 1] holds 50, but bool needs black or "
            "white");
  EXPECT_EQ(outcome_of("sixteen_bits.png", matrix_of(Scalar::u8)),
            "sixteen_bits.png, at [0, 1]: 10001 does not fit u8, which holds the whole numbers "
            "from 0 to 255");
}

TEST(Images, OtherTypesAreRoundedAndMustFit) {
  EXPECT_EQ(round_trip("a.png", "[[-0.4, 1.6, 255.4]]", Scalar::f32), "[[0, 2, 255]]");
  EXPECT_EQ(round_trip("a.png", "[[0, 1]]", Scalar::f64), "[[0, 1]]");
  EXPECT_EQ(round_trip("a.png", "[[3, 65535]]", Scalar::i32), "[[3, 65535]]");
  EXPECT_EQ(round_trip("a.png", "[[true, false]]", Scalar::boolean), "[[255, 0]]");
  EXPECT_EQ(read("a.png", written("a.png", Value::zeros(Scalar::f32, {1, 1}))).scalar(),
            Scalar::u8);
  const std::string range =
      "but the format takes 0 to 65535; clamp it, or write a .tif or .npy file";
  EXPECT_EQ(round_trip("a.png", "[[2, -1]]", Scalar::i8), "the pixel [0, 1] holds -1, " + range);
  EXPECT_EQ(round_trip("a.png", R"([["nan"]])", Scalar::f32),
            "the pixel [0, 0] holds nan, " + range);
  EXPECT_EQ(round_trip("a.png", "[[0.25, 1]]", Scalar::f32),
            "every sample is from 0 to 1, so the image would be black; multiply it by 255, or "
            "write a .tif or .npy file");
  EXPECT_EQ(round_trip("a.png", "[[]]", Scalar::u8), "the image has no pixels");
  EXPECT_EQ(round_trip("a.png", "[[[1, 2, 3, 4, 5]]]", Scalar::u8),
            "the image has 5 channels, and PNG takes 1 to 4");
}

TEST(Images, EveryOrientationIsUndone) {
  const std::vector<std::string> stored{"[[1, 2, 3], [4, 5, 6]]",   "[[3, 2, 1], [6, 5, 4]]",
                                        "[[6, 5, 4], [3, 2, 1]]",   "[[4, 5, 6], [1, 2, 3]]",
                                        "[[1, 4], [2, 5], [3, 6]]", "[[3, 6], [2, 5], [1, 4]]",
                                        "[[6, 3], [5, 2], [4, 1]]", "[[4, 1], [5, 2], [6, 3]]"};
  for (int tag = 1; tag <= 8; ++tag) {
    const Value flat = read_json(stored[tag - 1], matrix_of(Scalar::u8), "");
    const Value image(Scalar::u8, {flat.shape()[0], flat.shape()[1], 1}, flat.buffer());
    EXPECT_EQ(write_json(upright(image, tag), any_image), "[[[1], [2], [3]], [[4], [5], [6]]]\n");
  }
  const std::string little_endian = "II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\x08\0\0\0"s;
  EXPECT_EQ(exif_orientation(little_endian), 8);
  EXPECT_EQ(exif_orientation(little_endian.substr(0, 11)), 1);
}

#ifdef TREADLE_HAS_JPEG
TEST(Jpeg, ReadsAndWrites) {
  const Value wanted = read_json(colour, with_channels(3), "");
  expect_near(read("a.JPEG", sample("progressive.jpg")), wanted, 3);
  expect_near(read("a.jpg", sample("turned.jpg")), read_json(grey_channel, with_channels(1), ""),
              1);
  expect_near(read("a.jpg", written("a.jpg", wanted)), wanted, 10);
}

TEST(Jpeg, ItAndPngAreKnownByTheirContents) {
  EXPECT_EQ(outcome("a.png", sample("turned.jpg"), any_image), outcome_of("turned.jpg", any_image));
  const std::string png = written("a.png", read_json(colour, with_channels(3), ""));
  EXPECT_EQ(outcome("a.jpg", png, any_image), colour);
}

TEST(Jpeg, NamesWhatItRefuses) {
  const std::string whole = written("a.jpg", noise<std::uint8_t>({16, 16, 3}));
  expect_every_cut_is_refused("a.jpg", whole, 2);
  expect_every_cut_is_refused("a.jpg", sample("progressive.jpg"));
  std::string huge = whole;
  huge.replace(huge.find("\xFF\xC0") + 5, 4, "\xEA\x60\xEA\x60");
  std::string large = whole;
  large.replace(large.find("\xFF\xC0") + 5, 4, "\x40\1\x40\1");
  expect_all(
      "a.jpg", any_image,
      {{large, "a.jpg: not readable as JPEG: the file is cut short"},
       {whole.substr(0, 700), "a.jpg: not readable as JPEG: the file is cut short"},
       {huge,
        "a.jpg: not readable as JPEG: 60000 rows of 60000 pixels take 10800000000 bytes, "
        "which is over the limit of 1073741824"},
       {sample("cmyk.jpg"), "a.jpg: not readable as JPEG: its colours are CMYK; save it as RGB"}});
  EXPECT_EQ(round_trip("a.jpg", "[[256]]", Scalar::u16),
            "the pixel [0, 0] holds 256, but the format takes 0 to 255; clamp it, or write a .tif "
            "or .npy file");
  EXPECT_EQ(round_trip("a.jpg", "[[[1, 2, 3, 4]]]", Scalar::u8),
            "the pixel [0, 0] is not opaque; an image with alpha is `[h, w, 4]`");
}
#endif

#ifdef TREADLE_HAS_TIFF
TEST(Tiff, ReadsEveryKind) {
  expect_palettes_and_bits(".tif");
  EXPECT_EQ(outcome_of("big_endian_lzw.tif", any_grey), sixteen_bits);
  EXPECT_EQ(outcome_of("twelve_bits.tif", any_grey), "[[0, 800, 1600], [2400, 3200, 4000]]");
  EXPECT_EQ(outcome_of("premultiplied.tif", any_image), "[[[50, 100, 150, 51], [1, 2, 3, 255]]]");
  for (const char* name : {"white_is_zero.tif", "turned.tif", "thumbnail_first.tif"}) {
    EXPECT_EQ(outcome_of(name, any_grey), grey) << name;
  }
  Value ramp = Value::zeros(Scalar::u8, {19, 35, 3});
  for (std::size_t i = 0; i < ramp.count(); ++i) {
    ramp.mutable_elements<std::uint8_t>()[i] = i / (35 * 3) + 3 * (i / 3 % 35) + 50 * (i % 3);
  }
  expect_near(read("a.tiff", sample("tiled_planes.tif")), ramp, 0);
}

TEST(Tiff, KeepsWhatItWrites) {
  expect_lossless<std::uint8_t>("a.tif", {1, 2, 3, 4, 7});
  expect_lossless<std::uint16_t>("a.tif", {1, 3});
  expect_lossless<std::int32_t>("a.tif", {1});
  expect_lossless<float>("a.tif", {1, 3});
  expect_lossless<double>("a.tif", {2});
}

TEST(Tiff, NamesWhatItRefuses) {
  const std::string tiled = sample("tiled_planes.tif");
  expect_every_cut_is_refused("a.tif", tiled);
  expect_every_cut_is_refused("a.tif", written("a.tif", noise<std::uint8_t>({5, 7, 1})), 4);
  std::string wide = written("a.tif", noise<std::uint8_t>({5, 7, 1}));
  const std::string width_tag = "\0\1\3\0\1\0\0\0\7\0\0\0"s;
  wide.replace(wide.find(width_tag), width_tag.size(), "\0\1\4\0\1\0\0\0\0\0\0\x0C"s);
  expect_all(
      "a.tif", any_image,
      {{wide, "a.tif: not readable as TIFF: the file is cut short"},
       {tiled.substr(0, tiled.size() - 1), "a.tif: not readable as TIFF: the file is cut short"},
       {sample("cmyk.tif"), "a.tif: not readable as TIFF: its colours are CMYK; save it as RGB"},
       {sample("pages.tif"),
        "a.tif: not readable as TIFF: it has 2 pages; save one to a file, or all as .npy"}});
}
#else
TEST(Tiff, SaysThatTheBuildLacksIt) {
  EXPECT_EQ(outcome("a.tiff", "", any_image),
            "a.tiff: this build has no .tif images; install libtiff-dev and configure it again");
}
#endif

#ifdef TREADLE_HAS_BMP
TEST(Bmp, ReadsAndWrites) {
  expect_palettes_and_bits(".bmp");
  EXPECT_EQ(outcome_of("colour.bmp", any_image), colour);
  expect_lossless<std::uint8_t>("a.bmp", {1, 2, 3, 4});
}

TEST(Bmp, NamesWhatItRefuses) {
  expect_every_cut_is_refused("a.bmp", sample("colour.bmp"), 3);
  std::string compressed = sample("palette.bmp");
  compressed[30] = 1;
  EXPECT_EQ(outcome("a.bmp", compressed, any_image),
            "a.bmp: not readable as BMP: it is compressed; save it without run-length encoding, or "
            "as PNG");
}
#endif

#ifdef TREADLE_HAS_PNM
TEST(Pnm, ReadsPlainAndRaw) {
  expect_all("a.pgm", any_grey,
             {{"P2\n# by GIMP\n3 2\n# more\n255\n0 50 100\n150 200 250\n", grey},
              {"P2\r\n3 2\r\n255\r\n0 50 100\r\n150 200 250", grey},
              {"P5 # radar\n3 2 255\n\0\x32\x64\x96\xC8\xFA"s, grey},
              {"P5 2 1 4095\n\x0F\xFF\0\1"s, "[[4095, 1]]"},
              {"P1 2 1 1 0\n", "[[0, 255]]"}});
  EXPECT_EQ(outcome("a.ppm", "P3 1 1 15 1 2 3\n", any_image), "[[[1, 2, 3]]]");
}

TEST(Pnm, KeepsWhatItWrites) {
  expect_lossless<std::uint8_t>("a.pgm", {1});
  expect_lossless<std::uint16_t>("a.ppm", {1, 3});
  EXPECT_EQ(written("a.pgm", read_json("[[258]]", matrix_of(Scalar::u16), "")),
            "P5\n1 1\n65535\n\1\2");
}

TEST(Pnm, NamesWhatItRefuses) {
  expect_every_cut_is_refused("a.ppm", written("a.ppm", noise<std::uint16_t>({2, 3, 3})));
  expect_all("a.pgm", any_grey,
             {{"P2 2 2 255 1 2 3\n", "a.pgm: not readable as PGM: the file is cut short"},
              {"P5 40000 40000 255\n",
               "a.pgm: not readable as PGM: 40000 rows of 40000 pixels take 1600000000 bytes, "
               "which is over the limit of 1073741824"}});
}
#endif

}  // namespace
}  // namespace treadle::formats
