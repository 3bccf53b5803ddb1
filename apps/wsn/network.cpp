#include "wsn/network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "wsn/files.hpp"

namespace treadle::wsn {
namespace {

using harness::Field;
using harness::positive;

std::vector<Node> lay_out(const Field& field, std::uint32_t seed) {
  std::vector<Node> nodes;
  const auto add = [&](double x, double y) {
    nodes.push_back({.id = static_cast<std::int32_t>(nodes.size()), .position = {x, y, 0}});
  };
  if (field["rows"].is_given()) {
    const std::int64_t rows = field["rows"].whole(1, most_nodes);
    const std::int64_t columns = field["columns"].whole(1, most_nodes / rows);
    const double spacing = field["spacing"].number(positive);
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t column = 0; column < columns; ++column)
        add(spacing * static_cast<double>(column), spacing * static_cast<double>(row));
    }
    return nodes;
  }
  const std::vector<double> size = field["size"].numbers(2, positive);
  std::mt19937 generator(seed);
  const auto along = [&](int axis) { return size[axis] * std::ldexp(generator(), -32); };
  for (std::int64_t left = field["count"].whole(1, most_nodes); left > 0; --left) {
    const double x = along(0);
    add(x, along(1));
  }
  return nodes;
}

/// The scenario's noise, if it has any, replaces that of a gain file.
void read_noise(const Field& field, Network& network) {
  if (!field.is_given()) {
    const auto bare = std::ranges::find_if(
        network.nodes, [](auto& node) { return std::isnan(node.noise.floor_dbm); });
    if (bare == network.nodes.end()) return;
    field.fail(fmt::format("this is needed, since no file has the noise of node {}", bare->id));
  }
  Noise noise;
  if (field["trace"].is_given()) {
    network.trace_dbm = read_trace(network.files.emplace_back(field["trace"].file()));
    std::vector<float> sorted = network.trace_dbm;
    const auto middle = sorted.begin() + std::ssize(sorted) / 2;
    std::ranges::nth_element(sorted, middle);
    noise.floor_dbm = *middle;
  } else {
    noise = {field["floor_dbm"].number(dbm_range), field["deviation_db"].number_or(0, {0, 30})};
  }
  for (Node& node : network.nodes) node.noise = noise;
}

PathLoss read_path_loss(const Field& field, const Network& network) {
  PathLoss loss{field["loss_db"].number({0, 200}), field["distance"].number_or(1, {1e-6, 1e6}),
                field["exponent"].number({1, 10}), field["shadowing_db"].number_or(0, {0, 30})};
  // There, a link that is three deviations strong is still 10 dB under the noise.
  const double spare_db = network.power_dbm - loss.loss_db + 3 * loss.shadowing_db + 10 -
                          network.nodes[0].noise.floor_dbm;
  const double usual = loss.distance * std::pow(10, std::max(spare_db, 0.0) / 10 / loss.exponent);
  loss.range = field["range"].number_or(usual, {.low = 1e-6});
  for (const Node& node : network.nodes) {
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(node.position[axis] - network.nodes[0].position[axis]) <= 1e6 * loss.distance)
        continue;
      field.fail(fmt::format("nodes {} and {} are more than a million times `distance` apart",
                             network.nodes[0].id, node.id));
    }
  }
  return loss;
}

}  // namespace

Network read_network(const harness::Scenario& scenario) {
  Network network;
  network.power_dbm = scenario["power_dbm"].number_or(0, dbm_range);
  network.duty = scenario["duty"].number(harness::fraction);
  network.slots = scenario["slots"].whole(1, 1'000'000'000);
  network.seed = scenario["seed"].whole_or(1, 0, UINT32_MAX);
  Reception& reception = network.reception;
  reception.is_tossim = scenario["reception"].choice_or(0, {"802.15.4", "tossim"}) == 1;
  if (reception.is_tossim && scenario["packet_bytes"].is_given())
    scenario["packet_bytes"].fail("TOSSIM's curve is for one length of packet; leave this out");
  reception.packet_bytes = scenario["packet_bytes"].whole_or(reception.packet_bytes, 11, 133);

  const Field nodes = scenario["nodes"];
  if (nodes.is_given() == scenario["gains"].is_given())
    scenario.root().fail("give either `nodes` with `path_loss`, or `gains`");
  if (!nodes.is_given()) {
    read_gains(network.files.emplace_back(scenario["gains"].file()), network);
  } else if (nodes.is_text()) {
    network.nodes = read_positions(network.files.emplace_back(nodes.file()));
  } else {
    network.nodes = lay_out(nodes, network.seed);
  }
  read_noise(scenario["noise"], network);
  if (nodes.is_given()) network.path_loss = read_path_loss(scenario["path_loss"], network);
  scenario.refuse_unknown();
  return network;
}

}  // namespace treadle::wsn
