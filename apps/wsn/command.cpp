// `treadle wsn`: runs the radio channel of a sensor network, and reports what each node received.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "formats/gzip.hpp"
#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/output_files.hpp"
#include "harness/plot.hpp"
#include "harness/progress.hpp"
#include "wsn/channel.hpp"
#include "wsn/files.hpp"

namespace treadle::embedded {
std::string_view wsn_file(std::string_view file_name);
}

namespace treadle::wsn {
namespace {

using harness::UsageError;
using Json = nlohmann::ordered_json;

std::string nodes_csv(const Network& network, const Value& tallies) {
  std::string text =
      fmt::format("id,{}{}\n", network.path_loss ? "x,y,z," : "", fmt::join(tallies.names(), ","));
  for (std::size_t i = 0; i < network.nodes.size(); ++i) {
    const auto out = std::back_inserter(text);
    fmt::format_to(out, "{}", network.nodes[i].id);
    if (network.path_loss) fmt::format_to(out, ",{}", fmt::join(network.nodes[i].position, ","));
    for (const Value& counts : tallies.fields())
      fmt::format_to(out, ",{}", counts.elements<std::int64_t>()[i]);
    text += '\n';
  }
  return text;
}

/// Each link by itself, against its receiver's noise floor.
std::string links_csv(const Network& network, const std::vector<Link>& links,
                      const Device& device) {
  std::vector<double> ratios_db;
  ratios_db.reserve(links.size());
  for (const Link& link : links)
    ratios_db.push_back(network.power_dbm + link.gain_db -
                        network.nodes[link.receiver].noise.floor_dbm);
  const Value rates = error_rates(ratios_db, network.reception, device);
  const auto arrival = rates["arrival"].elements<double>();
  std::string text = "sender,receiver,gain_db,snr_db,prr\n";
  for (std::size_t i = 0; i < links.size(); ++i) {
    fmt::format_to(std::back_inserter(text), "{},{},{},{:.6g},{:.6g}\n",
                   network.nodes[links[i].sender].id, network.nodes[links[i].receiver].id,
                   links[i].gain_db, ratios_db[i], arrival[i]);
  }
  return text;
}

std::string map_png(const Network& network, const Value& tallies) {
  const auto audible = tallies["audible"].elements<std::int64_t>();
  const auto received = tallies["received"].elements<std::int64_t>();
  harness::DiscMap map{
      fmt::format("{} nodes, sending in {:g}% of slots", network.nodes.size(), 100 * network.duty),
      "x",
      "y",
      {"% of audible packets lost to interference", 0, 1},
      {}};
  double span = 0;
  for (const int axis : {0, 1}) {
    const auto [low, high] =
        std::ranges::minmax(network.nodes, {}, [&](auto& node) { return node.position[axis]; });
    span = std::max(span, high.position[axis] - low.position[axis]);
  }
  const double radius = span * std::min(0.02, 0.35 / std::sqrt(network.nodes.size()));
  for (std::size_t i = 0; i < network.nodes.size(); ++i) {
    const double lost =
        100 - 100 * static_cast<double>(received[i]) / static_cast<double>(audible[i]);
    map.scale.high = std::fmax(map.scale.high, lost);
    map.discs.push_back(
        {{network.nodes[i].position[0], network.nodes[i].position[1]}, radius, lost});
  }
  harness::Figure figure(1);
  figure.add(map);
  return figure.png();
}

class Wsn : public harness::Application {
 public:
  std::string summary() const override {
    return "Run the radio channel of a wireless sensor network";
  }

  void run() override {
    if (int{wants_demo()} + int{!file_.empty()} + int{!ratios_db_.empty()} != 1) {
      throw UsageError(
          "give one of a scenario, as in `treadle wsn field.json`, --demo and --error-rates");
    }
    if (!ratios_db_.empty()) return print_error_rates();
    if (wants_demo() && plot_.empty()) plot_ = "wsn-demo.png";
    Network network =
        read_network(wants_demo() ? harness::Scenario(embedded::wsn_file("field.json"), "the demo")
                                  : harness::Scenario::read(file_));
    require_usage(network);
    if (all_pairs_ && network.path_loss) network.path_loss->range = HUGE_VAL;
    const Device device = open_device();
    std::string links;
    if (!links_.empty()) {
      links = formats::lower_case(formats::without_gz(links_)).ends_with(".csv")
                  ? links_csv(network, links_of(network, device), device)
                  : gains_text(network, links_of(network, device));
    }
    harness::ProgressBar bar("slots", network.slots);
    const Outcome outcome = simulate(network, device, [show = bar.callback()](std::int64_t slots) {
      if (show) show(slots, 0);
    });
    bar.erase();
    harness::OutputFiles files;
    if (!output_.empty()) files.add(output_, nodes_csv(network, outcome.tallies));
    if (!links_.empty()) files.add(links_, links);
    if (!plot_.empty()) files.add(plot_, map_png(network, outcome.tallies));
    files.commit();
    report(network, outcome, device);
  }

 private:
  void declare_own(harness::Options& options) override {
    options.text("SCENARIO", "", "A JSON file; see docs/wsn.md", file_);
    options.file("-o,--output", {".csv", ".csv.gz"}, "Each node's counts of packets", output_);
    options.file("--links", {".csv", ".txt", ".csv.gz", ".txt.gz"},
                 "Each link: its quality in a .csv, or TOSSIM's gains in a .txt", links_);
    options.file("--plot", {".png"}, "A map of the losses to interference", plot_);
    options.flag("--all-pairs", "Ignore no sender, however far; the cost is quadratic", all_pairs_);
    options.numbers("--error-rates", "DB,...",
                    "Print both reception curves at these ratios of signal to noise", ratios_db_,
                    -100, 100);
  }

  void require_usage(const Network& network) const {
    if (!plot_.empty() && !network.path_loss)
      throw UsageError("--plot needs positions, and a gain file has none");
    std::vector<std::string> inputs = network.files;
    inputs.push_back(file_);
    harness::require_outputs({output_, links_, plot_}, inputs);
  }

  void print_error_rates() {
    if (!output_.empty() || !links_.empty() || !plot_.empty())
      throw UsageError("--error-rates only prints");
    const Device device = open_device();
    const Value standard = error_rates(ratios_db_, {}, device);
    const Value tossim = error_rates(ratios_db_, {.is_tossim = true}, device);
    Json rows;
    std::string text = "snr_db,ber,prr_50_bytes,tossim_prr\n";
    for (std::size_t i = 0; i < ratios_db_.size(); ++i) {
      const std::array rates{standard["error"].elements<double>()[i],
                             standard["arrival"].elements<double>()[i],
                             tossim["arrival"].elements<double>()[i]};
      text += fmt::format("{},{:.6g}\n", ratios_db_[i], fmt::join(rates, ","));
      rows.push_back({{"snr_db", ratios_db_[i]},
                      {"ber", rates[0]},
                      {"prr_50_bytes", rates[1]},
                      {"tossim_prr", rates[2]}});
    }
    harness::print(wants_json() ? Json{{"version", 1}, {"rates", rows}}.dump() + '\n' : text);
  }

  void report(const Network& network, const Outcome& outcome, const Device& device) const {
    const auto total = [&](const char* name) {
      const auto counts = outcome.tallies[name].elements<std::int64_t>();
      return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
    };
    const auto share = [&](const char* part, const char* whole) {
      return total(whole) == 0
                 ? 0
                 : static_cast<double>(total(part)) / static_cast<double>(total(whole));
    };
    const char* curve = network.reception.is_tossim ? "tossim" : "802.15.4";
    const auto deaf = std::ranges::count(outcome.tallies["received"].elements<std::int64_t>(), 0);
    const double range = network.path_loss ? network.path_loss->range : HUGE_VAL;
    if (wants_json()) {
      const Json json{{"version", 1},
                      {"device", device.name()},
                      {"nodes", network.nodes.size()},
                      {"slots", network.slots},
                      {"reception", curve},
                      {"range", range},
                      {"sent", total("sent")},
                      {"audible", total("audible")},
                      {"received", total("received")},
                      {"deaf_nodes", deaf},
                      {"seconds", outcome.seconds},
                      {"processor_seconds", outcome.processor_seconds}};
      return harness::print(json.dump() + '\n');
    }
    harness::print(fmt::format(
        "{} nodes, {} slots, {}, with the {} curve, in {:.3g} s\n"
        "{} packets sent, each received by {:.4g} nodes\n"
        "{} of {} audible packets received ({:.2f}%); the rest were lost to interference\n"
        "{} nodes received nothing\n",
        network.nodes.size(), network.slots,
        std::isfinite(range) ? fmt::format("senders within {:.4g}", range) : "every sender", curve,
        outcome.seconds, total("sent"), share("received", "sent"), total("received"),
        total("audible"), 100 * share("received", "audible"), deaf));
    if (wants_demo()) harness::print(fmt::format("the map is in {}\n", plot_));
  }

  std::string file_;
  std::string output_;
  std::string links_;
  std::string plot_;
  bool all_pairs_ = false;
  std::vector<double> ratios_db_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Wsn>(); }

}  // namespace treadle::wsn
