// `treadle ldpc`: decodes a file, or simulates a curve.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/output_files.hpp"
#include "ldpc/code.hpp"
#include "ldpc/curve.hpp"
#include "ldpc/frames.hpp"

namespace treadle::ldpc {
namespace {

using harness::UsageError;
using Json = nlohmann::ordered_json;

/// Elimination takes a bit for each element of the matrix.
constexpr std::int64_t max_rank_elements = std::int64_t{1} << 32;

class Ldpc : public harness::Application {
 public:
  std::string summary() const override {
    return "Decode LDPC codes, or simulate their error rates, by sum-product or min-sum";
  }

  void run() override {
    if (wants_demo() && decibels_.empty()) decibels_ = {1, 1.25, 1.5, 1.75, 2};
    check_usage();
    harness::require_outputs({output_, plot_}, {code_path_, ratios_path_});
    const Code code = wants_demo() ? sample_code() : read_alist(code_path_);
    ratios_path_.empty() ? run_simulation(code) : run_decoding(code);
  }

 private:
  void declare_own(harness::Options& options) override {
    options.text("CODE", "", "The parity-check matrix, as an alist file", code_path_);
    options.text("RATIOS", "", "Log-likelihood ratios to decode: .npy, .csv, or raw .f32 or .i8",
                 ratios_path_);
    options.numbers("--ebn0", "DB,...", "Simulate BPSK in white noise at these Eb/N0", decibels_,
                    -20, 40);
    options.text("--rule", "NAME", "sum-product (default) or min-sum", rule_);
    options.number("--scale", "Min-sum's factor, in sixteenths from 0.625 to 1 (default: 0.75)",
                   scale_, 0.625, 1);
    options.whole_number("--iterations", "The most for a frame (default: 20)", iterations_, 0,
                         1000000);
    options.flag("--no-early-stop", "Go on when a frame meets every check", runs_all_);
    options.flag("--by-edges", "Give a lane each edge, and not each check; the result is the same",
                 by_edges_);
    options.number("--step", "The ratio that 1 in the file stands for (default: 1, or 0.25 for i8)",
                   step_, 1e-9, 1e9);
    options.whole_number("--errors", "End a point at this many frames in error (default: 100)",
                         errors_, 1, 1ULL << 40);
    options.whole_number("--frames", "Or else at this many frames (default: 1e6)", frames_, 1,
                         1ULL << 40);
    options.number("--rate", "The code's rate (default: from the rank of its matrix)", rate_, 1e-3,
                   1);
    options.whole_number("--seed", "Of the noise (default: 1)", seed_);
    options.file("-o,--output", {".npy", ".csv", ".bin"}, "The decoded bits, or the curve as CSV",
                 output_);
    options.file("--plot", {".png"}, "Draw the curve", plot_);
  }

  void check_usage() const {
    if (wants_demo() != code_path_.empty() || ratios_path_.empty() == decibels_.empty()) {
      throw UsageError(
          "give a code and either ratios or --ebn0, as in `treadle ldpc code.alist --ebn0 1,2`; or "
          "give --demo");
    }
    if (rule_ != "sum-product" && rule_ != "min-sum")
      throw UsageError(
          fmt::format("--rule is sum-product or min-sum, not {}", formats::quote(rule_)));
    if (scale_ && rule_ != "min-sum") throw UsageError("--scale is only for --rule min-sum");
    if (scale_ && std::fmod(*scale_ * 16, 1) != 0) {
      throw UsageError(fmt::format("--scale must be whole sixteenths, such as {}",
                                   std::round(*scale_ * 16) / 16));
    }
    if (ratios_path_.empty()) {
      if (step_) throw UsageError("--step is only for a file of ratios");
      if (!output_.empty() && !formats::lower_case(output_).ends_with(".csv"))
        throw UsageError("a curve is written as .csv");
    } else if (errors_ || frames_ || rate_ || seed_ || !plot_.empty()) {
      throw UsageError("--errors, --frames, --rate, --seed and --plot are only for --ebn0");
    }
  }

  std::int32_t iterations() const { return static_cast<std::int32_t>(iterations_.value_or(20)); }

  Arguments decoder_of(const Code& code) const {
    Arguments arguments = graph_of(code);
    arguments.insert(
        {{"iterations", Value::of(iterations())},
         {"sixteenths", Value::of(static_cast<std::int32_t>(16 * scale_.value_or(0.75)))},
         {"is_min_sum", Value::of(rule_ == "min-sum")},
         {"stops_early", Value::of(!runs_all_)},
         {"by_edges", Value::of(by_edges_)}});
    return arguments;
  }

  void run_decoding(const Code& code) {
    const Value ratios = read_ratios(ratios_path_, code.bits);
    Arguments arguments = decoder_of(code);
    arguments["ratios"] = ratios;
    arguments["step"] =
        Value::of(static_cast<float>(step_.value_or(ratios.scalar() == Scalar::i8 ? 0.25 : 1)));
    const Device device = open_device();
    const harness::Stopwatch stopwatch;
    const Value decoded =
        harness::OwnFunction("ldpc", fmt::format("decode<{}>", name_of(ratios.scalar())))
            .call(arguments, device);
    const double seconds = stopwatch.seconds();
    if (!output_.empty()) write_words(output_, decoded["words"], code.bits);

    std::vector<std::int32_t> rounds;
    std::vector<std::size_t> failed;  // counted from 1
    for (const std::int32_t each : decoded["rounds"].elements<std::int32_t>()) {
      rounds.push_back(std::min(each, iterations()));
      if (each > iterations()) failed.push_back(rounds.size());
    }
    if (wants_json()) {
      const Json report{{"device", device.name()},
                        {"frames", rounds.size()},
                        {"failed", failed},
                        {"iterations", rounds},
                        {"seconds", seconds}};
      return harness::print(report.dump() + '\n');
    }
    harness::print(fmt::format("{} of {} frames meet every check\n", rounds.size() - failed.size(),
                               rounds.size()));
    if (failed.empty()) return;
    const std::span first = std::span(failed).first(std::min<std::size_t>(failed.size(), 10));
    harness::print(fmt::format("those that do not: {}{}\n", fmt::join(first, ", "),
                               first.size() < failed.size() ? ", ..." : ""));
  }

  double rate_of(const Arguments& decoder, const Device& device) const {
    if (rate_) return *rate_;
    const auto bits = decoder.at("n").as<std::int64_t>();
    if (bits * decoder.at("m").as<std::int64_t>() > max_rank_elements)
      throw UsageError(fmt::format("{} is too large to find its rank; give --rate", code_path_));
    Arguments matrix{{"bits_of", decoder.at("bits_of")}, {"n", decoder.at("n")}};
    const auto rank = harness::OwnFunction("ldpc", "rank").call(matrix, device).as<std::int64_t>();
    if (rank == bits) throw Error(fmt::format("{}: the checks leave no bit free", code_path_));
    return static_cast<double>(bits - rank) / static_cast<double>(bits);
  }

  void run_simulation(const Code& code) {
    const Device device = open_device();
    const harness::Stopwatch stopwatch;
    Experiment experiment{.decoder = decoder_of(code),
                          .seed = seed_.value_or(1),
                          .max_frames = static_cast<std::int64_t>(frames_.value_or(1000000)),
                          .enough_errors = static_cast<std::int64_t>(errors_.value_or(100))};
    experiment.rate = rate_of(experiment.decoder, device);
    const std::string title = fmt::format("{} bits at rate {:.4g}, {}, {} iterations", code.bits,
                                          experiment.rate, rule_, iterations());
    if (!wants_json()) harness::print(fmt::format("{}\n{}", title, table_heading));
    std::ranges::sort(decibels_);
    std::vector<Tally> curve;
    Json points = Json::array();
    for (const double decibels : decibels_) {
      const Tally& tally = curve.emplace_back(simulate(experiment, decibels, device));
      if (!wants_json()) harness::print(table_row(tally));
      points.push_back({{"ebn0_db", decibels},
                        {"frames", tally.frames},
                        {"frame_errors", tally.frame_errors},
                        {"bit_errors", tally.bit_errors},
                        {"iterations", tally.mean_iterations()}});
    }
    const Json report{{"device", device.name()},
                      {"rate", experiment.rate},
                      {"points", points},
                      {"seconds", stopwatch.seconds()}};
    harness::OutputFiles files;
    if (!output_.empty()) files.add(output_, csv_of(curve));
    if (!plot_.empty()) files.add(plot_, plot_of(curve, title));
    files.commit();
    if (wants_json()) harness::print(report.dump() + '\n');
  }

  std::string code_path_;
  std::string ratios_path_;
  std::string rule_ = "sum-product";
  std::string output_;
  std::string plot_;
  std::vector<double> decibels_;
  std::optional<double> scale_;
  std::optional<double> step_;
  std::optional<double> rate_;
  std::optional<std::uint64_t> iterations_;
  std::optional<std::uint64_t> errors_;
  std::optional<std::uint64_t> frames_;
  std::optional<std::uint64_t> seed_;
  bool runs_all_ = false;
  bool by_edges_ = false;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Ldpc>(); }

}  // namespace treadle::ldpc
