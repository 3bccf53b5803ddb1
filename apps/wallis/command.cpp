// `treadle wallis`: checks the options and the outputs, then filters one picture after another.
#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/pictures.hpp"
#include "harness/progress.hpp"

namespace treadle::embedded {
std::string_view wallis_file(std::string_view file_name);
}

namespace treadle::wallis {
namespace {

using harness::UsageError;
using Json = nlohmann::ordered_json;

constexpr const char* sample_name = "astronaut.png";
constexpr std::uint64_t max_level = 65535;

class Wallis : public harness::Application {
 public:
  std::string summary() const override {
    return "Even out the local brightness and contrast of images, by Wallis's filter";
  }

  void run() override {
    if (wants_demo() != inputs_.empty() || (!wants_demo() && output_.empty())) {
      throw UsageError(
          "give either images and an output, as in `treadle wallis IN.png -o OUT.png`, or --demo");
    }
    if (window() % 2 == 0) {
      throw UsageError(fmt::format("--window: {} is even, and so has no middle pixel", window()));
    }
    if (wants_demo()) inputs_ = {sample_name};
    const std::vector<std::string> outputs = checked_outputs();
    const Device device = open_device();

    Json images = Json::array();
    std::size_t failures = 0;
    harness::ProgressBar bar("images", inputs_.size());
    const auto advance = bar.callback();
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      Json& report = images.emplace_back(Json{{"input", inputs_[i]}});
      try {
        report.update(process(inputs_[i], outputs[i], device, bar));
      } catch (const Error& error) {
        if (inputs_.size() == 1) throw;
        bar.erase();
        harness::note(error.what());
        report["error"] = error.what();
        ++failures;
      }
      if (advance) advance(1, 0);
    }
    bar.erase();
    if (wants_json()) {
      harness::print(Json{{"device", device.name()}, {"images", images}}.dump(
                         -1, ' ', false, Json::error_handler_t::replace) +
                     '\n');
    }
    if (failures > 0) throw Error(fmt::format("{} of {} images failed", failures, inputs_.size()));
  }

 private:
  void declare_own(harness::Options& options) override {
    options.texts("IMAGE", "", "Images of 8 or 16 bits, with any channels", inputs_);
    options.text("-o,--output", "PATH", "The result, or a folder for the results", output_);
    options.whole_number("--window", "The window's side, which is odd (default: 51)", window_, 3,
                         4095);
    options.number("--mean", "The mean to move toward, in levels (default: half of white)", mean_,
                   0, max_level);
    options.number("--deviation", "The deviation to move toward (default: a fifth of white)",
                   deviation_, 0.01, max_level);
    options.number("--brightness", "How far the mean moves, from 0 to 1 (default: 0.6)",
                   brightness_, 0, 1);
    options.number("--contrast", "How far the deviation moves, from 0 to 1 (default: 0.8)",
                   contrast_, 0, 1);
    options.whole_number("--bits", "The bits that the result uses (default: the image's)", bits_, 1,
                         16);
    options.whole_number("--no-data", "A level that does not count, and is kept", nodata_, 0,
                         max_level);
    options.flag("--no-alpha", "The last of 2 or 4 channels is a band like the others", no_alpha_);
  }

  std::int32_t window() const { return static_cast<std::int32_t>(window_.value_or(51)); }

  std::vector<std::string> checked_outputs() const {
    std::vector<std::string> outputs;
    for (const std::string& input : inputs_) {
      const std::string name = std::filesystem::path(input).filename();
      outputs.push_back(output_.empty() ? "wallis-demo.png"
                                        : harness::path_in(output_, name, inputs_.size()));
      if (outputs.back() == output_) harness::picture_format(output_);
    }
    harness::require_outputs(outputs, inputs_);
    return outputs;
  }

  Value goal_for(const Value& picture) const {
    if (picture.is_complex() ||
        (picture.scalar() != Scalar::u8 && picture.scalar() != Scalar::u16)) {
      throw Error(
          fmt::format("its samples are {}, and the filter takes u8 or u16; convert it first",
                      picture.type().element().spelling()));
    }
    const int depth = picture.scalar() == Scalar::u8 ? 8 : 16;
    const auto bits = static_cast<int>(bits_.value_or(depth));
    const std::int32_t white = (1 << bits) - 1;
    const auto at_most = [&](std::string_view option, double value, int most) {
      if (value <= most) return value;
      throw Error(
          fmt::format("{} is {}, but for this image may be at most {}", option, value, most));
    };
    at_most("--bits", bits, depth);
    const double nodata =
        nodata_ ? at_most("--no-data", static_cast<double>(*nodata_), (1 << depth) - 1) : -1;
    const auto real = [](double value) { return Value::of(static_cast<float>(value)); };
    return Value::record({"mean", "deviation", "brightness", "contrast", "white", "nodata"},
                         {real(at_most("--mean", mean_.value_or(0.5 * white), white)),
                          real(at_most("--deviation", deviation_.value_or(0.2 * white), white)),
                          real(brightness_.value_or(0.6)), real(contrast_.value_or(0.8)),
                          Value::of(white), Value::of(static_cast<std::int32_t>(nodata))});
  }

  bool has_alpha(const Value& picture) const {
    return !no_alpha_ && (picture.shape()[2] == 2 || picture.shape()[2] == 4);
  }

  /// `--bits` does not rescale, so what is kept of a brighter picture's mean may be all white.
  void warn_of_levels(const Value& picture, const std::string& input) const {
    if (!bits_ || brightness_ == 1) return;
    const std::uint64_t white = (std::uint64_t{1} << *bits_) - 1;
    const auto channels = static_cast<std::size_t>(picture.shape()[2]);
    const std::size_t colours = channels - (has_alpha(picture) ? 1 : 0);
    const auto brightest_of = [&](const auto& levels) {
      std::uint64_t most = 0;
      for (std::size_t first = 0; first < levels.size(); first += channels) {
        for (const std::uint64_t level : levels.subspan(first, colours))
          most = level == nodata_ ? most : std::max(most, level);
      }
      return most;
    };
    const std::uint64_t brightest = picture.scalar() == Scalar::u8
                                        ? brightest_of(picture.elements<std::uint8_t>())
                                        : brightest_of(picture.elements<std::uint16_t>());
    if (brightest <= white) return;
    harness::note(fmt::format(
        "warning: {}: its levels reach {}, but white is {}, so bright parts are cut off; raise "
        "--bits, or give --brightness 1",
        input, brightest, white));
  }

  /// A grey picture comes back as `[h, w]`.
  Value filtered(const Value& picture, const Device& device) const {
    const Shape& shape = picture.shape();
    Arguments arguments{{"goal", goal_for(picture)}, {"window", Value::of(window())}};
    if (shape[2] == 1) {
      arguments["picture"] = Value(picture.scalar(), {shape[0], shape[1]}, picture.buffer());
      return grey_.call(arguments, device);
    }
    arguments["picture"] = picture;
    arguments["has_alpha"] = Value::of(has_alpha(picture));
    return colours_.call(arguments, device);
  }

  Json process(const std::string& input, const std::string& output, const Device& device,
               harness::ProgressBar& bar) const {
    const Value picture = wants_demo()
                              ? harness::picture_format(input).read(embedded::wallis_file(input),
                                                                    harness::any_picture(), input)
                              : harness::load_picture(input);
    const harness::Stopwatch stopwatch;
    Value result;
    try {
      result = filtered(picture, device);
    } catch (const Error& cause) {
      throw Error(fmt::format("{}: {}", input, cause.what()));
    }
    const double seconds = stopwatch.seconds();
    formats::save(harness::picture_format(output), output, result, result.type());
    const std::int64_t height = picture.shape()[0];
    const std::int64_t width = picture.shape()[1];
    bar.erase();
    warn_of_levels(picture, input);
    if (!wants_json()) {
      harness::print(fmt::format("{}: {} x {} in {:.2f} s\n", output, width, height, seconds));
    }
    return {{"output", output}, {"width", width}, {"height", height}, {"seconds", seconds}};
  }

  harness::OwnFunction grey_{"wallis", "filter"};
  harness::OwnFunction colours_{"wallis", "filter_colours"};
  std::vector<std::string> inputs_;
  std::string output_;
  std::optional<std::uint64_t> window_;
  std::optional<double> mean_;
  std::optional<double> deviation_;
  std::optional<double> brightness_;
  std::optional<double> contrast_;
  std::optional<std::uint64_t> bits_;
  std::optional<std::uint64_t> nodata_;
  bool no_alpha_ = false;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Wallis>(); }

}  // namespace treadle::wallis
