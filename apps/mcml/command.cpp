// `treadle mcml`: checks the whole input, then simulates and writes one run after another.
#include <fmt/core.h>

#include "base/cluster/collectives.hpp"
#include "base/files.hpp"
#include "formats/gzip.hpp"
#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/progress.hpp"
#include "harness/ranks.hpp"
#include "mcml/checkpoint.hpp"
#include "mcml/destinations.hpp"
#include "mcml/embedded.hpp"
#include "mcml/fluence.hpp"
#include "mcml/input.hpp"
#include "mcml/numbers.hpp"
#include "mcml/output.hpp"
#include "mcml/report.hpp"
#include "mcml/simulation.hpp"

namespace treadle::mcml {
namespace {

constexpr std::size_t max_input_bytes = 64 << 20;

class Mcml : public harness::Application, public harness::RankAware {
 public:
  std::string summary() const override {
    return "Light transport in layered tissue, with the files of MCML 1.2.2";
  }

  void run() override {
    const std::vector<Run> runs = checked_runs();
    std::optional<harness::Figure> figure;
    if (!plot_.empty()) figure.emplace(runs.size());
    const std::uint64_t seed = seed_.value_or(1);
    const Device device = open_device();
    std::optional<Checkpoint> checkpoint;
    if (!checkpoint_.empty())
      checkpoint.emplace(checkpoint_, checkpoint_seconds_.value_or(60), runs, seed, device);
    if (!wants_tuning() && !checkpoint) prepare(device);

    const std::string origin = fmt::format("Treadle on {}, seed {}.", device.name(), seed);
    std::vector<Totals> finished;
    for (std::size_t index = 0; index < runs.size(); ++index) {
      const Run& run = runs[index];
      harness::ProgressBar bar(
          runs.size() > 1 ? fmt::format("run {} of {}", index + 1, runs.size()) : "photons",
          run.photons - (checkpoint ? checkpoint->tallies(index).photons : 0));
      const CallOptions options{.progress = bar.callback()};
      const harness::Stopwatch stopwatch;
      const Value result = checkpoint ? checkpoint->finish_run(index, options)
                                      : simulate(run, seed, index, device, options);
      const double seconds = checkpoint ? checkpoint->tallies(index).seconds : stopwatch.seconds();
      bar.erase();
      if (!harness::is_first_rank()) continue;

      write_file(run.output, format_output(run, result, seconds, origin));
      finished.emplace_back(run, result, seconds);
      if (!wants_json()) harness::print(text_report(finished.back(), seed));
      if (figure) figure->add(fluence_map(run, result));
    }
    if (!harness::is_first_rank()) return;
    if (wants_tuning()) share_tuning_with_trace();
    if (figure) write_file(plot_, figure->png());
    if (wants_json()) harness::print(json_report(finished, seed, device.name()));
  }

 private:
  void declare_own(harness::Options& options) override {
    options.text("FILE", "", "The input (.mci), which names the outputs (.mco)", file_);
    options.add({"--photons", "N", "Photons for every run, such as 1e8 (default: as in the input)",
                 harness::Option::Count::optional,
                 [this](const std::string& text) { photons_ = parse_photons(text); }});
    options.whole_number("--seed", "Picks the random numbers (default: 1)", seed_);
    options.file("--plot", {".png"}, "Draw the fluence, with a panel for each run", plot_);
    options.text("--checkpoint", "FILE",
                 "Save the work so far there, and resume from it if it exists", checkpoint_);
    options.number("--checkpoint-seconds", "The time between saves (default: 60)",
                   checkpoint_seconds_, 0.01, 1e6);
  }

  Input read_input() const {
    if (wants_demo() != file_.empty()) {
      throw harness::UsageError(
          "give either an input file, as in `treadle mcml FILE.mci`, or --demo");
    }
    if (!wants_demo()) {
      // The other ranks need not see the same files.
      std::string text =
          harness::is_first_rank() ? formats::read_unpacked(file_, max_input_bytes) : "";
      return parse_input(cluster::broadcast(std::move(text)), file_);
    }
    Input sample = parse_input(embedded::mcml_file("skin.mci"), "skin.mci");
    // Under its own name, the sample would replace the result of a user's edited copy.
    sample.runs[0].output = "mcml-demo.mco";
    return sample;
  }

  std::vector<Run> checked_runs() const {
    if (checkpoint_seconds_ && checkpoint_.empty())
      throw harness::UsageError("--checkpoint-seconds needs --checkpoint");
    if (wants_tuning() && !checkpoint_.empty())
      throw harness::UsageError(
          "tune without --checkpoint; a run with it then uses what was found");
    Input input = read_input();
    if (harness::is_first_rank()) require_destinations(input.runs, plot_, {file_}, checkpoint_);
    for (const std::string& warning : input.warnings) harness::note(warning);
    for (Run& run : input.runs) run.photons = photons_.value_or(run.photons);
    return std::move(input.runs);
  }

  std::string file_;
  std::string plot_;
  std::string checkpoint_;
  std::optional<double> checkpoint_seconds_;
  std::optional<std::int64_t> photons_;
  std::optional<std::uint64_t> seed_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Mcml>(); }

}  // namespace treadle::mcml
