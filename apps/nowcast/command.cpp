// `treadle nowcast`: checks the options and the outputs, forecasts, and scores.
#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "formats/format.hpp"
#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/output_files.hpp"
#include "nowcast/forecast.hpp"

namespace treadle::nowcast {
namespace {

namespace fs = std::filesystem;
using harness::Option;
using harness::UsageError;
using Json = nlohmann::ordered_json;

std::string index_text(const Json& csi) {
  return std::isnan(csi.get<double>()) ? "undefined" : fmt::format("{:.3f}", csi.get<double>());
}

std::string summary_of(const Json& report) {
  std::string text = fmt::format("{} frames of {} x {}", report["frames"].get<int>(),
                                 report["width"].get<int>(), report["height"].get<int>());
  if (report.contains("cells")) {
    text += fmt::format(": {} cells in the latest, {} tracks in all", report["cells"].get<int>(),
                        report["tracks"].get<int>());
  }
  text += '\n';
  for (const Json& score : report["scores"]) {
    text += fmt::format("+{:g} min: CSI {} at {:g} dBZ (persistence: {})\n",
                        score["lead"].get<double>(), index_text(score["csi"]),
                        score["dbz"].get<double>(), index_text(score["persistence_csi"]));
  }
  for (const Json& path : report["outputs"]) text += "wrote " + path.get<std::string>() + '\n';
  return text;
}

class Nowcast : public harness::Application {
 public:
  std::string summary() const override {
    return "Storm cells, their tracks and short forecasts from radar frames";
  }

  void run() override {
    check_usage();
    const Schedule schedule = wants_demo() ? plan({"-10", "-5", "0"}, {"15", "30"}, {15, 30}, 5)
                                           : plan(inputs_, observed_, leads_, interval_);
    const std::vector<std::string> outputs = checked_outputs(schedule.leads);
    const Device device = open_device();

    Shape shape;
    const Forecaster::Reader read = [&](const Moment& moment) {
      Value frame =
          wants_demo() ? sample_frame(moment.minute, device) : read_frame(moment.path, coding_);
      if (shape.empty()) shape = frame.shape();
      if (frame.shape() != shape) {
        throw Error(fmt::format("{}: it is {} x {}, but {} is {} x {}", moment.path,
                                frame.shape()[1], frame.shape()[0], schedule.inputs[0].path,
                                shape[1], shape[0]));
      }
      return frame;
    };
    const Settings settings{history_.value_or(3), !folder_.empty(),
                            static_cast<float>(cell_dbz_.value_or(35)),
                            static_cast<std::int32_t>(least_area_.value_or(4))};
    const Forecaster forecaster(schedule, read, settings, device);

    Json scores = Json::array();
    for (const Moment& later : schedule.observed)
      scores.push_back(score_of(forecaster, later, read(later)));
    Json report{{"device", device.name()}, {"frames", schedule.inputs.size()}, {"width", shape[1]},
                {"height", shape[0]},      {"leads", schedule.leads},          {"scores", scores},
                {"outputs", outputs}};
    if (!folder_.empty()) {
      write_outputs(forecaster, schedule.leads);
      report["cells"] = std::ranges::count(forecaster.sightings(), 0.0, &Sighting::minute);
      report["tracks"] = forecaster.track_count();
    }
    harness::print(wants_json() ? report.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'
                                : summary_of(report));
  }

 private:
  void declare_own(harness::Options& options) override {
    constexpr double any = std::numeric_limits<double>::max();
    options.texts("FRAME", "", "Two or more grey images or arrays of reflectivity", inputs_);
    options.text("-o,--output", "FOLDER", "Where the results go; it is made if need be", folder_);
    options.numbers("--leads", "M,M...", "Minutes ahead to forecast (default: 15,30,45,60)", leads_,
                    0.01, 720);
    options.number("--interval", "Minutes between frames (default: from the times in their names)",
                   interval_, 0.01, 180);
    options.whole_number("--history", "The latest frames that give the flow (default: 3)", history_,
                         2, 12);
    options.number("--gain", "dBZ is gain * value + offset (default: 0.5 for bytes, 1 for floats)",
                   coding_.gain, 1e-9, 100);
    options.number("--offset", "(default: -32 for bytes, else 0)", coding_.offset, -1e6, 1e6);
    options.number("--no-data", "The value for no data, beside NaN (default: 255 for bytes)",
                   coding_.no_data, -any, any);
    options.number("--threshold", "The dBZ from which echo is a cell (default: 35)", cell_dbz_, -30,
                   100);
    options.whole_number("--min-size", "The fewest pixels of a cell (default: 4)", least_area_, 1,
                         INT32_MAX);
    options.texts("--verify", "FRAME", "A later frame to score against; may be repeated",
                  observed_);
    options.number("--verify-threshold", "The dBZ that counts as rain in scores (default: 20)",
                   rain_dbz_, -30, 100);
    options.add({"--format", "NAME",
                 "Of the forecasts: npy (default) or tif, or png or pgm in bytes",
                 Option::Count::optional, [this](const std::string& name) {
                   if (name != "npy" && name != "tif" && name != "png" && name != "pgm")
                     throw Error(formats::quote(name) + " is none of npy, tif, png and pgm");
                   formats::find_format('.' + name);
                   format_ = name;
                 }});
  }

  void check_usage() {
    if (wants_demo()) {
      if (!inputs_.empty() || !observed_.empty() || !leads_.empty() || interval_)
        throw UsageError("--demo has its own frames and times");
      if (folder_.empty()) folder_ = "nowcast-demo";
    } else if (inputs_.size() < 2) {
      throw UsageError(
          "give two or more frames, as in `treadle nowcast 2016*.pgm -o results`, or --demo");
    } else if (folder_.empty() && observed_.empty()) {
      throw UsageError("give -o FOLDER for the results, or --verify FRAME for a score");
    }
  }

  std::string path_of(const std::string& name) const { return fs::path(folder_) / name; }
  std::string forecast_path(double lead) const {
    return path_of(fmt::format("forecast_{:03g}.{}", lead, format_));
  }

  std::vector<std::string> checked_outputs(const std::vector<double>& leads) const {
    std::vector<std::string> outputs;
    if (!folder_.empty()) {
      harness::require_folder(folder_);
      outputs = {path_of("cells.csv"), path_of("motion.npy"), path_of("nowcast.png")};
      for (const double lead : leads) outputs.push_back(forecast_path(lead));
    }
    std::vector<std::string> inputs = inputs_;
    inputs.insert(inputs.end(), observed_.begin(), observed_.end());
    harness::require_outputs(fs::exists(folder_) ? outputs : std::vector<std::string>(), inputs);
    return outputs;
  }

  Json score_of(const Forecaster& forecaster, const Moment& later, const Value& observed) const {
    const double dbz = rain_dbz_.value_or(20);
    const Score score = forecaster.score(forecaster.forecast(later.minute), observed, dbz);
    return {{"observed", later.path},
            {"lead", later.minute},
            {"dbz", dbz},
            {"hits", score.hits},
            {"misses", score.misses},
            {"false_alarms", score.false_alarms},
            {"csi", score.csi()},
            {"persistence_csi", forecaster.score(forecaster.latest(), observed, dbz).csi()}};
  }

  void write_outputs(const Forecaster& forecaster, const std::vector<double>& leads) const {
    const std::string picture = forecaster.picture(leads.back());
    const Value motion = forecaster.motion();
    std::error_code cause;
    fs::create_directories(folder_, cause);
    if (cause) throw Error(fmt::format("cannot make {}: {}", folder_, cause.message()));
    harness::OutputFiles files;
    files.add(path_of("cells.csv"), table_of(forecaster.sightings()));
    files.add(path_of("motion.npy"), motion);
    files.add(path_of("nowcast.png"), picture);
    for (const double lead : leads)
      files.add(forecast_path(lead), stored_frame(forecast_path(lead), forecaster.forecast(lead)));
    files.commit();
  }

  std::vector<std::string> inputs_;
  std::vector<std::string> observed_;
  std::string folder_;
  std::string format_ = "npy";
  std::vector<double> leads_;
  std::optional<double> interval_;
  std::optional<double> cell_dbz_;
  std::optional<double> rain_dbz_;
  std::optional<std::uint64_t> history_;
  std::optional<std::uint64_t> least_area_;
  Coding coding_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Nowcast>(); }

}  // namespace treadle::nowcast
