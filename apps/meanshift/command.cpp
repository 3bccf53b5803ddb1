// `treadle meanshift`: checks the options and the outputs, then filters one picture after another.
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/output_files.hpp"
#include "harness/progress.hpp"
#include "meanshift/files.hpp"
#include "meanshift/filtering.hpp"

namespace treadle::embedded {
std::string_view meanshift_file(std::string_view file_name);
}

namespace treadle::meanshift {
namespace {

using harness::Option;
using harness::UsageError;
using Json = nlohmann::ordered_json;

constexpr double max_radius = 100'000;
constexpr const char* sample_name = "astronaut.png";

std::string summary_line(const Json& report) {
  std::string line = fmt::format("{}: {} x {} in {:.2f} s", report["output"].get<std::string>(),
                                 report["width"].get<int>(), report["height"].get<int>(),
                                 report["seconds"].get<double>());
  if (report.contains("segments")) {
    const int count = report["segments"];
    line += fmt::format(", {} segment{}, labels in {}", count, count == 1 ? "" : "s",
                        report["labels"].get<std::string>());
  }
  if (report.contains("positions")) {
    line += ", positions in " + report["positions"].get<std::string>();
  }
  return line + '\n';
}

class MeanShift : public harness::Application {
 public:
  std::string summary() const override {
    return "Mean shift filtering and segmentation of images, with OpenCV's results";
  }

  void run() override {
    if (wants_demo() != inputs_.empty() || (!wants_demo() && places_.output.empty())) {
      throw UsageError(
          "give either images and an output, as in `treadle meanshift IN.png -o OUT.png --sp 10 "
          "--sr 20`, or --demo");
    }
    if (wants_demo()) use_sample();
    const Settings settings = checked_settings();
    const std::vector<Job> jobs = plan_jobs(inputs_, places_, segments_);
    const Device device = open_device();

    Json reports = Json::array();
    std::size_t failures = 0;
    for (const Job& job : jobs) {
      const std::string label = jobs.size() > 1
                                    ? fmt::format("image {} of {}", reports.size() + 1, jobs.size())
                                    : "pixels";
      try {
        reports.push_back(process(job, settings, device, label));
      } catch (const Error& error) {
        // One bad file does not cost the others.
        if (jobs.size() == 1) throw;
        harness::note(error.what());
        reports.push_back({{"input", job.input}, {"error", error.what()}});
        ++failures;
        continue;
      }
      if (!wants_json()) harness::print(summary_line(reports.back()));
    }
    if (wants_json()) {
      const Json report{{"device", device.name()}, {"images", reports}};
      // A file's name need not be UTF-8, and JSON must be.
      harness::print(report.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
    }
    if (failures > 0) throw Error(fmt::format("{} of {} images failed", failures, jobs.size()));
  }

 private:
  void declare_own(harness::Options& options) override {
    options.texts("IMAGE", "", "Images of 8 bits: grey, RGB or palette, with or without alpha",
                  inputs_);
    options.text("-o,--output", "PATH", "The result, or a folder for the results", places_.output);
    options.number("--sp", "The window's radius, in pixels", sp_, 0, max_radius);
    options.number("--sr", "The radius of the colours that count, in levels", sr_, 0, max_radius);
    options.whole_number("--iterations", "The most moves of a pixel (default: 5)", passes_, 1, 100);
    options.whole_number("--eps", "A move of at most this is the last (default: 1)", eps_, 0,
                         INT32_MAX);
    options.text("--positions", "PATH", "Write the (x, y) at which each pixel ends, as .npy",
                 places_.positions);
    options.flag("--segment", "Paint segments in their mean colours, and label them", segments_);
    options.whole_number("--min-size", "Merge segments of fewer pixels (default: 1)", min_size_, 0,
                         INT64_MAX);
    options.text("--labels", "PATH", "Where the labels go (default: OUTPUT_labels.npy)",
                 places_.labels);
    options.add({"--compat", "NAME",
                 "Whose pixels to give: cuda, as cuda::meanShiftFiltering (default), or pyr, as "
                 "pyrMeanShiftFiltering",
                 Option::Count::optional, [this](const std::string& name) {
                   if (name != "cuda" && name != "pyr") {
                     throw Error(fmt::format("{} is neither cuda nor pyr", formats::quote(name)));
                   }
                   is_pyramid_ = name == "pyr";
                 }});
    options.whole_number("--levels", "Halvings of the image for --compat pyr (default: 1)", levels_,
                         0, 8);
  }

  void use_sample() {
    inputs_ = {sample_name};
    if (places_.output.empty()) places_.output = "meanshift-demo.png";
    sp_ = sp_.value_or(10);
    sr_ = sr_.value_or(20);
  }

  Settings checked_settings() const {
    if (!sp_ || !sr_) throw UsageError("give both radii, as in `--sp 10 --sr 20`");
    if (!segments_ && (min_size_ || !places_.labels.empty())) {
      throw UsageError("--min-size and --labels need --segment");
    }
    if (is_pyramid_ && (segments_ || !places_.positions.empty())) {
      throw UsageError("--compat pyr has neither --segment nor --positions");
    }
    if (!is_pyramid_ && levels_) throw UsageError("--levels needs --compat pyr");
    if (!is_pyramid_ && (*sp_ != std::floor(*sp_) || *sr_ != std::floor(*sr_))) {
      throw UsageError("--sp and --sr must be whole numbers, except with --compat pyr");
    }
    using enum Settings::Function;
    Settings settings{.sp = *sp_, .sr = *sr_};
    if (!places_.positions.empty()) settings.function = locate;
    if (segments_) settings.function = segment;
    if (is_pyramid_) settings.function = pyramid_filter;
    if (passes_) settings.passes = static_cast<std::int32_t>(*passes_);
    if (eps_) settings.eps = static_cast<std::int32_t>(*eps_);
    if (levels_) settings.levels = static_cast<std::int32_t>(*levels_);
    if (min_size_) settings.min_size = static_cast<std::int64_t>(*min_size_);
    return settings;
  }

  Json process(const Job& job, const Settings& settings, const Device& device,
               const std::string& label) const {
    const Value picture = wants_demo()
                              ? parse_picture(embedded::meanshift_file(sample_name), sample_name)
                              : read_picture(job.input);
    require_channels_fit(job.output, picture);
    harness::ProgressBar bar(label);
    const harness::Stopwatch stopwatch;
    Value result;
    try {
      result = filter(picture, settings, device, {.progress = bar.callback()});
    } catch (const Error& cause) {
      throw Error(fmt::format("{}: {}", job.input, cause.what()));
    }
    const double seconds = stopwatch.seconds();
    bar.erase();

    Json report{{"input", job.input},
                {"output", job.output},
                {"width", picture.shape()[1]},
                {"height", picture.shape()[0]},
                {"seconds", seconds}};
    harness::OutputFiles files;
    files.add(job.output, result["picture"]);
    if (!job.positions.empty()) {
      files.add(job.positions, result["positions"]);
      report["positions"] = job.positions;
    }
    if (!job.labels.empty()) {
      files.add(job.labels, result["labels"]);
      report["labels"] = job.labels;
      report["segments"] = result["count"].as<std::int32_t>();
    }
    files.commit();
    return report;
  }

  std::vector<std::string> inputs_;
  Job places_;
  std::optional<double> sp_;
  std::optional<double> sr_;
  std::optional<std::uint64_t> passes_;
  std::optional<std::uint64_t> eps_;
  std::optional<std::uint64_t> levels_;
  std::optional<std::uint64_t> min_size_;
  bool segments_ = false;
  bool is_pyramid_ = false;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<MeanShift>(); }

}  // namespace treadle::meanshift
