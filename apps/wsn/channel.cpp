#include "wsn/channel.hpp"

#include <fmt/core.h>

#include <cmath>
#include <ctime>
#include <numeric>

#include "harness/columns.hpp"
#include "harness/own_function.hpp"
#include "wsn/files.hpp"

namespace treadle::wsn {
namespace {

using harness::column;

double linear(double decibels) { return std::pow(10, decibels / 10); }

Value single(double number) { return Value::of(static_cast<float>(number)); }

/// Measured from the first node, so that map coordinates keep their precision.
Arguments field_of(const Network& network, const PathLoss& loss) {
  const auto position = [&](const Node& node) {
    std::array<double, 3> offset{};
    std::ranges::transform(node.position, network.nodes[0].position, offset.begin(), std::minus());
    return offset;
  };
  return {{"positions", column<float, 3>(network.nodes, position)},
          {"channel",
           Value::record({"power_dbm", "loss_db", "distance", "exponent", "shadowing_db", "range"},
                         {single(network.power_dbm), single(loss.loss_db), single(loss.distance),
                          single(loss.exponent), single(loss.shadowing_db), single(loss.range)})}};
}

Arguments table_of(const Network& network) {
  std::vector<std::int32_t> starts(network.nodes.size() + 1);
  for (const Link& link : network.links) ++starts[link.receiver + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const auto power = [&](const Link& link) { return linear(network.power_dbm + link.gain_db); };
  return {{"starts", Value::array(starts)},
          {"senders", column<std::int32_t>(network.links, &Link::sender)},
          {"powers", column<float>(network.links, power)}};
}

/// At the ratios that `chance_at` in wsn_radio.tdl expects.
Value curve_of(const Reception& reception, const Device& device) {
  std::vector<double> ratios_db;
  for (int i = 0; i <= 1280; ++i)
    ratios_db.push_back(10 * std::log10(std::ldexp(1 + i % 128 / 128.0, i / 128 - 4)));
  const Value rates = error_rates(ratios_db, reception, device);
  return column<float>(rates["arrival"].elements<double>(), std::identity());
}

}  // namespace

Value error_rates(const std::vector<double>& ratios_db, const Reception& reception,
                  const Device& device) {
  static const harness::OwnFunction function("wsn", "error_rates");
  Arguments arguments{{"ratios", column<double>(ratios_db, linear)},
                      {"is_tossim", Value::of(reception.is_tossim)},
                      {"bits", Value::of(8 * reception.packet_bytes)}};
  return function.call(arguments, device);
}

Outcome simulate(const Network& network, const Device& device,
                 const std::function<void(std::int64_t)>& report) {
  const std::vector<Node>& nodes = network.nodes;
  Arguments arguments =
      network.path_loss ? field_of(network, *network.path_loss) : table_of(network);
  arguments["nodes"] = Value::record(
      {"id", "noise", "noise_deviation_db"},
      {column<std::int32_t>(nodes, &Node::id),
       column<float>(nodes, [](const Node& node) { return linear(node.noise.floor_dbm); }),
       column<float>(nodes, [](const Node& node) { return node.noise.deviation_db; })});
  arguments["trace"] = column<float>(network.trace_dbm, linear);
  arguments["curve"] = curve_of(network.reception, device);
  const Value zeros = Value::zeros(Scalar::i64, {std::ssize(nodes)});
  arguments["tallies"] =
      Value::record({"sent", "delivered", "audible", "received"}, {zeros, zeros, zeros, zeros});

  const harness::OwnFunction function("wsn",
                                      network.path_loss ? "simulate_field" : "simulate_table");
  const auto run_slots = [&](std::int64_t first, std::int64_t end) {
    const auto threshold =
        static_cast<std::uint32_t>(std::min<double>(std::ldexp(network.duty, 32), UINT32_MAX));
    arguments["traffic"] = Value::record(
        {"seed", "threshold", "first", "end"},
        {Value::of(network.seed), Value::of(threshold), Value::of(first), Value::of(end)});
    function.call(arguments, device);
  };
  run_slots(0, 0);  // compiles

  // Each call sorts the nodes again, so the calls grow until they are long enough to hide that.
  const harness::Stopwatch stopwatch;
  const std::clock_t start = std::clock();
  for (std::int64_t first = 0, stride = 256; first < network.slots;) {
    const harness::Stopwatch lap;
    const std::int64_t end = std::min(first + stride, network.slots);
    run_slots(first, end);
    report(end - first);
    first = end;
    if (lap.seconds() < 0.1) stride *= 4;
  }
  return {arguments["tallies"], stopwatch.seconds(),
          static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC};
}

std::vector<Link> links_of(const Network& network, const Device& device) {
  if (!network.path_loss) return network.links;
  static const harness::OwnFunction function("wsn", "list_links");
  Arguments arguments = field_of(network, *network.path_loss);
  arguments["ids"] = column<std::int32_t>(network.nodes, &Node::id);
  arguments["seed"] = Value::of(network.seed);
  arguments["room"] = Value::of<std::int64_t>(0);
  arguments["room"] = function.call(arguments, device)["count"];
  const auto count = arguments["room"].as<std::int64_t>();
  if (count > most_links) {
    throw Error(fmt::format("{} links are in range, and {} can be listed: lower `path_loss.range`",
                            count, most_links));
  }
  const Value found = function.call(arguments, device)["links"];
  const auto senders = found["sender"].elements<std::int32_t>();
  const auto receivers = found["receiver"].elements<std::int32_t>();
  const auto gains = found["gain_db"].elements<float>();
  std::vector<Link> links(count);
  for (std::size_t i = 0; i < links.size(); ++i) links[i] = {senders[i], receivers[i], gains[i]};
  sort_links(links);
  return links;
}

}  // namespace treadle::wsn
