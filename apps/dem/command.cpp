// `treadle dem`: runs a scenario of colliding spheres, and writes its frames.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "dem/frames.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/progress.hpp"

namespace treadle::embedded {
std::string_view dem_file(std::string_view file_name);
}

namespace treadle::dem {
namespace {

class Dem : public harness::Application {
 public:
  std::string summary() const override {
    return "Move spheres that collide and rub, by the discrete element method";
  }

  void run() override {
    if (wants_demo() != file_.empty())
      throw harness::UsageError("give either a scenario, as in `treadle dem bed.json`, or --demo");
    if (wants_demo() && outputs_.empty()) outputs_ = {"dem-demo.png"};
    const Setup setup =
        read_setup(wants_demo() ? harness::Scenario(embedded::dem_file("collapse.json"), "the demo")
                                : harness::Scenario::read(file_));
    FrameWriter writer(setup, outputs_, {file_, setup.data_file});
    const Device device = open_device();
    Simulation simulation(setup, device);

    say(fmt::format("{} spheres, {} steps of {:.4g}\n{:>12} {:>12} {:>14} {:>9} {:>9}\n",
                    setup.spheres.all.size(), setup.steps, setup.time_step, "step", "time",
                    "kinetic energy", "contacts", "overlap"));
    harness::ProgressBar bar("steps", setup.steps + 1);
    const auto report = [show = bar.callback()](std::int64_t steps) {
      if (show) show(steps, 0);
    };
    std::vector<Summary> log;
    for (std::int64_t index = 0; index <= setup.frames; ++index) {
      Frame frame = simulation.frame_at(setup.step_of_frame(index), report);
      const Summary& row = log.emplace_back(frame.summary);
      writer.write(std::move(frame));
      bar.erase();
      say(fmt::format("{:12} {:12.6g} {:14.6g} {:9.3f} {:8.3f}%\n", row.step, row.time,
                      row.kinetic_energy, row.contacts, 100 * row.overlap));
    }
    writer.finish();
    conclude_with(setup, log, device);
  }

 private:
  void declare_own(harness::Options& options) override {
    options.text("SCENARIO", "", "A JSON file; see docs/dem.md", file_);
    options.texts("-o,--output", "FILE",
                  "A .vtk, .dump, .data or .png file of the last frame, or with a * in its name "
                  "one for each frame; may be repeated",
                  outputs_);
  }

  void say(const std::string& text) const {
    if (!wants_json()) harness::print(text);
  }

  void conclude_with(const Setup& setup, const std::vector<Summary>& log,
                     const Device& device) const {
    if (const double deepest = std::ranges::max(log, {}, &Summary::overlap).overlap;
        deepest > 0.2) {
      harness::note(fmt::format(
          "warning: an overlap reached {:.0f}% of a radius, and Hertz's law is for small ones: "
          "raise `youngs_modulus`",
          100 * deepest));
    }
    const double work =
        static_cast<double>(setup.spheres.all.size()) * static_cast<double>(setup.steps);
    say(fmt::format(
        "{:.3g} s, {:.3g} million particle-steps a second; neighbours listed {} times\n",
        log.back().seconds, work / log.back().seconds / 1e6, log.back().listings));
    for (const std::string& output : outputs_) {
      const bool is_series = output.find('*') != std::string::npos;
      say(fmt::format("{} in {}\n", is_series ? "the frames are" : "the last frame is", output));
    }
    if (!wants_json()) return;
    nlohmann::ordered_json report{{"version", 1},
                                  {"device", device.name()},
                                  {"spheres", setup.spheres.all.size()},
                                  {"time_step", setup.time_step}};
    for (const Summary& row : log) {
      report["frames"].push_back({{"step", row.step},
                                  {"time", row.time},
                                  {"kinetic_energy", row.kinetic_energy},
                                  {"contacts", row.contacts},
                                  {"overlap", row.overlap},
                                  {"listings", row.listings},
                                  {"seconds", row.seconds},
                                  {"processor_seconds", row.processor_seconds}});
    }
    harness::print(report.dump() + '\n');
  }

  std::string file_;
  std::vector<std::string> outputs_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Dem>(); }

}  // namespace treadle::dem
