#include "mcml/simulation.hpp"

#include "harness/application.hpp"

extern "C" const TreadleCode* const treadle_code_mcml[];

namespace treadle::mcml {
namespace {

Value layers_value(const std::vector<Layer>& layers) {
  std::vector<Value> columns;
  for (const auto field : {&Layer::n, &Layer::mua, &Layer::mus, &Layer::g, &Layer::thickness}) {
    std::vector<double> column;
    for (const Layer& layer : layers) column.push_back(layer.*field);
    columns.push_back(Value::array(column));
  }
  return Value::record({"n", "mua", "mus", "g", "thickness"}, std::move(columns));
}

Value grid_value(const Grid& grid) {
  return Value::record({"dz", "dr", "nz", "nr", "na"},
                       {Value::of(grid.dz), Value::of(grid.dr), Value::of(grid.nz),
                        Value::of(grid.nr), Value::of(grid.na)});
}

Arguments with_sample(const Run& run, Arguments arguments) {
  arguments.insert({{"layers", layers_value(run.layers)},
                    {"n_above", Value::of(run.n_above)},
                    {"n_below", Value::of(run.n_below)},
                    {"grid", grid_value(run.grid)}});
  return arguments;
}

}  // namespace

Value simulate(const Run& run, std::uint64_t seed, std::uint16_t run_index, const Device& device,
               const CallOptions& options) {
  Arguments arguments = with_sample(run, {{"photons", Value::of(run.photons)},
                                          {"seed", Value::of(seed)},
                                          {"run", Value::of(run_index)}});
  static const harness::OwnFunction function(treadle_code_mcml, "mcml", "simulate");
  return function.call(arguments, device, options);
}

Tallies::Tallies(const Run& run)
    : arrays{{"absorbed",
              Value::zeros(Scalar::u64, {run.grid.nr, run.grid.nz + std::ssize(run.layers) - 1})},
             {"escaped", Value::zeros(Scalar::u64, {2, run.grid.nr, run.grid.na})},
             {"squares", Value::zeros(Scalar::u64, {2, 2})}} {}

void trace(const Run& run, std::uint64_t seed, std::uint16_t run_index, std::int64_t count,
           Tallies& tallies, const Device& device, const CallOptions& options) {
  Arguments arguments = with_sample(run, {{"begin", Value::of(tallies.photons)},
                                          {"end", Value::of(tallies.photons + count)},
                                          {"seed", Value::of(seed)},
                                          {"run", Value::of(run_index)}});
  for (auto& [name, array] : tallies.arrays) arguments[name] = std::move(array);
  static const harness::OwnFunction function(treadle_code_mcml, "mcml", "trace");
  function.call(arguments, device, options);
  for (auto& [name, array] : tallies.arrays) array = std::move(arguments[name]);
  tallies.photons += count;
}

Value summarise(const Run& run, const Tallies& tallies, const Device& device) {
  Arguments arguments = with_sample(run, tallies.arrays);
  arguments["photons"] = Value::of(tallies.photons);
  static const harness::OwnFunction function(treadle_code_mcml, "mcml", "summarise");
  return function.call(arguments, device);
}

void share_tuning_with_trace() {
  const std::string path = driver::Home::of_library("mcml").tuning_path;
  const driver::Tuning tuning = driver::Tuning::read(path);
  for (driver::Tuned result : tuning.results()) {
    if (result.function != "simulate") continue;
    result.function = "trace";
    result.sizes.erase("photons");
    std::erase_if(result.choices,
                  [](const auto& choice) { return !choice.first.starts_with("mcml.trace+"); });
    driver::Tuning::save(path, result);
  }
}

void prepare(const Device& device) {
  simulate({.photons = 1, .grid = {1, 1, 1, 1, 1}, .layers = {Layer{}}}, 0, 0, device);
}

}  // namespace treadle::mcml
