#include "dic/analysis.hpp"

#include <fmt/core.h>

#include "harness/pictures.hpp"

namespace treadle::dic {
namespace {

Value single(double number) { return Value::of(static_cast<float>(number)); }

Value first_guesses(const Settings& settings) {
  const auto all = [&](double number) {
    Value field = Value::zeros(Scalar::f32, {settings.grid.rows, settings.grid.columns});
    std::ranges::fill(field.mutable_elements<float>(), static_cast<float>(number));
    return field;
  };
  return Value::record(
      {"u", "ux", "uy", "v", "vx", "vy"},
      {all(settings.shift[0]), all(0), all(0), all(settings.shift[1]), all(0), all(0)});
}

}  // namespace

Value read_grey(const std::string& path, const Device& device, const Value* like) {
  static const harness::OwnFunction grey("dic", "grey");
  const Value picture =
      harness::load_picture(path, Type::of(Scalar::f32, {any_size, any_size, any_size}));
  const Shape size{picture.shape()[0], picture.shape()[1]};
  const std::int64_t channels = picture.shape()[2];
  if (like != nullptr && size != like->shape()) {
    throw Error(fmt::format("{}: it is {} x {}, but the reference is {} x {}", path, size[1],
                            size[0], like->shape()[1], like->shape()[0]));
  }
  if (channels == 1) return {Scalar::f32, size, picture.buffer()};
  if (channels == 0 || channels > 4) {
    throw Error(fmt::format("{}: it has {} channels; save the one to correlate", path, channels));
  }
  Arguments arguments{{"picture", picture}};
  return grey.call(arguments, device);
}

Value masked(const Value& picture, const Value& mask, const Device& device) {
  Arguments arguments{{"picture", picture}, {"mask", mask}};
  return harness::OwnFunction("dic", "masked").call(arguments, device);
}

Value specimen(const Device& device) {
  Arguments none;
  return harness::OwnFunction("dic", "specimen").call(none, device);
}

Sequence::Sequence(const Value& reference, const Settings& settings)
    : arguments_{
          {"reference", reference},
          {"grid", Value::record({"x", "y", "step"},
                                 {Value::of(settings.grid.x), Value::of(settings.grid.y),
                                  Value::of(settings.grid.step)})},
          {"guesses", first_guesses(settings)},
          {"rules", Value::record({"tolerance", "iterations", "least_zncc"},
                                  {single(settings.tolerance), Value::of(settings.iterations),
                                   single(settings.least_zncc)})},
          {"gauge", Value::record({"radius", "is_small"}, {single(settings.strain_radius),
                                                           Value::of(settings.has_small_strain)})},
          {"radius", Value::of(settings.radius)},
          {"window", Value::of(settings.window)}} {}

Value Sequence::measure(const Value& target, const Device& device, const CallOptions& options) {
  arguments_["target"] = target;
  const Value result = measure_.call(arguments_, device, options);
  arguments_["guesses"] = result["guesses"];
  return result["points"];
}

}  // namespace treadle::dic
