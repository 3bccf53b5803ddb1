#include "tune/tuner.hpp"

#include <filesystem>

#include "base/files.hpp"
#include "tune/bench.hpp"

namespace treadle::tune {

Report tune(const driver::Home& home, const Signature& function, const Arguments& arguments,
            const Device& device, const Settings& settings) {
  if (!device.backend()) throw Error("the reference interpreter has nothing to tune");
  if (device.is_several())
    throw Error("tune one device at a time: several use what was found for the first of them");
  if (home.tuning_path.empty())
    throw Error("a tuning cannot be saved, as neither XDG_DATA_HOME nor HOME names a folder");
  // What would keep the result from being saved is found before the search.
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(home.tuning_path).parent_path(),
                                      ignored);
  require_writable(home.tuning_path);
  const driver::Tuning saved = driver::Tuning::read(home.tuning_path);

  Bench bench(home, function, arguments, device);
  const auto earlier = [&] {
    const driver::Tuned call = bench.blank_result();
    const driver::Tuned* near = saved.find(call.function, call.device, call.sizes);
    return near != nullptr ? near->choices : Choices();
  };
  const double begin = bench.now();
  Report report{.path = home.tuning_path,
                .found = search(bench, settings.seconds, settings.listener, earlier)};
  report.seconds = bench.now() - begin;
  const std::shared_ptr<Form> best = std::move(report.found.best);
  report.result = bench.blank_result();
  report.result.choices = best->choices;
  // A later choice may have done away with an earlier one's loop.
  const std::vector<Knob> knobs = best->knobs();
  std::erase_if(report.result.choices,
                [&](const auto& choice) { return !driver::is_taken(choice, knobs); });
  report.result.seconds = report.found.gain.rival_seconds;
  report.result.untuned_seconds = report.found.gain.holder_seconds;
  report.is_saved = report.found.is_finished || !best->choices.empty() || earlier().empty();
  if (report.is_saved) driver::Tuning::save(home.tuning_path, report.result);
  if (settings.ablates) report.ablation = ablate(bench, *best, settings.listener);
  return report;
}

}  // namespace treadle::tune
