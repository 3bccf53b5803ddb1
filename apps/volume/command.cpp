// `treadle volume`: checks the options, and casts each frame on whichever device is free.
#include <fmt/core.h>

#include <cmath>
#include <deque>
#include <nlohmann/json.hpp>

#include "formats/numbers.hpp"
#include "harness/output.hpp"
#include "harness/progress.hpp"
#include "harness/renderer.hpp"
#include "volume/inputs.hpp"

namespace treadle::embedded {
std::string_view volume_file(std::string_view file_name);
}

namespace treadle::volume {
namespace {

using harness::OwnFunction;
using harness::UsageError;

constexpr const char* sample_name = "stent.nrrd";

/// One device's own functions, and its copy of the prepared volume.
struct Caster {
  OwnFunction prepare_compositing{"volume", "prepare_compositing"};
  OwnFunction prepare_projection{"volume", "prepare_projection"};
  OwnFunction composite{"volume", "composite"};
  OwnFunction project{"volume", "maximum_projection"};
  OwnFunction flatten{"volume", "flattened"};
  OwnFunction window{"volume", "windowed"};
  std::optional<Value> scan;
};

class Volume : public harness::Renderer {
 public:
  std::string summary() const override {
    return "Ray casting of CT and other volumes, with shading or as a maximum projection";
  }

  void run() override {
    check_options();
    const formats::Raster raster =
        wants_demo() ? formats::read_raster(embedded::volume_file(sample_name), sample_name)
                     : read_volume(input_);
    scan_ = scan_of(raster, spacing_, input_);
    const auto paths = shots_.checked_paths({input_, raster.data_path, transfer_});
    if (scan_.replaced > 0) {
      harness::note(
          fmt::format("warning: {} voxels are NaN or infinite; +inf counts as the greatest value, "
                      "and the rest as the least",
                      scan_.replaced));
    }
    choose_colours();
    if (axis_) face_axis(*axis_);

    harness::WorkQueue queue = open_work_queue();
    std::deque<Caster> casters(queue.members().size());
    harness::ProgressBar bar("rays", paths.size() * shots_.width() * shots_.height());
    CallOptions options;
    std::mutex drawing;
    if (const auto advance = bar.callback()) {
      options.progress = [&drawing, advance](std::int64_t finished, std::int64_t total) {
        const std::lock_guard lock(drawing);
        advance(finished, total);
      };
    }
    for (std::size_t frame = 0; frame < paths.size(); ++frame) {
      queue.push("cast", 0, [&, frame](std::size_t member) {
        push_output(queue, paths[frame],
                    cast(casters[member], queue.members()[member], frame, options));
      });
    }
    finish(queue, paths, [&](nlohmann::ordered_json& report) {
      bar.erase();
      return describe(report);
    });
  }

 private:
  void declare_own(harness::Options& options) override {
    options.text("VOLUME", "", "A .nrrd, .nhdr or .npy file with three axes", input_);
    shots_.declare(options);
    options.text("--transfer", "FILE",
                 "A .csv or .json table of value, red, green, blue and opacity", transfer_);
    options.numbers("--window", "LOW,HIGH",
                    "The values from clear to dense, or from black to white", window_, -1e37, 1e37,
                    2);
    options.number("--opacity-length",
                   "The thickness that has the stated opacity (default: the least spacing)",
                   opacity_length_, 1e-12, 1e12);
    options.flag("--mip", "Show the greatest value along each ray", is_projection_);
    options.add({"--project", "AXIS",
                 "The exact maximum along x, y or z, with a pixel for each voxel",
                 harness::Option::Count::optional, [this](const std::string& name) {
                   axis_ = std::string("xyz").find(formats::lower_case(name));
                   if (name.size() != 1 || axis_ == std::string::npos) {
                     throw Error(fmt::format("{} is none of x, y and z", formats::quote(name)));
                   }
                 }});
    options.numbers("--spacing", "X,Y,Z", "The voxels' size (default: the file's, or 1)", spacing_,
                    1e-12, 1e12, 3);
    options.numbers("--background", "R,G,B", "From 0 to 1 (default: black)", background_, 0, 1, 3);
    options.whole_number("--samples", "Samples for each voxel along a ray (default: 2)", samples_,
                         1, 64);
    options.flag("--no-shading", "Leave the colours unlit", is_unlit_);
    options.flag("--no-skipping", "Sample empty space too, for the same picture", samples_all_);
  }

  void check_options() {
    if (wants_demo() != input_.empty() || (!wants_demo() && shots_.output.empty())) {
      throw UsageError(
          "give either a volume and an output, as in `treadle volume SCAN.nrrd -o OUT.png`, or "
          "--demo");
    }
    if (shots_.output.empty()) shots_.output = "volume-demo.png";
    if (axis_ && (shots_.has_camera() || samples_)) {
      throw UsageError("--project sets the camera, the size and the samples itself");
    }
    if (shots_.field > 0 && shots_.field < 1)
      throw UsageError("--field is 0 for parallel rays, or at least 1");
    is_projection_ = is_projection_ || axis_;
    if (!is_projection_) harness::require_colours(shots_.output);
    if (is_projection_ &&
        (!transfer_.empty() || opacity_length_ || is_unlit_ || !background_.empty())) {
      throw UsageError(
          "a projection has no --transfer, --opacity-length, --no-shading or --background");
    }
    if (!transfer_.empty() && !window_.empty())
      throw UsageError("give --transfer or --window, not both");
    if (!window_.empty() && window_[0] >= window_[1])
      throw UsageError("--window needs LOW below HIGH");
    background_.resize(3);
  }

  void choose_colours() {
    if (!transfer_.empty()) {
      points_ = read_points(transfer_);
      return;
    }
    if (window_.empty()) {
      const double high = is_projection_ ? scan_.greatest : scan_.bright();
      const double dim = is_projection_ ? high : scan_.dim();
      window_ = {std::lerp(dim < high ? dim : scan_.least, high, is_projection_ ? 0 : 0.2), high};
      if (window_[0] >= high) window_[0] = high - std::max(std::abs(high), 1.0);
    }
    points_ = ramp(window_[0], window_[1]);
  }

  /// Turns the volume so that the picture has the other two axes as its columns and rows.
  void face_axis(std::size_t axis) {
    const std::size_t across = axis == 0 ? 1 : 0;
    const std::size_t down = axis == 2 ? 1 : 2;
    scan_.axes.assign(9, 0);
    scan_.axes[3 * across] = scan_.axes[3 * axis + 1] = 1;
    scan_.axes[3 * down + 2] = -1;
    shots_.size.emplace(scan_.voxels.shape()[2 - across], scan_.voxels.shape()[2 - down]);
    shots_.azimuth = shots_.elevation = shots_.field = 0;
    samples_ = 1;
  }

  double pixel() const {
    return axis_ ? 1
                 : scan_.diameter() / shots_.zoom.value_or(1) /
                       std::min(shots_.width(), shots_.height());
  }

  Value view_of(std::size_t frame) const {
    return harness::record_of(
        {{"axes", harness::array_of(scan_.axes, {3, 3})},
         {"azimuth", Value::of(shots_.azimuth.value_or(30) + shots_.turn(frame))},
         {"elevation", Value::of(shots_.elevation.value_or(20))},
         {"field", Value::of(shots_.field.value_or(30))},
         {"pixel", Value::of(pixel())},
         {"height", Value::of(shots_.height())},
         {"width", Value::of(shots_.width())},
         {"samples", Value::of(static_cast<std::int32_t>(samples_.value_or(2)))}});
  }

  Value prepare(const Caster& caster, const Device& device) const {
    Arguments arguments{
        {"voxels", Value::borrow(scan_.voxels.type(), const_cast<void*>(scan_.voxels.bytes()))}};
    if (is_projection_) return caster.prepare_projection.call(arguments, device);
    const double least_spacing = std::min({scan_.spacing(0), scan_.spacing(1), scan_.spacing(2)});
    arguments["axes"] = harness::array_of(scan_.axes, {3, 3});
    arguments["points"] = value_of(points_);
    arguments["opacity_length"] = Value::of(opacity_length_.value_or(least_spacing));
    return caster.prepare_compositing.call(arguments, device);
  }

  Value cast(Caster& caster, const Device& device, std::size_t frame,
             const CallOptions& options) const {
    if (!caster.scan) caster.scan = prepare(caster, device);
    Arguments arguments{
        {"scan", *caster.scan}, {"view", view_of(frame)}, {"skips", Value::of(!samples_all_)}};
    if (!is_projection_) arguments["shades"] = Value::of(!is_unlit_);
    Value numbers =
        (is_projection_ ? caster.project : caster.composite).call(arguments, device, options);
    if (shots_.wants_numbers()) return numbers;
    if (is_projection_) {
      arguments = {{"projection", numbers},
                   {"low", Value::of(static_cast<float>(window_[0]))},
                   {"high", Value::of(static_cast<float>(window_[1]))}};
      return caster.window.call(arguments, device);
    }
    arguments = {
        {"light", numbers},
        {"background", Value::array(std::vector<float>(background_.begin(), background_.end()))}};
    return caster.flatten.call(arguments, device);
  }

  std::string describe(nlohmann::ordered_json& report) const {
    const Shape& shape = scan_.voxels.shape();
    report["sizes"] = {shape[2], shape[1], shape[0]};
    report["range"] = {scan_.least, scan_.greatest};
    report["pixel"] = pixel();
    if (!window_.empty()) report["window"] = window_;
    return fmt::format(
        "{} x {} x {} voxels from {:g} to {:g}{}", shape[2], shape[1], shape[0], scan_.least,
        scan_.greatest,
        window_.empty() ? "" : fmt::format(", with --window {:g},{:g}", window_[0], window_[1]));
  }

  std::string input_;
  std::string transfer_;
  std::vector<double> window_;
  std::vector<double> spacing_;
  std::vector<double> background_;
  std::optional<double> opacity_length_;
  std::optional<std::uint64_t> samples_;
  std::optional<std::size_t> axis_;
  bool is_projection_ = false;
  bool is_unlit_ = false;
  bool samples_all_ = false;
  Scan scan_;
  Points points_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Volume>(); }

}  // namespace treadle::volume
