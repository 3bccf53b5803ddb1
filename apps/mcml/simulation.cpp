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

}  // namespace

Value simulate(const Run& run, std::uint64_t seed, std::uint16_t run_index, const Device& device,
               const CallOptions& options) {
  Arguments arguments{
      {"layers", layers_value(run.layers)}, {"n_above", Value::of(run.n_above)},
      {"n_below", Value::of(run.n_below)},  {"grid", grid_value(run.grid)},
      {"photons", Value::of(run.photons)},  {"seed", Value::of(seed)},
      {"run", Value::of(run_index)},
  };
  static const harness::OwnFunction function(treadle_code_mcml, "mcml", "simulate");
  return function.call(arguments, device, options);
}

void prepare(const Device& device) {
  simulate({.photons = 1, .grid = {1, 1, 1, 1, 1}, .layers = {Layer{}}}, 0, 0, device);
}

}  // namespace treadle::mcml
