#include "formats/gzip.hpp"

#include "base/files.hpp"
#include "base/scratch_folder.hpp"
#include "formats/reading.hpp"

namespace treadle::formats {
namespace {

using namespace std::string_literals;

/// From `printf '1,2\n' | gzip -n`.
const std::string packed_row =
    "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x33\xd4\x31\xe2\x02\x00\x33\x42"
    "\x21\x55\x04\x00\x00\x00"s;

std::string unpacked(std::string_view packed, std::size_t max_bytes = 100) {
  try {
    return gunzip(packed, max_bytes, "a.gz");
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Gzip, JoinsMembersAndSkipsPadding) {
  EXPECT_EQ(unpacked(packed_row), "1,2\n");
  EXPECT_EQ(unpacked(packed_row + packed_row + "\0\0\0"s), "1,2\n1,2\n");
  EXPECT_EQ(unpacked(gzip("")), "");
}

TEST(Gzip, RefusesDamage) {
  for (std::size_t size = 0; size < packed_row.size(); ++size) {
    EXPECT_EQ(unpacked(packed_row.substr(0, size)), "a.gz: the gzip data is cut short");
  }
  std::string changed = packed_row;
  changed[changed.size() - 6] ^= 1;
  EXPECT_EQ(unpacked(changed), "a.gz: the gzip data is damaged: incorrect data check");
  EXPECT_EQ(unpacked(packed_row + "more"),
            "a.gz: the gzip data is damaged: incorrect header check");
}

TEST(Gzip, BoundsTheUnpackedSize) {
  const std::string large(1'000'000, 'x');
  EXPECT_EQ(unpacked(gzip(large), large.size()), large);
  EXPECT_EQ(unpacked(gzip(large), 999'999), "a.gz: unpacked, it is over the limit of 999999 bytes");
}

TEST(Gzip, WrapsAnyFormat) {
  const ScratchFolder folder("for a test");
  const Type type = vector_of(Scalar::i32);
  const Value row = find_format("a.csv")->read("1,2\n", type, "a.csv");
  for (const std::string name : {"a.csv.gz", "a.NPY.GZ", "a.json.gz"}) {
    save(*find_format(name), folder / name, row, type);
    EXPECT_TRUE(read_file(folder / name, 1000).starts_with("\x1F\x8B"));
    EXPECT_EQ(outcome(name, read_unpacked(folder / name, 1000), type),
              outcome("a.csv", "1,2", type));
    EXPECT_EQ(load(folder / name, type).elements<std::int32_t>()[1], 2);
  }
  EXPECT_THROW(load(folder / "a.gz", type), Error);
}

}  // namespace
}  // namespace treadle::formats
