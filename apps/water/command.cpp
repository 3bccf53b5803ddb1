// `treadle water`: checks the waves and the outputs, then makes one frame after another.
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "formats/format.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/progress.hpp"
#include "harness/renderer.hpp"

namespace treadle::water {
namespace {

using harness::OwnFunction;
using harness::UsageError;

constexpr std::uint64_t max_waves = 1024;
constexpr double max_time = 1e10;

Type waves_type() {
  return {.shape = {any_size},
          .name = "Wave",
          .field_names = {"wavelength", "amplitude", "direction", "phase"},
          .fields = std::vector(4, Type::of(Scalar::f64))};
}

Value read_waves(const std::string& path) {
  Value waves = formats::load(path, waves_type());
  const std::size_t count = waves["phase"].count();
  if (count == 0 || count > max_waves)
    throw Error(fmt::format("{}: it has {} waves, and needs 1 to {}", path, count, max_waves));
  const auto require = [&](const char* field, double least, double most) {
    for (std::size_t i = 0; i < count; ++i) {
      const double value = waves[field].elements<double>()[i];
      if (value >= least && value <= most) continue;
      throw Error(fmt::format("{}: the {} of wave {} is {}, and must be from {:g} to {:g}", path,
                              field, i + 1, value, least, most));
    }
  };
  require("wavelength", 1e-3, 1e6);
  require("amplitude", 0, 1e3);
  require("direction", -1e6, 1e6);
  require("phase", -1e6, 1e6);
  return waves;
}

/// What the waves come to together.
struct Sea {
  explicit Sea(const Value& waves) : count(waves["phase"].count()) {
    for (std::size_t i = 0; i < count; ++i) {
      const double amplitude = waves["amplitude"].elements<double>()[i];
      crest += amplitude;
      slope += 2 * std::numbers::pi * amplitude / waves["wavelength"].elements<double>()[i];
      variance += amplitude * amplitude / 2;
    }
  }

  std::size_t count;
  double crest = 0;
  double slope = 0;
  double variance = 0;
};

void save_as(const std::string& path, const Value& value, const Type& type) {
  formats::save(*formats::find_format(path), path, value, type);
}

void require_format(const char* option, const std::string& path, const Type& type) {
  const formats::Format* format = formats::find_format(path);
  if (path.empty() || (format != nullptr && format->holds(type))) return;
  throw UsageError(
      fmt::format("{} {}: the name must end in {}", option, path, formats::extensions_for(type)));
}

class Water : public harness::Application {
 public:
  std::string summary() const override {
    return "Frames and surfaces of sum-of-sines and Gerstner waves";
  }

  void run() override {
    check_usage();
    const std::uint64_t frames = frames_.value_or(1);
    const std::vector<std::string> outputs = checked_outputs(frames);
    Value waves = table_.empty() ? Value() : read_waves(table_);
    const Device device = open_device();
    if (table_.empty()) waves = made_up_waves();
    const Sea sea(waves);
    const double steepness = checked_steepness(sea);
    const Arguments view = picture_.empty() ? Arguments() : checked_view(sea);
    if (!saved_table_.empty()) save_as(saved_table_, waves, waves_type());

    const OwnFunction frame("water", "frame");
    const OwnFunction surface("water", "surface");
    const Arguments grid{{"size", Value::of(static_cast<std::int64_t>(grid_.value_or(256)))},
                         {"spacing", Value::of(spacing_.value_or(0.25))}};
    harness::ProgressBar bar("frames", frames);
    const auto advance = bar.callback();
    for (std::uint64_t k = 0; k < frames; ++k) {
      const double time = time_.value_or(0) + static_cast<double>(k) / rate_.value_or(30);
      const auto make = [&](const OwnFunction& function, Arguments arguments,
                            const std::string& path) {
        if (path.empty()) return;
        arguments.insert(
            {{"waves", waves}, {"steepness", Value::of(steepness)}, {"time", Value::of(time)}});
        const Value result = function.call(arguments, device);
        save_as(numbered(path, k), result, result.type());
      };
      make(frame, view, picture_);
      make(surface, grid, surface_);
      if (advance) advance(1, static_cast<std::int64_t>(frames));
    }
    bar.erase();
    report(sea, steepness, outputs, device);
  }

 private:
  void declare_own(harness::Options& options) override {
    options.text("WAVES", "", "A table of wavelength, amplitude, direction and phase", table_);
    options.text("-o,--output", "PICTURE", "The frame, which gets a number with --frames",
                 picture_);
    options.text("--surface", "ARRAY", "Displacements and normals on a grid, as .npy", surface_);
    options.number("--steepness",
                   "0 for a sum of sines, up to 1 for Gerstner's circles "
                   "(default: 0.9, or the most without loops)",
                   steepness_, 0, 1);
    options.number("--time", "Of the first frame, in seconds (default: 0)", time_, -max_time,
                   max_time);
    options.whole_number("--frames", "How many (default: 1)", frames_, 1, 100'000);
    options.number("--fps", "Frames a second (default: 30)", rate_, 1e-3, 1e6);
    options.add(harness::size_option("1280x720", size_));
    options.number("--eye", "The camera's height in metres (default: 3 times the highest crest)",
                   eye_, 1e-3, 1e5);
    options.number("--pitch", "Degrees that it looks down (default: 12)", pitch_, -90, 90);
    options.number("--field", "Degrees from top to bottom (default: 40)", field_, 1, 150);
    options.numbers("--sun-at", "RIGHT,UP", "In degrees from straight ahead (default: 15,14)", sun_,
                    -360, 360, 2);
    options.whole_number("--grid", "Points along a side of --surface (default: 256)", grid_, 1,
                         8192);
    options.number("--spacing", "Metres between them (default: 0.25)", spacing_, 1e-6, 1e4);
    options.whole_number("--components", "Without WAVES: how many to make up (default: 32)", count_,
                         1, max_waves);
    options.number("--wavelength", "The longest of them, in metres (default: 20)", longest_, 0.05,
                   5000);
    options.number("--wind", "Where they go, in degrees from x toward y (default: 250)", wind_,
                   -360, 360);
    options.whole_number("--seed", "For their directions and phases (default: 1)", seed_);
    options.text("--save-waves", "TABLE", "Write the waves as .csv or .json", saved_table_);
  }

  void check_usage() {
    if (wants_demo() && picture_.empty()) picture_ = "water-demo.png";
    if (wants_demo() && !table_.empty()) throw UsageError("give either WAVES or --demo");
    if (picture_.empty() && surface_.empty() && saved_table_.empty()) {
      throw UsageError(
          "give an output, as in `treadle water -o sea.png` or with --surface, or --demo");
    }
    if (!table_.empty() && (count_ || longest_ || wind_ || seed_))
      throw UsageError(
          "--components, --wavelength, --wind and --seed make waves up, so drop WAVES");
    if (surface_.empty() && (grid_ || spacing_))
      throw UsageError("--grid and --spacing need --surface");
    require_format("-o", picture_, Type::of(Scalar::u8, {1, 1, 3}));
    harness::require_colours(picture_);
    // A fourth axis rules out the formats of images.
    require_format("--surface", surface_, Type::of(Scalar::f32, {6, 1, 1, 1}));
    require_format("--save-waves", saved_table_, waves_type());
  }

  std::string numbered(const std::string& path, std::uint64_t frame) const {
    return frames_ ? harness::frame_path(path, frame, *frames_) : path;
  }

  std::vector<std::string> checked_outputs(std::uint64_t frames) const {
    std::vector<std::string> outputs;
    if (!saved_table_.empty()) outputs.push_back(saved_table_);
    for (const std::string& path : {picture_, surface_}) {
      for (std::uint64_t k = 0; k < frames && !path.empty(); ++k)
        outputs.push_back(numbered(path, k));
    }
    harness::require_outputs(outputs, {table_});
    return outputs;
  }

  /// So few numbers are not worth compiling for.
  Value made_up_waves() const {
    Arguments arguments{{"count", Value::of(static_cast<std::int64_t>(count_.value_or(32)))},
                        {"longest", Value::of(longest_.value_or(20))},
                        {"wind", Value::of(wind_.value_or(250))},
                        {"seed", Value::of(seed_.value_or(1))}};
    return Program::library("water").call("sea", arguments, Device::open("ref"));
  }

  double checked_steepness(const Sea& sea) const {
    const double most = 1 / sea.slope;
    if (steepness_ > most * (1 + 1e-9)) {
      throw Error(fmt::format("--steepness {}: these waves may curl into loops above {:.4f}",
                              *steepness_, std::floor(most * 1e4) / 1e4));
    }
    return steepness_.value_or(std::min(0.9, most));
  }

  Arguments checked_view(const Sea& sea) const {
    const double eye = eye_.value_or(sea.crest > 0 ? 3 * sea.crest : 1);
    if (eye <= sea.crest) {
      throw Error(fmt::format("--eye {}: the camera must be over the highest crest, of {:.4g} m",
                              eye, sea.crest));
    }
    return {{"height", Value::of(static_cast<std::int64_t>(size_ ? size_->second : 720))},
            {"width", Value::of(static_cast<std::int64_t>(size_ ? size_->first : 1280))},
            {"eye", Value::of(static_cast<float>(eye))},
            {"pitch", Value::of(pitch_.value_or(12))},
            {"field", Value::of(field_.value_or(40))},
            {"sun", Value::array(sun_)}};
  }

  void report(const Sea& sea, double steepness, const std::vector<std::string>& outputs,
              const Device& device) const {
    using Json = nlohmann::ordered_json;
    const double height = 4 * std::sqrt(sea.variance);
    if (wants_json()) {
      const Json all{{"device", device.name()},
                     {"waves", sea.count},
                     {"significant_height", height},
                     {"steepness", steepness},
                     {"outputs", outputs}};
      return harness::print(all.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
    }
    harness::print(fmt::format(
        "{} wave{}, a significant height of {:.3g} m, a steepness of {:.3g}\nwrote {}{}\n",
        sea.count, sea.count == 1 ? "" : "s", height, steepness, outputs[0],
        outputs.size() > 1 ? fmt::format(" and {} more", outputs.size() - 1) : ""));
  }

  std::string table_;
  std::string picture_;
  std::string surface_;
  std::string saved_table_;
  std::vector<double> sun_{15, 14};
  std::optional<double> steepness_;
  std::optional<double> time_;
  std::optional<double> rate_;
  std::optional<double> eye_;
  std::optional<double> pitch_;
  std::optional<double> field_;
  std::optional<double> spacing_;
  std::optional<double> longest_;
  std::optional<double> wind_;
  std::optional<std::uint64_t> frames_;
  std::optional<harness::PictureSize> size_;
  std::optional<std::uint64_t> grid_;
  std::optional<std::uint64_t> count_;
  std::optional<std::uint64_t> seed_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Water>(); }

}  // namespace treadle::water
