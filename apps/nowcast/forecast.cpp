#include "nowcast/forecast.hpp"

#include <fmt/core.h>

#include <deque>

#include "harness/own_function.hpp"
#include "harness/progress.hpp"

namespace treadle::nowcast {
namespace {

Value call(const std::string& name, Arguments& arguments, const Device& device) {
  static std::map<std::string, harness::OwnFunction> functions;
  return functions.try_emplace(name, "nowcast", name).first->second.call(arguments, device);
}

Value call(const std::string& name, Arguments&& arguments, const Device& device) {
  return call(name, arguments, device);
}

Value single(double number) { return Value::of(static_cast<float>(number)); }

Value stacked(const std::deque<Value>& frames) {
  const Shape& shape = frames[0].shape();
  Value stack = Value::zeros(Scalar::f32, {std::ssize(frames), shape[0], shape[1]});
  auto end = stack.mutable_elements<float>().begin();
  for (const Value& frame : frames) end = std::ranges::copy(frame.elements<float>(), end).out;
  return stack;
}

Value no_cells() {
  const Value whole = Value::zeros(Scalar::i32, {0});
  const Value real = Value::zeros(Scalar::f32, {0});
  const Value pair = Value::zeros(Scalar::f32, {0, 2});
  return Value::record({"track", "age", "place", "velocity", "area", "peak", "mean"},
                       {whole, real, pair, pair, whole, real, real});
}

}  // namespace

Forecaster::Forecaster(const Schedule& schedule, const Reader& read, const Settings& settings,
                       Device device)
    : device_(std::move(device)), cells_(no_cells()) {
  const std::vector<Moment>& inputs = schedule.inputs;
  harness::ProgressBar bar("frames", inputs.size() - 1);
  const auto advance = bar.callback();
  std::deque<Value> frames{read(inputs[0])};
  std::vector<float> gaps;
  for (std::size_t k = 1; k < inputs.size(); ++k) {
    frames.push_back(read(inputs[k]));
    gaps.push_back(static_cast<float>(inputs[k].minute - inputs[k - 1].minute));
    if (frames.size() > settings.history) {
      frames.pop_front();
      gaps.erase(gaps.begin());
    }
    flow_ = call("motion", {{"frames", stacked(frames)}, {"gaps", Value::array(gaps)}}, device_);
    if (settings.tracks_cells) {
      if (k == 1) track(frames[0], inputs[0].minute, 0, settings);
      track(frames.back(), inputs[k].minute, gaps.back(), settings);
    }
    if (advance) advance(1, std::ssize(inputs) - 1);
  }
  latest_ = frames.back();
  if (settings.tracks_cells) extend_tracks(schedule.leads);
}

void Forecaster::track(const Value& frame, double minute, double gap, const Settings& settings) {
  Arguments arguments{{"frame", frame},
                      {"flow", flow_},
                      {"earlier", cells_},
                      {"gap", single(gap)},
                      {"threshold", Value::of(settings.cell_dbz)},
                      {"least_area", Value::of(settings.least_area)},
                      {"tracks", track_count_}};
  cells_ = call("track", arguments, device_);
  track_count_ = arguments["tracks"];
  std::ranges::copy(sightings_of(cells_, minute), std::back_inserter(sightings_));
}

void Forecaster::extend_tracks(const std::vector<double>& leads) {
  const Value minutes = Value::array(std::vector<float>(leads.begin(), leads.end()));
  const Value ends =
      call("paths", {{"places", cells_["place"]}, {"flow", flow_}, {"leads", minutes}}, device_);
  auto place = ends.elements<float>().begin();
  for (const double lead : leads) {
    for (Sighting each : sightings_of(cells_, lead)) {
      each.age += lead;
      each.y = *place++;
      each.x = *place++;
      sightings_.push_back(each);
    }
  }
}

Value Forecaster::motion() const {
  const Shape& shape = latest_.shape();
  return call("dense_motion",
              {{"flow", flow_}, {"h", Value::of(shape[0])}, {"w", Value::of(shape[1])}}, device_);
}

Value Forecaster::forecast(double lead) const {
  return call("extrapolate", {{"frame", latest_}, {"flow", flow_}, {"lead", single(lead)}},
              device_);
}

Score Forecaster::score(const Value& forecast, const Value& observed, double dbz) const {
  const Value counts =
      call("score", {{"forecast", forecast}, {"observed", observed}, {"threshold", single(dbz)}},
           device_);
  return {counts["hits"].as<std::int64_t>(), counts["misses"].as<std::int64_t>(),
          counts["false_alarms"].as<std::int64_t>()};
}

std::string Forecaster::picture(double lead) const {
  const auto painted = [&](const Value& frame) {
    return call("paint", {{"frame", frame}}, device_);
  };
  const Value levels = Value::array<float>({5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55});
  return picture_of({Panel{"Latest frame, flow and tracks", painted(latest_)},
                     Panel{fmt::format("Forecast for +{:g} min", lead), painted(forecast(lead))}},
                    painted({Scalar::f32, {1, levels.shape()[0]}, levels.buffer()}), motion(),
                    sightings_);
}

Value sample_frame(double minute, const Device& device) {
  return call("showers", {{"size", Value::of<std::int64_t>(512)}, {"minute", single(minute)}},
              device);
}

}  // namespace treadle::nowcast
