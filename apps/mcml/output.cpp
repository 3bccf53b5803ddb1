#include "mcml/output.hpp"

#include <fmt/core.h>

#include <iterator>
#include <span>

namespace treadle::mcml {
namespace {

using Numbers = std::span<const double>;

std::string heading(const Run& run, double seconds, std::string_view origin) {
  return fmt::format(
      "{}1 \t# Version number of the file format.\n\n"
      "####\n"
      "# Data categories include: \n"
      "# InParm, RAT, \n"
      "# A_l, A_z, Rd_r, Rd_a, Tt_r, Tt_a, \n"
      "# A_rz, Rd_ra, Tt_ra \n"
      "####\n\n"
      "# User time: {:8.0f} sec = {:8.2f} hr.   Simulation time of this run. {}\n\n",
      run.marked_binary ? 'B' : 'A', seconds, seconds / 3600, origin);
}

std::string parameters(const Run& run) {
  const Grid& grid = run.grid;
  std::string text = fmt::format(
      "InParm \t\t\t# Input parameters. cm is used.\n"
      "{} \tA\t\t# output file name, ASCII.\n"
      "{} \t\t\t# No. of photons\n"
      "{:G}\t{:G}\t\t# dz, dr [cm]\n"
      "{}\t{}\t{}\t# No. of dz, dr, da.\n\n"
      "{}\t\t\t\t\t# Number of layers\n"
      "#n\tmua\tmus\tg\td\t# One line for each layer\n"
      "{:G}\t\t\t\t\t# n for medium above\n",
      run.output, run.photons, grid.dz, grid.dr, grid.nz, grid.nr, grid.na, run.layers.size(),
      run.n_above);
  int number = 0;
  for (const Layer& layer : run.layers) {
    text += fmt::format("{:G}\t{:G}\t{:G}\t{:G}\t{:G}\t# layer {}\n", layer.n, layer.mua, layer.mus,
                        layer.g, layer.thickness, ++number);
  }
  return text + fmt::format("{:G}\t\t\t\t\t# n for medium below\n\n", run.n_below);
}

std::string totals(const Value& result) {
  return fmt::format(
      "RAT #Reflectance, absorption, transmission. \n"
      "{:<14.6G} \t#Specular reflectance [-]\n"
      "{:<14.6G} \t#Diffuse reflectance [-]\n"
      "{:<14.6G} \t#Absorbed fraction [-]\n"
      "{:<14.6G} \t#Transmittance [-]\n\n",
      result["specular"].as<double>(), result["diffuse"]["value"].as<double>(),
      result["absorbed"]["value"].as<double>(), result["transmitted"]["value"].as<double>());
}

void add_column(std::string& text, std::string_view label, Numbers numbers) {
  fmt::format_to(std::back_inserter(text), "{}\n", label);
  for (const double number : numbers)
    fmt::format_to(std::back_inserter(text), "{:12.4E}\n", number);
  text += '\n';
}

/// Five numbers a line, whatever the length of a row.
void add_table(std::string& text, std::string_view key, std::string_view meaning,
               std::string_view columns, Numbers numbers) {
  const std::string_view symbol = key.substr(0, key.find('_'));
  text += fmt::format("# {}{}\n", symbol, meaning);
  for (const std::string_view row : {"0", "1", "nr-1"}) {
    if (row == "nr-1") text += "# ...\n";
    text += fmt::format("# {0}[{1}][0], [{1}][1],..[{1}][{2}-1]\n", symbol, row, columns);
  }
  text += fmt::format("{}\n", key);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    fmt::format_to(std::back_inserter(text), "{:12.4E} ", numbers[i]);
    if (i % 5 == 4) text += '\n';
  }
  text += '\n';
}

}  // namespace

std::string format_output(const Run& run, const Value& result, double seconds,
                          std::string_view origin) {
  const auto whole = [&](std::string_view name) { return result[name].elements<double>(); };
  const auto upward = [&](std::string_view name) {
    return whole(name).first(whole(name).size() / 2);
  };
  const auto downward = [&](std::string_view name) {
    return whole(name).last(whole(name).size() / 2);
  };

  std::string text = heading(run, seconds, origin) + parameters(run) + totals(result);
  text += "A_l #Absorption as a function of layer. [-]\n";
  for (const double share : whole("absorbed_by_layer")) text += fmt::format("{:12.4G}\n", share);
  text += '\n';
  add_column(text, "A_z #A[0], [1],..A[nz-1]. [1/cm]", whole("absorbed_z"));
  add_column(text, "Rd_r #Rd[0], [1],..Rd[nr-1]. [1/cm2]", upward("escaping_r"));
  add_column(text, "Rd_a #Rd[0], [1],..Rd[na-1]. [sr-1]", upward("escaping_a"));
  add_column(text, "Tt_r #Tt[0], [1],..Tt[nr-1]. [1/cm2]", downward("escaping_r"));
  add_column(text, "Tt_a #Tt[0], [1],..Tt[na-1]. [sr-1]", downward("escaping_a"));
  add_table(text, "A_rz", "[r][z]. [1/cm3]", "nz", whole("absorbed_rz"));
  add_table(text, "Rd_ra", "[r][angle]. [1/(cm2sr)].", "na", upward("escaping_ra"));
  add_table(text, "Tt_ra", "[r][angle]. [1/(cm2sr)].", "na", downward("escaping_ra"));
  return text;
}

}  // namespace treadle::mcml
