#include "mcml/report.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace treadle::mcml {
namespace {

using Json = nlohmann::ordered_json;

Estimate estimate_of(const Value& value) {
  return {value["value"].as<double>(), value["error"].as<double>()};
}

/// Six decimals suit most fractions of the light; what they would blur gets an exponent.
std::string fraction(double value, double least_plain) {
  return value == 0 || value >= least_plain ? fmt::format("{:.6f}", value)
                                            : fmt::format("{:.2e}", value);
}

std::string row(std::string_view label, double value, const std::string& rest = "") {
  return fmt::format("  {:<22}{}{}\n", label, fraction(value, 1e-4), rest);
}

std::string row(std::string_view label, const Estimate& estimate) {
  return row(label, estimate.value, " +/- " + fraction(estimate.error, 1e-5));
}

Json json_of(const Estimate& estimate) {
  return {{"value", estimate.value}, {"error", estimate.error}};
}

double photons_per_second(const Totals& totals) {
  return static_cast<double>(totals.photons) / totals.seconds;
}

}  // namespace

Totals::Totals(const Run& run, const Value& result, double seconds)
    : output(run.output),
      photons(run.photons),
      seconds(seconds),
      specular(result["specular"].as<double>()),
      diffuse(estimate_of(result["diffuse"])),
      absorbed(estimate_of(result["absorbed"])),
      transmitted(estimate_of(result["transmitted"])) {
  const auto shares = result["absorbed_by_layer"].elements<double>();
  absorbed_by_layer.assign(shares.begin(), shares.end());
}

std::string text_report(const Totals& totals, std::uint64_t seed) {
  constexpr std::size_t most_layers_shown = 12;
  std::string text = fmt::format("{}: {} photon{} in {:.2f} s ({:.4g} million a second), seed {}\n",
                                 totals.output, totals.photons, totals.photons == 1 ? "" : "s",
                                 totals.seconds, photons_per_second(totals) / 1e6, seed);
  text += row("specular reflectance", totals.specular);
  text += row("diffuse reflectance", totals.diffuse);
  text += row("absorbed", totals.absorbed);
  const std::size_t layers = totals.absorbed_by_layer.size();
  for (std::size_t i = 0; layers > 1 && layers <= most_layers_shown && i < layers; ++i) {
    text += row(fmt::format("  in layer {}", i + 1), totals.absorbed_by_layer[i]);
  }
  return text + row("transmittance", totals.transmitted);
}

std::string json_report(const std::vector<Totals>& runs, std::uint64_t seed,
                        const std::string& device) {
  Json report{{"device", device}, {"seed", seed}, {"runs", Json::array()}};
  for (const Totals& totals : runs) {
    report["runs"].push_back({{"output", totals.output},
                              {"photons", totals.photons},
                              {"seconds", totals.seconds},
                              {"photons_per_second", photons_per_second(totals)},
                              {"specular", totals.specular},
                              {"diffuse", json_of(totals.diffuse)},
                              {"absorbed", json_of(totals.absorbed)},
                              {"transmitted", json_of(totals.transmitted)},
                              {"absorbed_by_layer", totals.absorbed_by_layer}});
  }
  // A file's name need not be UTF-8, and JSON must be.
  return report.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace treadle::mcml
