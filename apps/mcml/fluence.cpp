#include "mcml/fluence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace treadle::mcml {

harness::Heatmap fluence_map(const Run& run, const Value& result) {
  const Grid& grid = run.grid;
  harness::Heatmap map;
  map.title = fmt::format("{}, {} photons", run.output, run.photons);
  map.value_label = "fluence (1/cm\u00B2)";
  double depth = 0;
  for (const Layer& layer : run.layers) map.rules.push_back(depth += layer.thickness);
  map.rules.pop_back();

  const std::size_t true_rings = grid.nr - 1;
  const std::size_t true_slices = grid.nz - (depth / grid.dz > grid.nz + 1e-9 ? 1 : 0);
  const auto fluence = result["fluence"].elements<double>();
  const auto at = [&](std::size_t ring, std::size_t slice) {
    return fluence[ring * grid.nz + slice];
  };
  double peak = 0;
  for (std::size_t ring = 0; ring < true_rings; ++ring) {
    for (std::size_t slice = 0; slice < true_slices; ++slice)
      peak = std::max(peak, at(ring, slice));
  }
  const double faintest = peak * std::pow(10, -map.decades);
  std::size_t rings = 0;
  std::size_t slices = 0;
  for (std::size_t ring = 0; ring < true_rings; ++ring) {
    for (std::size_t slice = 0; slice < true_slices; ++slice) {
      if (at(ring, slice) <= faintest) continue;
      rings = ring + 1;
      slices = std::max(slices, slice + 1);
    }
  }

  map.columns = rings;
  for (std::size_t slice = 0; slice < slices; ++slice) {
    for (std::size_t ring = 0; ring < rings; ++ring) map.values.push_back(at(ring, slice));
  }
  map.across = {"radius r (cm)", 0, grid.dr * static_cast<double>(rings > 0 ? rings : grid.nr)};
  map.down = {"depth z (cm)", 0, grid.dz * static_cast<double>(slices > 0 ? slices : grid.nz)};
  if (true_rings == 0 || true_slices == 0) {
    map.note = "Nothing to show: the only ring or slice also holds all that lies beyond the grid.";
  } else {
    map.note = map.rules.empty() ? "" : "Dashed: between layers. ";
    map.note += "Grey: nothing was absorbed there, so the fluence is unknown.";
  }
  return map;
}

}  // namespace treadle::mcml
