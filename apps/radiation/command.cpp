// `treadle radiation`: reads a scenario, runs it, and reports.
#include <fmt/core.h>

#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/output_files.hpp"
#include "radiation/report.hpp"

namespace treadle::embedded {
std::string_view radiation_file(std::string_view file_name);
}  // namespace treadle::embedded

namespace treadle::radiation {
namespace {

class Radiation : public harness::Application {
 public:
  std::string summary() const override {
    return "Thermal radiation through a grey gas, as from a pool fire";
  }

  void run() override {
    if (wants_demo() != file_.empty())
      throw harness::UsageError(
          "give either a scenario, as in `treadle radiation fire.json`, or --demo");
    if (wants_demo() && plot_.empty()) plot_ = "radiation-demo.png";
    const harness::Scenario scenario =
        wants_demo() ? harness::Scenario(embedded::radiation_file("methanol.json"), "methanol.json")
                     : harness::Scenario::read(file_);
    const Model model(scenario);
    std::vector<std::string> inputs = model.files;
    if (!file_.empty()) inputs.push_back(file_);
    harness::require_outputs({faces_, source_, plot_}, inputs);

    Effort effort;
    effort.bundles = static_cast<std::int64_t>(bundles_.value_or(effort.bundles));
    effort.rays = static_cast<std::int64_t>(rays_.value_or(effort.rays));
    effort.seed = seed_.value_or(effort.seed);
    const Device device = open_device();
    const Outcome outcome = simulate(model, effort, device);

    harness::OutputFiles files;
    if (!faces_.empty()) files.add(faces_, faces_csv(model, outcome.exchange));
    if (!source_.empty()) files.add(source_, source_of(model, outcome.exchange));
    if (!plot_.empty()) files.add(plot_, plot_of(model, outcome));
    files.commit();
    harness::print(wants_json() ? json_of(model, outcome, device) : text_of(model, outcome));
    if (wants_demo()) harness::note(fmt::format("the plot is in {}", plot_));
  }

 private:
  void declare_own(harness::Options& options) override {
    options.text("FILE", "", "The scenario, a .json file", file_);
    options.whole_number("--bundles", "For the walls and the gas (default: 5e6)", bundles_, 1,
                         1'000'000'000'000);
    options.whole_number("--rays", "For each gauge (default: 65536)", rays_, 32, 1'000'000'000);
    options.whole_number("--seed", "Of the random numbers (default: 1)", seed_);
    options.file("--walls", {".csv"}, "Write the fluxes on each face of the walls", faces_);
    options.file("--source", {".npy"}, "Write each cell's net gain, in kW/m^3", source_);
    options.file("--plot", {".png"}, "Draw the fluxes on a wall and on the gauges", plot_);
  }

  std::string file_;
  std::string faces_;
  std::string source_;
  std::string plot_;
  std::optional<std::uint64_t> bundles_;
  std::optional<std::uint64_t> rays_;
  std::optional<std::uint64_t> seed_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Radiation>(); }

}  // namespace treadle::radiation
