#include "gpr/report.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "formats/json.hpp"
#include "harness/output.hpp"
#include "harness/plot.hpp"

namespace treadle::gpr {

std::string summary_of(const Layout& layout, const Settings& settings) {
  std::string text = fmt::format(
      "{} cells in {:.3g} MB ({:.1f} bytes a cell), {} steps of {:.4g} ps, {} trace{}\n"
      "the shortest wave, of {:.3g} m, has {:.1f} cells",
      fmt::join(layout.cells, " x "), layout.bytes() / 1e6,
      1.0 * layout.bytes() / layout.cell_count(), layout.steps, layout.time_step * 1e12,
      settings.traces, settings.traces == 1 ? "" : "s", layout.shortest_wavelength,
      layout.cells_per_wavelength());
  if (settings.is_yee) return text;
  if (layout.cells_per_wavelength() < 3) text += ": warning: that is too few for accuracy";
  if (layout.cells_per_wavelength() > 10)
    text += fmt::format(
        "; --cell {:.2g} would give it 5, if the objects and the antennas' spacing allow",
        layout.shortest_wavelength / 5);
  return text;
}

std::string csv_of(const Model& model, const Layout& layout, const Value& samples) {
  const std::int64_t traces = samples.shape()[2];
  std::string text = "time";
  for (const Channel& channel : model.channels) {
    for (std::int64_t trace = 0; trace < traces; ++trace)
      text += ',' + harness::csv_cell(traces == 1 ? channel.name
                                                  : fmt::format("{} {}", channel.name, trace + 1));
  }
  const std::span all = samples.elements<float>();
  for (std::int64_t step = 0; step < layout.steps; ++step) {
    text += fmt::format("\n{:.9g}", step * layout.time_step);
    for (std::size_t channel = 0; channel < model.channels.size(); ++channel)
      text += fmt::format(
          ",{}", fmt::join(all.subspan((channel * layout.steps + step) * traces, traces), ","));
  }
  return text + '\n';
}

std::string json_of(const Model& model, const Layout& layout, const Value& samples,
                    const std::string& output, const std::string& device, double seconds) {
  using Json = nlohmann::ordered_json;
  Json report{{"device", device},
              {"seconds", seconds},
              {"cells", layout.cells},
              {"cell_size", layout.cell},
              {"bytes", layout.bytes()},
              {"cells_per_wavelength", layout.cells_per_wavelength()},
              {"time_step", layout.time_step},
              {"steps", layout.steps},
              {"traces", samples.shape()[2]}};
  for (const Channel& channel : model.channels) report["channels"].push_back(channel.name);
  if (output.empty()) {
    report["samples"] = Json::parse(formats::write_json(samples, samples.type()));
  } else {
    report["output"] = output;
  }
  return report.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string plot_of(const Model& model, const Layout& layout, const Value& samples,
                    std::size_t channel) {
  const std::int64_t traces = samples.shape()[2];
  const std::span own =
      samples.elements<float>().subspan(channel * layout.steps * traces, layout.steps * traces);
  const Channel& shown = model.channels[channel];
  const std::string title = model.title.empty() ? model.origin : model.title;
  const std::string unit = shown.antenna.component < 3 ? "V/m" : "A/m";
  const double nanoseconds = layout.time_step * 1e9;
  harness::Figure figure(1);
  if (traces == 1) {
    harness::Curve curve{shown.name};
    for (std::int64_t step = 0; step < layout.steps; ++step)
      curve.points.push_back({step * nanoseconds, own[step]});
    figure.add(harness::Chart{title, "time (ns)", unit, {curve}});
    return figure.png();
  }
  const float peak = std::abs(std::ranges::max(own, {}, [](float each) { return std::abs(each); }));
  figure.add(harness::Heatmap{
      .title = title,
      .note = "The colours saturate at a tenth of the peak, which is the direct wave's.",
      .across = {"trace", 0.5, traces + 0.5},
      .down = {"time (ns)", 0, layout.steps * nanoseconds},
      .value_label = fmt::format("{} ({})", shown.name, unit),
      .columns = static_cast<std::size_t>(traces),
      .values = {own.begin(), own.end()},
      .signed_limit = peak / 10});
  return figure.png();
}

}  // namespace treadle::gpr
