// `treadle segment`: gathers the seeds, grows the region, and describes it.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "formats/format.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/progress.hpp"
#include "segment/scan.hpp"

namespace treadle::embedded {
std::string_view segment_file(std::string_view file_name);
}

namespace treadle::segment {
namespace {

using harness::OwnFunction;
using harness::UsageError;
using Json = nlohmann::ordered_json;

constexpr double largest = std::numeric_limits<float>::max();

/// The values that conduct, for each channel.
struct Bounds {
  std::vector<float> low;
  std::vector<float> high;

  bool hold(std::span<const float> values) const {
    for (std::size_t c = 0; c < values.size(); ++c) {
      if (!(values[c] >= low[c] && values[c] <= high[c])) return false;
    }
    return true;
  }
};

Value array_of(const std::vector<Voxel>& voxels) {
  Value array = Value::zeros(Scalar::i32, {std::ssize(voxels), 3});
  auto end = array.mutable_elements<std::int32_t>().begin();
  for (const Voxel& voxel : voxels) end = std::ranges::copy(voxel, end).out;
  return array;
}

/// The area or volume of one voxel, or NaN if the file does not say.
double voxel_size(const Scan& scan) {
  double size = scan.placement.spacing.empty() ? NAN : 1;
  for (const double spacing : scan.placement.spacing) size *= std::abs(spacing);
  const std::vector<std::vector<double>>& directions = scan.placement.directions;
  // Axes need not be at right angles, as in a CT scan with a tilted gantry.
  const auto cosine = [&](std::size_t a, std::size_t b) {
    if (b >= directions.size() || directions[a].empty() || directions[b].empty()) return 0.0;
    double product = 0;
    for (std::size_t k = 0; k < std::min(directions[a].size(), directions[b].size()); ++k)
      product += directions[a][k] * directions[b][k];
    return product / (scan.placement.spacing[a] * scan.placement.spacing[b]);
  };
  const std::array c{cosine(0, 1), cosine(0, 2), cosine(1, 2)};
  const double fullness = 1 + 2 * c[0] * c[1] * c[2] - c[0] * c[0] - c[1] * c[1] - c[2] * c[2];
  return size * std::sqrt(std::max(fullness, 0.0));
}

class Segment : public harness::Application {
 public:
  std::string summary() const override {
    return "Grows a region from seeds in an image or a volume, by diffusion";
  }

  void run() override {
    check_usage();
    const Scan scan = wants_demo() ? parse_scan(embedded::segment_file(input_), input_, false)
                                   : read_scan(input_, has_colour_);
    check_outputs(scan);
    std::vector<Voxel> points;
    points.reserve(places_.size());
    for (const std::vector<double>& place : places_) points.push_back(voxel_at(place, scan));
    std::vector<Voxel> seeds = marks_.empty() ? std::vector<Voxel>() : marked_voxels(marks_, scan);
    seeds.insert(seeds.begin(), points.begin(), points.end());
    const Bounds bounds = bounds_for(seeds, scan);
    const std::int64_t shown_slice = seeds[0][0];
    complete(seeds, points, bounds, scan);

    const Device device = open_device();
    const Value region = grow(scan, seeds, bounds, device);
    Arguments found{{"image", scan.samples}, {"region", region}};
    Arguments measured = found;
    measured["channels"] = Value::of(scan.channels());
    const Value measures = OwnFunction("segment", "measure").call(measured, device);
    harness::OutputFiles files;
    if (!overlay_.empty()) {
      found["z"] = Value::of(shown_slice);
      files.add(overlay_, OwnFunction("segment", "overlay").call(found, device));
    }
    if (!output_.empty()) add_mask(files, output_, region, scan);
    files.commit();
    report(measures, scan, seeds.size(), device);
  }

 private:
  void declare_own(harness::Options& options) override {
    options.text("IMAGE", "", "An image, or an array of 2 or 3 axes in .nrrd or .npy", input_);
    options.text("-o,--output", "MASK", "The region, as an image, .nrrd or .npy", output_);
    options.add({"--seed", "X,Y[,Z]", "Counted from 0, with x along a row; may be repeated",
                 harness::Option::Count::any, [this](const std::string& text) {
                   places_.push_back(harness::parse_numbers(text, -largest, largest));
                 }});
    options.number("--radius", "Makes each --seed a disc or a ball (default: 0)", radius_, 0, 100);
    options.text("--seeds", "MASK", "A file of the same size, not 0 at each seed", marks_);
    options.number("--edge", "The step in value that conducts 1/e; with 0, only equal values do",
                   edge_, 0, largest);
    options.number("--tolerance", "Only values within this of the seeds' conduct", tolerance_, 0,
                   largest);
    options.numbers("--range", "LOW,HIGH", "Only these values conduct", range_, -HUGE_VAL, HUGE_VAL,
                    2);
    options.number("--level",
                   "The strength that joins the region; 0.3 stops at narrow gaps "
                   "(default: 0.125)",
                   level_, 0.01, 0.8);
    options.flag("--colour", "The last axis of the array is channels", has_colour_);
    options.text("--overlay", "PICTURE", "The region on the slice of the first seed", overlay_);
  }

  void check_usage() {
    if (wants_demo() != input_.empty() || (!wants_demo() && places_.empty() && marks_.empty())) {
      throw UsageError(
          "give either an image and a seed, as in `treadle segment IN.png --seed 40,25 --edge 10 "
          "-o MASK.png`, or --demo");
    }
    if (wants_demo()) use_sample();
    if (!edge_ && !tolerance_ && range_.empty())
      throw UsageError("say where the region ends, with --edge, --tolerance or --range");
    if (!range_.empty() && range_[0] > range_[1])
      throw UsageError("--range: give the lower value first");
    if (radius_ && places_.empty()) throw UsageError("--radius needs --seed");
  }

  void use_sample() {
    input_ = "aorta.nrrd";
    if (places_.empty()) places_ = {{68, 70, 16}};
    if (output_.empty()) output_ = "segment-demo.nrrd";
    if (overlay_.empty()) overlay_ = "segment-demo.png";
    if (range_.empty()) range_ = {180, 700};
    edge_ = edge_.value_or(150);
    level_ = level_.value_or(0.3);
    radius_ = radius_.value_or(3);
  }

  void check_outputs(const Scan& scan) const {
    if (!output_.empty()) require_mask_format(output_, scan);
    if (!overlay_.empty() &&
        (!is_image(overlay_) || formats::find_format(overlay_)->extension == ".pgm"))
      throw UsageError(fmt::format("--overlay {}: give a colour image, such as .png", overlay_));
    harness::require_outputs({output_, overlay_}, {input_, scan.data_path, marks_});
  }

  Bounds bounds_for(const std::vector<Voxel>& seeds, const Scan& scan) const {
    Bounds bounds;
    for (std::int64_t c = 0; c < scan.channels(); ++c) {
      double low = range_.empty() ? -largest : range_[0];
      double high = range_.empty() ? largest : range_[1];
      if (tolerance_) {
        float least = HUGE_VALF;
        float most = -HUGE_VALF;
        for (const Voxel seed : seeds) {
          least = std::fmin(least, scan.values_at(seed)[c]);
          most = std::fmax(most, scan.values_at(seed)[c]);
        }
        low = std::max(low, least - *tolerance_);
        high = std::min(high, most + *tolerance_);
      }
      bounds.low.push_back(static_cast<float>(std::clamp(low, -largest, largest)));
      bounds.high.push_back(static_cast<float>(std::clamp(high, -largest, largest)));
    }
    return bounds;
  }

  /// Adds the balls around `points`, and leaves out repeats and what cannot conduct.
  void complete(std::vector<Voxel>& seeds, const std::vector<Voxel>& points, const Bounds& bounds,
                const Scan& scan) const {
    const auto is_outside = [&](Voxel seed) { return !bounds.hold(scan.values_at(seed)); };
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (is_outside(points[k])) {
        throw Error(fmt::format("--seed {}: the value there is {}, which is out of range",
                                fmt::join(places_[k], ","),
                                fmt::join(scan.values_at(points[k]), ",")));
      }
      std::ranges::copy(ball(points[k], radius_.value_or(0), scan), std::back_inserter(seeds));
    }
    std::ranges::sort(seeds);
    seeds.erase(std::unique(seeds.begin(), seeds.end()), seeds.end());
    const std::size_t dropped = std::erase_if(seeds, is_outside);
    if (seeds.empty()) throw Error(fmt::format("{}: every seed's value is out of range", marks_));
    if (dropped > 0)
      harness::note(fmt::format("seeds left out, as their values are out of range: {}", dropped));
  }

  Value grow(const Scan& scan, const std::vector<Voxel>& seeds, const Bounds& bounds,
             const Device& device) const {
    Arguments arguments{{"axes", Value::of(scan.axes)},
                        {"channels", Value::of(scan.channels())},
                        {"image", scan.samples},
                        {"seeds", array_of(seeds)},
                        {"low", Value::array(bounds.low)},
                        {"high", Value::array(bounds.high)},
                        {"edge", Value::of(static_cast<float>(edge_.value_or(HUGE_VAL)))}};
    if (level_) arguments["level"] = Value::of(static_cast<float>(*level_));
    harness::ProgressBar bar("tiles of the front");
    return OwnFunction("segment", "grow").call(arguments, device, {.progress = bar.callback()});
  }

  void report(const Value& measures, const Scan& scan, std::size_t seed_count,
              const Device& device) const {
    const auto count = measures["count"].as<std::int64_t>();
    const auto corner = [&](const char* name) {
      const std::span<const std::int64_t> voxel = measures[name].elements<std::int64_t>();
      return std::vector(voxel.rbegin(), voxel.rbegin() + scan.axes);
    };
    const std::span<const double> means = measures["means"].elements<double>();
    const double size = static_cast<double>(count) * voxel_size(scan);
    if (count == static_cast<std::int64_t>(seed_count)) {
      harness::note(
          "warning: nothing has grown from the seeds; try a larger --edge, --tolerance or "
          "--radius, or a lower --level");
    }
    if (wants_json()) {
      const Json all{{"device", device.name()},
                     {"seeds", seed_count},
                     {"count", count},
                     {"size", size},
                     {"first", corner("first")},
                     {"last", corner("last")},
                     {"means", std::vector(means.begin(), means.end())}};
      return harness::print(all.dump() + '\n');
    }
    std::string text = fmt::format("{}: {} of {} {}, from {} to {}, with a mean of {:.6g}", input_,
                                   count, scan.size_text(), scan.axes == 2 ? "pixels" : "voxels",
                                   fmt::join(corner("first"), ","), fmt::join(corner("last"), ","),
                                   fmt::join(means, ","));
    if (!std::isnan(size))
      text += fmt::format(", and {} of {:.6g}", scan.axes == 2 ? "an area" : "a volume", size);
    for (const std::string& path : {output_, overlay_}) {
      if (!path.empty()) text += "\nwrote " + path;
    }
    harness::print(text + '\n');
  }

  std::string input_;
  std::string output_;
  std::string overlay_;
  std::string marks_;
  std::vector<std::vector<double>> places_;
  std::vector<double> range_;
  std::optional<double> radius_;
  std::optional<double> edge_;
  std::optional<double> tolerance_;
  std::optional<double> level_;
  bool has_colour_ = false;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Segment>(); }

}  // namespace treadle::segment
