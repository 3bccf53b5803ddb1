#include "ldpc/frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/files.hpp"
#include "formats/format.hpp"
#include "formats/gzip.hpp"
#include "formats/npy.hpp"
#include "formats/numbers.hpp"
#include "treadle/error.hpp"

namespace treadle::ldpc {
namespace {

constexpr std::size_t max_raw_bytes = std::size_t{1} << 31;

bool has_extension(const std::string& path, std::string_view extension) {
  return formats::lower_case(formats::without_gz(path)).ends_with(extension);
}

Value read_raw(const std::string& path, Scalar scalar) {
  const std::string bytes = formats::read_unpacked(path, max_raw_bytes);
  if (bytes.size() % size_of(scalar) != 0)
    throw Error(
        fmt::format("{} has {} bytes, so its last number is cut short", path, bytes.size()));
  Value numbers = Value::zeros(scalar, {static_cast<std::int64_t>(bytes.size() / size_of(scalar))});
  std::ranges::copy(bytes, static_cast<char*>(numbers.mutable_bytes()));
  return numbers;
}

Value read_numbers(const std::string& path) {
  if (has_extension(path, ".f32")) return read_raw(path, Scalar::f32);
  if (has_extension(path, ".i8")) return read_raw(path, Scalar::i8);
  if (has_extension(path, ".csv"))
    return formats::load(path, Type::of(Scalar::f32, {any_size, any_size}));
  if (!has_extension(path, ".npy"))
    throw Error(
        fmt::format("{} must end in .npy, .csv, .f32 or .i8, which says how to read it", path));
  const std::string contents = formats::read_unpacked(path, max_raw_bytes);
  const Type stored = formats::npy_type(contents, path);
  if (!is_float(stored.scalar) && !is_signed(stored.scalar))
    throw Error(fmt::format("{} holds {}, and ratios have signs", path, name_of(stored.scalar)));
  const Scalar scalar = stored.scalar == Scalar::i8 ? Scalar::i8 : Scalar::f32;
  return formats::read_npy(contents, Type::of(scalar, stored.shape), path);
}

}  // namespace

Value read_ratios(const std::string& path, std::int64_t bits) {
  const Value numbers = read_numbers(path);
  const auto count = static_cast<std::int64_t>(numbers.count());
  if (count == 0) throw Error(fmt::format("{} holds no numbers", path));
  const std::int64_t row = numbers.shape().size() > 1 ? numbers.shape().back() : 1;
  if (row != 1 && row != count && row != bits)
    throw Error(
        fmt::format("{} has rows of {} numbers, and the code has {} bits", path, row, bits));
  if (count % bits != 0)
    throw Error(
        fmt::format("{} has {} numbers, which are no whole frames of {} bits", path, count, bits));
  if (numbers.scalar() == Scalar::f32) {
    const std::span ratios = numbers.elements<float>();
    const auto at =
        std::ranges::find_if(ratios, [](float x) { return std::isnan(x); }) - ratios.begin();
    if (at < count)
      throw Error(fmt::format("{}: bit {} of frame {} is NaN; an erased bit has the ratio 0", path,
                              at % bits + 1, at / bits + 1));
  }
  return {numbers.scalar(), {count / bits, bits}, numbers.buffer()};
}

void write_words(const std::string& path, const Value& words, std::int64_t bits) {
  const std::span packed = words.elements<std::uint8_t>();
  if (has_extension(path, ".bin"))
    return write_file(path, {static_cast<const char*>(words.bytes()), packed.size()});
  Value unpacked = Value::zeros(Scalar::u8, {words.shape()[0], bits});
  auto bit = unpacked.mutable_elements<std::uint8_t>().begin();
  for (std::size_t frame = 0; frame < packed.size(); frame += words.shape()[1]) {
    for (std::int64_t v = 0; v < bits; ++v) *bit++ = packed[frame + v / 8] >> (7 - v % 8) & 1;
  }
  formats::save(*formats::find_format(path), path, unpacked, unpacked.type());
}

}  // namespace treadle::ldpc
