// `treadle vd`: reads the cube, chooses its bands, and reports the counts.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/output_files.hpp"
#include "harness/plot.hpp"
#include "vd/envi.hpp"

namespace treadle::vd {
namespace {

using harness::Option;
using harness::UsageError;

constexpr std::int64_t max_bands = 4096;
constexpr std::array method_names{"HFC", "NWHFC"};

double real_of(std::string_view text) {
  return std::bit_cast<double>(formats::parse_number(text, Scalar::f64));
}

std::vector<std::string> items_of(const std::string& list) {
  std::vector<std::string> items(1);
  for (const char letter : list) {
    if (letter == ',') items.emplace_back();
    if (letter != ',' && letter != ' ') items.back() += letter;
  }
  return items;
}

/// Bands, counted from 1, as in `1-3, 7`.
std::string spans_of(const std::vector<std::int64_t>& bands) {
  std::string text;
  for (std::size_t i = 0; i < bands.size(); ++i) {
    const bool follows = i > 0 && bands[i - 1] + 1 == bands[i];
    const bool is_followed = i + 1 < bands.size() && bands[i] + 1 == bands[i + 1];
    if (!follows || !is_followed)
      text += fmt::format("{}{}", follows ? "-" : i > 0 ? ", " : "", bands[i]);
  }
  return text;
}

Cube sample_cube(const Device& device) {
  constexpr std::int64_t bands = 64;
  Arguments sizes{{"pixels", Value::of<std::int64_t>(40000)},
                  {"bands", Value::of(bands)},
                  {"materials", Value::of<std::int64_t>(6)}};
  return {.samples = harness::OwnFunction("vd", "sample").call(sizes, device),
          .is_good = std::vector<bool>(bands, true)};
}

/// What `dimensionality` has found, by method.
struct Findings {
  std::int64_t pixels;
  std::vector<std::int64_t> bands;  ///< those that were used, counted from 1
  Value result;

  std::int64_t dependent() const { return result["dependent"].as<std::int64_t>(); }
  std::size_t methods() const { return dependent() < 0 ? 2 : 1; }
  std::span<const std::int64_t> counts(std::size_t method) const {
    const auto all = result["counts"].elements<std::int64_t>();
    return all.subspan(method * all.size() / 2, all.size() / 2);
  }
  std::span<const double> column(std::size_t method, const char* field) const {
    return result["components"][field].elements<double>().subspan(method * bands.size(),
                                                                  bands.size());
  }
};

std::string csv_of(const Findings& findings) {
  std::string text = "method,component,correlation,covariance,score\n";
  for (std::size_t method = 0; method < findings.methods(); ++method) {
    for (std::size_t i = 0; i < findings.bands.size(); ++i) {
      text += fmt::format("{},{},{},{},{}\n", method_names[method], i + 1,
                          findings.column(method, "correlation")[i],
                          findings.column(method, "covariance")[i],
                          findings.column(method, "score")[i]);
    }
  }
  return text;
}

std::string plot_of(const Findings& findings) {
  harness::LogChart chart{"Virtual dimensionality (dashed: a false-alarm rate of 0.001)",
                          "component", "score, in standard deviations"};
  chart.rule = 3.0902;
  for (std::size_t method = 0; method < findings.methods(); ++method) {
    harness::Curve& curve = chart.curves.emplace_back(harness::Curve{method_names[method]});
    for (const double score : findings.column(method, "score"))
      curve.points.push_back(
          {static_cast<double>(curve.points.size() + 1), score < 0.01 ? 0 : score});
  }
  harness::Figure figure(1);
  figure.add(chart);
  return figure.png();
}

class Vd : public harness::Application {
 public:
  std::string summary() const override {
    return "Count the distinct signals in a hyperspectral cube, by HFC and NWHFC";
  }

  void run() override {
    if (wants_demo() != path_.empty())
      throw UsageError("give either an ENVI cube, as in `treadle vd scene.hdr`, or --demo");
    if (rates_.empty()) rates_ = {1e-1, 1e-2, 1e-3, 1e-4, 1e-5};
    Cube cube = wants_demo() ? Cube() : read_envi(path_);
    harness::require_outputs({output_, plot_}, cube.paths);
    const Device device = open_device();
    if (wants_demo()) {
      cube = sample_cube(device);
      path_ = "a made-up scene of 6 materials";
    }

    const harness::Stopwatch stopwatch;
    const Findings findings = analyse(cube, device);
    const double seconds = stopwatch.seconds();

    harness::OutputFiles files;
    if (!output_.empty()) files.add(output_, csv_of(findings));
    if (!plot_.empty()) files.add(plot_, plot_of(findings));
    files.commit();
    harness::print(wants_json() ? json_of(findings, device, seconds) : text_of(findings, cube));
  }

 private:
  void declare_own(harness::Options& options) override {
    options.text("CUBE", "", "An ENVI header, or the file of samples beside it", path_);
    options.numbers("--false-alarm", "P,...", "The false-alarm rates (default: 0.1 to 1e-5)",
                    rates_, 1e-300, 0.4);
    options.add({"--skip-bands", "LIST", "Bands to leave out, counted from 1, as in 1,104-113",
                 Option::Count::optional, [this](const std::string& list) {
                   for (const std::string& item : items_of(list)) skip(item);
                 }});
    options.add({"--no-data", "VALUE",
                 "Leave out pixels with this sample (default: the header's `data ignore value`)",
                 Option::Count::optional,
                 [this](const std::string& text) { no_data_ = real_of(text); }});
    options.file("-o,--output", {".csv"}, "The eigenvalues and score of each component", output_);
    options.file("--plot", {".png"}, "Draw the scores", plot_);
  }

  void skip(std::string_view span) {
    const std::size_t dash = span.find('-');
    const auto first = formats::try_number(span.substr(0, dash), Scalar::u32);
    const auto last = dash == std::string_view::npos
                          ? first
                          : formats::try_number(span.substr(dash + 1), Scalar::u32);
    if (!first || !last || *first < 1 || *first > *last) {
      throw Error(fmt::format("{} is neither a band, counted from 1, nor a range such as 104-113",
                              formats::quote(span)));
    }
    skipped_.emplace_back(*first, *last);
  }

  std::vector<bool> wanted_bands(const Cube& cube) const {
    std::vector<bool> wanted = cube.is_good;
    if (std::ssize(wanted) > max_bands)
      throw Error(
          fmt::format("{} has {} bands, and the limit is {}", path_, wanted.size(), max_bands));
    for (const auto& [first, last] : skipped_) {
      if (last > wanted.size())
        throw UsageError(fmt::format("--skip-bands: {} has no band {}, but {} bands", path_, last,
                                     wanted.size()));
      for (std::size_t band = first; band <= last; ++band) wanted[band - 1] = false;
    }
    return wanted;
  }

  Findings analyse(const Cube& cube, const Device& device) const {
    const std::vector<bool> wanted = wanted_bands(cube);
    Arguments input{{"cube", cube.samples},
                    {"wanted", Value::array(wanted)},
                    {"no_data", Value::of(no_data_.value_or(cube.no_data.value_or(NAN)))}};
    const Value moments =
        harness::OwnFunction("vd", fmt::format("moments<{}>", name_of(cube.samples.scalar())))
            .call(input, device);
    Findings findings{moments["pixels"].as<std::int64_t>()};
    for (const std::int64_t band : moments["used"].elements<std::int64_t>())
      findings.bands.push_back(band + 1);
    check_coverage(findings, wanted);

    Arguments statistics{{"mean", moments["mean"]},
                         {"covariance", moments["covariance"]},
                         {"pixels", moments["pixels"]},
                         {"false_alarms", Value::array(rates_)}};
    if (!std::ranges::all_of(moments["covariance"].elements<double>(),
                             [](double each) { return std::isfinite(each); }))
      throw Error(
          fmt::format("{}: the covariances overflow; is the byte order right, or is there a value "
                      "for --no-data?",
                      path_));
    findings.result = harness::OwnFunction("vd", "dimensionality").call(statistics, device);
    if (findings.dependent() >= 0) {
      harness::note(fmt::format(
          "warning: there is no NWHFC count: band {0} is a combination of earlier bands, so its "
          "noise is unknown; try --skip-bands {0}",
          findings.bands[findings.dependent()]));
    }
    return findings;
  }

  void check_coverage(const Findings& findings, const std::vector<bool>& wanted) const {
    if (findings.bands.empty()) throw Error(fmt::format("{}: no band that is left varies", path_));
    if (findings.pixels <= std::ssize(findings.bands)) {
      throw Error(fmt::format(
          "{}: {} pixels have data in all {} bands, and the test needs more pixels than bands",
          path_, findings.pixels, findings.bands.size()));
    }
    std::vector<std::int64_t> flat;
    for (std::int64_t band = 1; band <= std::ssize(wanted); ++band) {
      if (wanted[band - 1] && !std::ranges::binary_search(findings.bands, band))
        flat.push_back(band);
    }
    if (!flat.empty())
      harness::note(fmt::format("left out, as constant or without data: band{} {}",
                                flat.size() > 1 ? "s" : "", spans_of(flat)));
  }

  std::string text_of(const Findings& findings, const Cube& cube) const {
    std::string text = fmt::format(
        "{}: {} of {} pixels, {} of {} bands\nfalse alarms    HFC  NWHFC\n", path_, findings.pixels,
        cube.samples.shape()[0], findings.bands.size(), cube.samples.shape()[1]);
    for (std::size_t i = 0; i < rates_.size(); ++i) {
      text += fmt::format("{:<12g} {:6} {:>6}\n", rates_[i], findings.counts(0)[i],
                          findings.methods() > 1 ? std::to_string(findings.counts(1)[i]) : "-");
    }
    return text;
  }

  std::string json_of(const Findings& findings, const Device& device, double seconds) const {
    using Json = nlohmann::ordered_json;
    const Json report{{"device", device.name()},
                      {"pixels", findings.pixels},
                      {"bands", findings.bands},
                      {"false_alarms", rates_},
                      {"hfc", findings.counts(0)},
                      {"nwhfc", findings.methods() > 1 ? Json(findings.counts(1)) : Json()},
                      {"seconds", seconds}};
    return report.dump() + '\n';
  }

  std::string path_;
  std::string output_;
  std::string plot_;
  std::vector<double> rates_;
  std::vector<std::pair<std::size_t, std::size_t>> skipped_;
  std::optional<double> no_data_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Vd>(); }

}  // namespace treadle::vd
