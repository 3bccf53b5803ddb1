#include "formats/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/convert.hpp"
#include "formats/images/pixels.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

std::string place_of(std::size_t sample, const Value& image) {
  const Layout layout(image);
  return layout.place_of(sample / layout.channels);
}

/// Black is false and white is true. So is 1, as arrays of bool are often saved.
Value as_mask(const Value& image) {
  const Scalar scalar = image.scalar();
  Value mask = Value::zeros(Scalar::boolean, image.shape());
  const std::span<bool> bits = mask.mutable_elements<bool>();
  visit_scalar(scalar, [&]<class T>(T) {
    const std::span<const T> samples = image.elements<T>();
    for (std::size_t i = 0; i < samples.size(); ++i) {
      bits[i] = samples[i] != T{0};
      if (!bits[i] || samples[i] == T{1} || samples[i] == white<T>) continue;
      throw Error(fmt::format("{} holds {}, but bool needs black or white", place_of(i, image),
                              +samples[i]));
    }
  });
  return mask;
}

Value shaped_for(const Value& decoded, const Type& type) {
  const Layout layout(decoded);
  const auto suits = [](std::int64_t wanted, std::size_t given) {
    return wanted == any_size || static_cast<std::size_t>(wanted) == given;
  };
  if (!suits(type.shape[0], layout.height) || !suits(type.shape[1], layout.width)) {
    throw Error(fmt::format("the image has {} rows of {} pixels", layout.height, layout.width));
  }
  if (type.shape.size() == 3) {
    return type.shape[2] == any_size ? decoded : with_channels(decoded, type.shape[2]);
  }
  const Value grey = with_channels(decoded, 1);
  return {grey.scalar(), {grey.shape()[0], grey.shape()[1]}, grey.buffer()};
}

/// Whether every sample is from 0 to 1, and some are between.
template <class T>
bool is_fractional(std::span<const T> samples) {
  return std::ranges::all_of(samples, [](double x) { return x >= 0 && x <= 1; }) &&
         std::ranges::any_of(samples, [](double x) { return x > 0 && x < 1; });
}

/// The samples as whole numbers of 8 bits, or of 16 if they need and may have them.
template <class T>
Value rounded(const Value& image, Depth depth) {
  const std::span<const T> samples = image.elements<T>();
  if (is_fractional(samples)) {
    throw Error(
        "every sample is from 0 to 1, so the image would be black; multiply it by 255, or write a "
        ".tif or .npy file");
  }
  const double limit = depth == Depth::eight_bits ? 255 : 65535;
  Value wide = Value::zeros(Scalar::u16, image.shape());
  const std::span<std::uint16_t> words = wide.mutable_elements<std::uint16_t>();
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double whole = std::nearbyint(static_cast<double>(samples[i]));
    if (!(whole >= 0 && whole <= limit)) {
      throw Error(fmt::format(
          "{} holds {}, but the format takes 0 to {}; clamp it, or write a .tif or .npy file",
          place_of(i, image), +samples[i], limit));
    }
    words[i] = static_cast<std::uint16_t>(whole);
  }
  return std::ranges::max(words) > 255 ? wide : convert(wide, Scalar::u8, "");
}

Value black_and_white(const Value& mask) {
  Value image = Value::zeros(Scalar::u8, mask.shape());
  std::ranges::transform(mask.elements<bool>(), image.mutable_elements<std::uint8_t>().begin(),
                         [](bool is_set) { return is_set ? 255 : 0; });
  return image;
}

Value with_depth(const Value& image, Depth depth) {
  const Scalar scalar = image.scalar();
  if (scalar == Scalar::boolean) return black_and_white(image);
  if (scalar == Scalar::u8 || depth == Depth::any) return image;
  if (scalar == Scalar::u16 && depth == Depth::sixteen_bits) return image;
  return visit_scalar(scalar, [&]<class T>(T) { return rounded<T>(image, depth); });
}

}  // namespace

Value read_image(const Codec& codec, std::string_view contents, const Type& type,
                 const std::string& origin) {
  Value image;
  std::string context = fmt::format("not readable as {}", codec.name);
  try {
    if (contents.empty()) throw Error("the file is empty");
    image = codec.decode(contents);
    context = fmt::format("expected `{}`", type.spelling());
    if (type.kind == Type::Kind::scalar && type.scalar == Scalar::boolean) {
      return shaped_for(as_mask(image), type);
    }
    image = shaped_for(image, type);
  } catch (const Error& cause) {
    throw Error(fmt::format("{}: {}: {}", origin, context, cause.what()));
  }
  return type.kind == Type::Kind::scalar ? convert(image, type.scalar, origin) : image;
}

bool image_holds(const Type& type) {
  return (type.kind == Type::Kind::scalar || type.kind == Type::Kind::parameter) &&
         (type.shape.size() == 2 || type.shape.size() == 3);
}

std::string write_image(const Codec& codec, const Value& value) {
  if (value.is_complex()) throw Error("an image cannot hold complex numbers; write a .npy file");
  Shape shape = value.shape();
  shape.resize(3, 1);
  require_image_size(value.scalar(), shape[0], shape[1], shape[2]);
  return codec.encode(with_depth({value.scalar(), shape, value.buffer()}, codec.depth));
}

}  // namespace treadle::formats
