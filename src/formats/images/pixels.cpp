#include "formats/images/pixels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/images/codec.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

bool has_colour(std::size_t channels) { return channels >= 3; }
bool has_alpha(std::size_t channels) { return channels % 2 == 0; }

template <class T>
bool is_grey(const T* pixel) {
  return pixel[0] == pixel[1] && pixel[0] == pixel[2];
}

template <class T>
void copy_channels(const Layout& layout, const T* source, std::size_t channels, T* target) {
  const bool is_from_colour = has_colour(layout.channels);
  for (std::size_t pixel = 0; pixel < layout.pixel_count(); ++pixel) {
    const T alpha = has_alpha(layout.channels) ? source[layout.channels - 1] : white<T>;
    if (is_from_colour && !has_colour(channels) && !is_grey(source)) {
      throw Error(fmt::format("{} is not grey; a colour image is `[h, w, {}]`",
                              layout.place_of(pixel), layout.channels));
    }
    if (!has_alpha(channels) && alpha != white<T>) {
      throw Error(fmt::format("{} is not opaque; an image with alpha is `[h, w, {}]`",
                              layout.place_of(pixel), layout.channels));
    }
    for (int k = 0; k < (has_colour(channels) ? 3 : 1); ++k) {
      *target++ = source[is_from_colour ? k : 0];
    }
    if (has_alpha(channels)) *target++ = alpha;
    source += layout.channels;
  }
}

}  // namespace

Layout::Layout(const Value& image)
    : height(image.shape()[0]),
      width(image.shape()[1]),
      channels(image.shape()[2]),
      pixel_bytes(channels * size_of(image.scalar())) {}

std::string Layout::place_of(std::size_t pixel) const {
  return fmt::format("the pixel [{}, {}]", pixel / width, pixel % width);
}

void require_image_size(Scalar scalar, std::int64_t height, std::int64_t width,
                        std::int64_t channels) {
  if (std::min({height, width, channels}) < 1) throw Error("the image has no pixels");
  const double bytes = 1.0 * size_of(scalar) * height * width * channels;
  if (bytes <= max_image_bytes) return;
  throw Error(fmt::format("{} rows of {} pixels take {:.0f} bytes, which is over the limit of {}",
                          height, width, bytes, max_image_bytes));
}

void require_stored(double bits, std::uint64_t bytes, double ratio) {
  if (bits > 8 * ratio * static_cast<double>(bytes)) throw Error(cut_short);
}

Value blank_image(Scalar scalar, std::int64_t height, std::int64_t width, std::int64_t channels) {
  require_image_size(scalar, height, width, channels);
  return Value::zeros(scalar, {height, width, channels});
}

Value with_channels(const Value& image, std::size_t channels) {
  const Layout layout(image);
  if (layout.channels == channels) return image;
  if (std::max(layout.channels, channels) > 4 || channels == 0) {
    throw Error(fmt::format("the image has {} channel{}, not {}", layout.channels,
                            layout.channels == 1 ? "" : "s", channels));
  }
  Shape shape = image.shape();
  shape[2] = static_cast<std::int64_t>(channels);
  Value changed = Value::zeros(image.scalar(), shape);
  visit_scalar(image.scalar(), [&]<class T>(T) {
    copy_channels(layout, image.elements<T>().data(), channels,
                  changed.mutable_elements<T>().data());
  });
  return changed;
}

Value without_unused_colour(const Value& image) {
  const Layout layout(image);
  const bool is_all_grey = visit_scalar(image.scalar(), [&]<class T>(T) {
    const std::span<const T> samples = image.elements<T>();
    for (std::size_t i = 0; i < samples.size(); i += layout.channels) {
      if (!is_grey(&samples[i])) return false;
    }
    return true;
  });
  return is_all_grey ? with_channels(image, layout.channels - 2) : image;
}

}  // namespace treadle::formats
