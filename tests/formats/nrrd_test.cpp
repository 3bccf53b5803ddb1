#include "formats/nrrd.hpp"

#include <cmath>

#include "base/files.hpp"
#include "base/scratch_folder.hpp"
#include "reading.hpp"

namespace treadle::formats {
namespace {

using namespace std::string_literals;

const std::string two_shorts = "NRRD0004\ntype: short\ndimension: 2\nsizes: 2 1\n";
const std::string little = two_shorts + "endian: little\n";
/// What Python's `gzip.compress` makes of the bytes 1, 0, 254 and 255.
const std::string packed_shorts =
    "\x1F\x8B\x08\x00\x00\x00\x00\x00\x02\x03\x63\x64\xF8\xF7\x1F\x00\xC7\x9B\xC5\x3E\x04\x00\x00\x00"s;

TEST(Nrrd, ReadsEachEncoding) {
  const std::string expected = "[[1, -2]]";
  expect_all(
      "a.nrrd", matrix_of(Scalar::i32),
      {{little + "encoding: raw\n\n\1\0\xFE\xFF"s, expected},
       {little + "encoding: raw\n\n\1\0\xFE\xFF\n"s, expected},
       {two_shorts + "Endian: BIG\r\n# a: b\r\nkey:=a: b\r\nencoding: raw\r\n\r\n\0\1\xFF\xFE"s,
        expected},
       {little + "encoding: raw\nline skip: 1\nbyteskip: 2\n\nab\ncd\1\0\xFE\xFF"s, expected},
       {little + "encoding: raw\nbyte skip: -1\n\nabc\1\0\xFE\xFF"s, expected},
       {little + "encoding: gz\n\n" + packed_shorts, expected},
       {"\xEF\xBB\xBF" + two_shorts + "encoding: text\n\n1,\n-2\n", expected}});
}

TEST(Nrrd, NamesEachFault) {
  expect_all("a.nrrd", matrix_of(Scalar::i32),
             {{"P5", "a.nrrd: this is not a NRRD file, which starts `NRRD`"},
              {"NRRD0006\n", "a.nrrd: the version is `NRRD0006`, and only 1 to 5 can be read"},
              {two_shorts + "encoding: raw\n\n1234", "a.nrrd: the header has no `endian`"},
              {two_shorts + "type: int\n", "a.nrrd: line 5: `type` was already given on line 2"},
              {little + "spacings: 1\n",
               "a.nrrd: line 6: spacings: there are 1 values for a dimension of 2"},
              {little + "encoding: bzip2\n",
               "a.nrrd: line 6: encoding: `bzip2` is none of raw, gzip, gz, ascii, text, txt"},
              {little + "encoding: raw\n\n12345678",
               "a.nrrd: the header promises 4 bytes of samples, but the file holds 8"},
              {little + "encoding: text\n\n1",
               "a.nrrd: the header promises 2 samples, but the file holds 1"},
              {little + "encoding: gzip\n\n" + packed_shorts.substr(0, 20),
               "a.nrrd: the samples: the gzip data is cut short"},
              {little + "encoding: gzip\n\n1234",
               "a.nrrd: the samples: the gzip data is damaged: incorrect header check"},
              {"NRRD0004\ntype: uchar\ndimension: 2\nsizes: 100000 100000\nencoding: gzip\n\n" +
                   packed_shorts,
               "a.nrrd: the header promises 10000000000 bytes of samples, but the file holds 4"}});
}

TEST(Nrrd, FindsDetachedSamplesBesideTheHeader) {
  const ScratchFolder folder("for a test");
  write_file(folder / "my scan.raw", "\1\0\xFE\xFF"s);
  const Raster raster =
      read_raster(little + "encoding: raw\ndata file: my scan.raw", folder / "a.nhdr");
  EXPECT_EQ(raster.samples.elements<std::int16_t>()[1], -2);
  EXPECT_TRUE(outcome("a.nhdr", little + "encoding: raw\ndata file: /dev/zero", generic({2}))
                  .ends_with("data file: /dev/zero is not a plain file"));
}

TEST(Nrrd, KeepsThePlacement) {
  const Raster first = read_raster(
      "NRRD0005\ntype: float\ndimension: 3\nsizes: 1 2 1\nspace: LPS\nspace origin: (1, 2, 3)\n"
      "space directions: none (3,4,0) (0,0,-0.5)\nencoding: ascii\n\n0.25 7",
      "a.nrrd");
  const Raster again = read_raster(write_raster(first.samples, first.placement), "b.nrrd");
  EXPECT_EQ(again.samples.elements<float>()[1], 7);
  EXPECT_EQ(again.placement.space, "left-posterior-superior");
  EXPECT_EQ(again.placement.origin, (std::vector<double>{1, 2, 3}));
  EXPECT_EQ(again.placement.directions[0], (std::vector<double>{0, 0, -0.5}));
  EXPECT_EQ(again.placement.spacing[1], 5);
  EXPECT_TRUE(std::isnan(again.placement.spacing[2]));
}

}  // namespace
}  // namespace treadle::formats
