// `treadle dic`: checks the options and the outputs, lays out the grid, and measures each frame.
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "dic/results.hpp"
#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/output_files.hpp"
#include "harness/pictures.hpp"
#include "harness/progress.hpp"

namespace treadle::dic {
namespace {

using harness::UsageError;
using Json = nlohmann::ordered_json;

constexpr std::uint64_t max_side = 1 << 16;
constexpr std::int64_t max_points = 1 << 24;
constexpr int max_strain_steps = 100;

/// `maps` is empty when they are not wanted.
struct Frame {
  std::string input;
  std::string table;
  std::string maps;
};

std::string frame_line(const Json& report, std::size_t points) {
  std::string line = fmt::format("{}: {} points", report["output"].get<std::string>(), points);
  for (const char* status : status_names) {
    const std::size_t count = report["points"][status];
    if (count > 0) line += fmt::format(", {} {}", count, status);
  }
  if (report["points"]["good"] > 0) {
    line += fmt::format("; median u {:.3f}, v {:.3f}", report["median"]["u"].get<double>(),
                        report["median"]["v"].get<double>());
  }
  return line + fmt::format("; {:.2f} s\n", report["seconds"].get<double>());
}

class Correlation : public harness::Application {
 public:
  std::string summary() const override {
    return "Digital image correlation: displacement and strain of a speckled surface";
  }

  void run() override {
    if (wants_demo() ? !images_.empty() : images_.size() < 2 || output_.empty()) {
      throw UsageError(
          "give either a reference, later frames and an output, as in `treadle dic BEFORE.tif "
          "AFTER.tif -o points.csv`, or --demo");
    }
    const std::vector<Frame> frames = plan_frames();
    const Device device = open_device();
    const Value sample = wants_demo() ? specimen(device) : Value();
    Value reference = wants_demo() ? sample["reference"] : read_grey(images_[0], device);
    const Settings settings = settings_for(reference.shape());
    if (!mask_.empty()) reference = masked(reference, read_grey(mask_, device, &reference), device);
    Sequence sequence(reference, settings);

    Json reports = Json::array();
    std::size_t failures = 0;
    for (const Frame& frame : frames) {
      Json& report = reports.emplace_back(Json{{"input", frame.input}});
      try {
        const Value target =
            wants_demo() ? sample["target"] : read_grey(frame.input, device, &reference);
        const harness::Stopwatch stopwatch;
        const Value points = [&] {
          harness::ProgressBar bar(fmt::format("frame {} of {}", reports.size(), frames.size()));
          return sequence.measure(target, device, {.progress = bar.callback()});
        }();
        report["seconds"] = stopwatch.seconds();
        conclude_frame(frame, points, settings, report);
      } catch (const Error& error) {
        // A lost frame does not cost the rest of a test.
        if (frames.size() == 1) throw;
        harness::note(error.what());
        report["error"] = error.what();
        ++failures;
      }
    }
    if (wants_json()) {
      const Grid& grid = settings.grid;
      const Json all{{"device", device.name()},
                     {"rows", grid.rows},
                     {"columns", grid.columns},
                     {"frames", reports}};
      harness::print(all.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
    }
    if (failures > 0) throw Error(fmt::format("{} of {} frames failed", failures, frames.size()));
  }

 private:
  void declare_own(harness::Options& options) override {
    options.texts("IMAGE", "", "The reference image, and then the frames in their order", images_);
    options.text("-o,--output", "PATH", "The .csv of points, or a folder for one a frame", output_);
    options.text("--maps", "PATH", "A .png of displacement and strain, or a folder", maps_);
    options.text("--mask", "IMAGE", "White where the reference shows the specimen", mask_);
    options.whole_number("--subset", "The side of a subset, which is odd (default: 33)", subset_, 7,
                         201);
    options.whole_number("--step", "Pixels from one point to the next (default: 8)", step_, 1,
                         max_side);
    options.numbers("--region", "X0,Y0,X1,Y1", "The first point, and the bounds of the last",
                    region_, 0, max_side, 4);
    options.whole_number(
        "--search", "The side of the window in which a subset is sought: 16, 32, 64, 128 or 256",
        search_, 16, 256);
    options.numbers("--shift", "U,V", "Roughly how far the first frame has moved (default: 0,0)",
                    shift_, -1.0 * max_side, max_side, 2);
    options.number("--tolerance", "A smaller step, in pixels, is the last (default: 0.001)",
                   tolerance_, 1e-5, 1);
    options.whole_number("--iterations", "The most steps from one guess (default: 20)", iterations_,
                         1, 1000);
    options.number("--min-zncc", "The least correlation of a good point (default: 0.9)",
                   least_zncc_, 0, 1);
    options.number("--strain-radius", "Pixels within which points give a strain (default: 3 steps)",
                   strain_radius_, 1, max_side);
    options.flag("--small-strain", "Give the small strain, not Green and Lagrange's",
                 has_small_strain_);
  }

  std::vector<Frame> plan_frames() const {
    if (wants_demo()) {
      const Frame frame{"demo",
                        place_for(output_.empty() ? "dic-demo.csv" : output_, "dic-demo", ".csv"),
                        place_for(maps_.empty() ? "dic-demo.png" : maps_, "dic-demo_maps", ".png")};
      harness::require_outputs({frame.table, frame.maps}, {mask_});
      return {frame};
    }
    std::vector<Frame> frames;
    std::vector<std::string> outputs;
    for (const std::string& input : std::span(images_).subspan(1)) {
      const std::string stem = std::filesystem::path(input).stem();
      Frame& frame = frames.emplace_back(Frame{input, place_for(output_, stem, ".csv")});
      outputs.push_back(frame.table);
      if (!maps_.empty()) outputs.push_back(frame.maps = place_for(maps_, stem + "_maps", ".png"));
    }
    std::vector<std::string> inputs = images_;
    inputs.push_back(mask_);
    harness::require_outputs(outputs, inputs);
    warn_of_order();
    return frames;
  }

  /// A shell puts `frame10` before `frame2`, which would give each a poor guess.
  void warn_of_order() const {
    const auto late = std::adjacent_find(images_.begin(), images_.end(),
                                         [](const std::string& a, const std::string& b) {
                                           return a < b && strverscmp(a.c_str(), b.c_str()) > 0;
                                         });
    if (late == images_.end()) return;
    harness::note(fmt::format(
        "warning: {} is taken before {}; `$(ls -v ...)` lists files by number", late[0], late[1]));
  }

  std::string place_for(const std::string& place, const std::string& stem,
                        const std::string& extension) const {
    std::string path =
        harness::path_in(place, stem + extension, wants_demo() ? 1 : images_.size() - 1);
    if (!formats::lower_case(path).ends_with(extension)) {
      throw UsageError(
          fmt::format("{} is no folder, and does not end in {}", formats::quote(path), extension));
    }
    return path;
  }

  Grid grid_for(std::int64_t height, std::int64_t width, std::int64_t radius) const {
    // The interpolation needs two pixels more than the subset.
    const std::int64_t margin = radius + 2;
    std::array box{margin, margin, width - 1 - margin, height - 1 - margin};
    if (box[2] < box[0] || box[3] < box[1]) {
      throw Error(fmt::format("{}: it is {} x {}, too small for a subset of {}",
                              wants_demo() ? "the demo" : images_[0], width, height,
                              2 * radius + 1));
    }
    const auto step = static_cast<std::int64_t>(step_.value_or(8));
    if (!region_.empty()) {
      if (std::ranges::any_of(region_, [](double each) { return each != std::floor(each); })) {
        throw UsageError("--region: the points lie on whole pixels");
      }
      for (std::size_t axis = 0; axis < 2; ++axis) {
        const auto first = static_cast<std::int64_t>(region_[axis]);
        box[axis] = first + std::max<std::int64_t>(margin - first + step - 1, 0) / step * step;
        box[axis + 2] = std::min(box[axis + 2], static_cast<std::int64_t>(region_[axis + 2]));
      }
      if (box[2] < box[0] || box[3] < box[1]) {
        throw Error(fmt::format(
            "--region has no point with x from {0} to {1} and y from {0} to {2}, where subsets fit",
            margin, width - 1 - margin, height - 1 - margin));
      }
    }
    const Grid grid{static_cast<std::int32_t>(box[0]), static_cast<std::int32_t>(box[1]),
                    static_cast<std::int32_t>(step), (box[3] - box[1]) / step + 1,
                    (box[2] - box[0]) / step + 1};
    if (grid.rows * grid.columns > max_points) {
      throw Error(fmt::format("the grid has {} points, and may have {}; raise --step",
                              grid.rows * grid.columns, max_points));
    }
    return grid;
  }

  Settings settings_for(const Shape& size) const {
    const std::uint64_t subset = subset_.value_or(33);
    if (subset % 2 == 0) {
      throw UsageError(fmt::format("--subset: {} is even, and so has no middle pixel", subset));
    }
    const auto radius = static_cast<std::int32_t>(subset / 2);
    const Grid grid = grid_for(size[0], size[1], radius);
    const std::uint64_t room =
        std::bit_floor(static_cast<std::uint64_t>(std::min(size[0], size[1])));
    const std::uint64_t window = search_.value_or(std::max<std::uint64_t>(
        std::min(std::max<std::uint64_t>(std::bit_floor(subset), 32), room), 16));
    if (!std::has_single_bit(window))
      throw UsageError(fmt::format("--search: {} is no power of two", window));
    if (window > room) {
      throw Error(fmt::format("a search of {} pixels does not fit images of {} x {}", window,
                              size[1], size[0]));
    }
    const double strain_radius = strain_radius_.value_or(3 * grid.step);
    if (strain_radius < grid.step || strain_radius > max_strain_steps * grid.step) {
      throw UsageError(fmt::format("--strain-radius: {} is not from 1 to {} steps of {}",
                                   strain_radius, max_strain_steps, grid.step));
    }
    return {.grid = grid,
            .radius = radius,
            .window = static_cast<std::int32_t>(window),
            .shift = shift_.empty() ? std::array{0.0, 0.0} : std::array{shift_[0], shift_[1]},
            .tolerance = tolerance_.value_or(0.001),
            .iterations = static_cast<std::int32_t>(iterations_.value_or(20)),
            .least_zncc = least_zncc_.value_or(0.9),
            .strain_radius = strain_radius,
            .has_small_strain = has_small_strain_};
  }

  void conclude_frame(const Frame& frame, const Value& points, const Settings& settings,
                      Json& report) const {
    const auto counts = count_statuses(points);
    const std::size_t total = points["status"].count();
    for (std::size_t i = 0; i < counts.size(); ++i)
      report["points"][status_names.at(i)] = counts.at(i);
    const std::size_t unmasked = total - report["points"]["masked"].get<std::size_t>();
    if (unmasked == 0) {
      throw Error(
          fmt::format("{}: every point is masked; a mask is white where to measure", frame.input));
    }
    for (const char* name : {"u", "v", "exx", "eyy", "exy", "zncc"}) {
      report["median"][name] = quantile(points[name], 0.5);
    }
    harness::OutputFiles files;
    files.add(frame.table, table_of(points, settings.grid));
    if (!frame.maps.empty()) files.add(frame.maps, maps_of(points, settings.grid));
    files.commit();
    report["output"] = frame.table;
    if (!frame.maps.empty()) report["maps"] = frame.maps;
    if (!wants_json()) harness::print(frame_line(report, total));
    if (2 * report["points"]["good"].get<std::size_t>() < unmasked) {
      harness::note(
          fmt::format("warning: {}: most points are lost. Mask the background; for motion of over "
                      "{} pixels try --shift or "
                      "--search, and for a noisy or sparse pattern --subset or --min-zncc",
                      frame.input, settings.window / 4));
    }
  }

  std::vector<std::string> images_;
  std::string output_;
  std::string maps_;
  std::string mask_;
  std::optional<std::uint64_t> subset_;
  std::optional<std::uint64_t> step_;
  std::vector<double> region_;
  std::optional<std::uint64_t> search_;
  std::vector<double> shift_;
  std::optional<double> tolerance_;
  std::optional<std::uint64_t> iterations_;
  std::optional<double> least_zncc_;
  std::optional<double> strain_radius_;
  bool has_small_strain_ = false;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Correlation>(); }

}  // namespace treadle::dic
