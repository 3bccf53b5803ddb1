// `treadle conflict`: reads flight plans, and ranks the pairs that may lose their separation.
#include <fmt/core.h>

#include <cmath>
#include <random>

#include "base/files.hpp"
#include "conflict/readers.hpp"
#include "conflict/report.hpp"
#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/output_files.hpp"

namespace treadle::conflict {
namespace {

/// Aircraft at four levels over 600 by 400 nmi, each of which turns every seven minutes.
Traffic sample_traffic(double seconds) {
  std::minstd_rand generator(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): always the same sample
  const auto uniform = [&](double low, double high) {
    return std::lerp(low, high, generator() / 2147483647.0);
  };
  Traffic traffic;
  for (int i = 0; i < 80; ++i) {
    Plan plan{fmt::format("TDL{}", 100 + i),
              {{0, {uniform(0, 600), uniform(0, 400)}, 33000.0 + 1000 * (i % 4)}}};
    const double miles = uniform(420, 500) * 7 / 60;
    for (double course = uniform(0, 6.283); plan.fixes.back().time < seconds;
         course += uniform(-0.4, 0.4)) {
      const auto [time, place, altitude] = plan.fixes.back();
      plan.fixes.push_back(
          {time + 420,
           {place[0] + miles * std::sin(course), place[1] + miles * std::cos(course)},
           altitude});
    }
    traffic.plans.push_back(std::move(plan));
  }
  return traffic;
}

class ConflictCommand : public harness::Application {
 public:
  std::string summary() const override {
    return "Rank the pairs of aircraft that may lose their separation";
  }

  void run() override {
    if (wants_demo() != file_.empty())
      throw harness::UsageError(
          "give either flight plans, as in `treadle conflict plans.csv`, or --demo");
    const double ahead = ahead_.value_or(20);
    const Rules rules = chosen_rules();
    if (rules.after > ahead) throw harness::UsageError("--after is later than --ahead");
    if (wants_demo() && plot_.empty()) plot_ = "conflict-demo.png";
    harness::require_outputs({output_, plot_}, {file_});

    const Traffic traffic = read_traffic(60 * ahead);
    const Device device = open_device();
    const harness::Stopwatch watch;
    const std::vector<Conflict> conflicts = detect(traffic, rules, device);
    const double seconds = watch.seconds();

    harness::OutputFiles files;
    if (!output_.empty()) files.add(output_, csv_of(traffic, conflicts));
    if (!plot_.empty()) files.add(plot_, plot_of(traffic, conflicts));
    files.commit();
    if (wants_json()) return harness::print(json_of(traffic, conflicts, device.name(), seconds));
    harness::print(fmt::format(
        "{} aircraft, {:g} minutes ahead: {} pair{} with a probability of {:g} or more\n{}",
        traffic.plans.size(), ahead, conflicts.size(), conflicts.size() == 1 ? "" : "s",
        rules.threshold, text_of(traffic, conflicts, top_.value_or(20))));
    if (wants_demo()) harness::note("the plot is in " + plot_);
  }

 private:
  void declare_own(harness::Options& options) override {
    options.text("FILE", "", "Waypoints as .csv, or a BlueSky scenario as .scn", file_);
    options.file("-o,--output", {".csv"}, "Write every conflict", output_);
    options.file("--plot", {".png"}, "Draw the tracks and the conflicts", plot_);
    options.whole_number("--top", "How many to print (default: 20)", top_);
    options.text("--now", "TIME", "When to start, as the file writes times (default: its first)",
                 now_);
    options.number("--ahead", "Minutes to look ahead (default: 20)", ahead_, 0.01, 120);
    options.number("--after", "Minutes before which nothing counts (default: 0)", after_, 0, 120);
    options.number("--threshold", "The least probability to report (default: 0.1)", threshold_,
                   0.001, 0.999);
    options.number("--separation", "The least distance, in nmi (default: 5)", separation_, 0.1,
                   100);
    options.number("--vertical", "The difference in feet that is safe (default: 1000)", vertical_,
                   1, 1e6);
    options.number("--along-rate", "The deviation along the track, in nmi a minute (default: 0.25)",
                   along_rate_, 0, 10);
    options.number("--cross-rate", "The deviation across it, for each nmi flown (default: 1/57)",
                   cross_rate_, 0, 1);
    options.number("--cross-limit", "Where that stops growing, in nmi (default: 1)", cross_limit_,
                   0, 100);
    options.flag("--skip-unknown", "Pass over BlueSky commands that are not understood",
                 skips_unknown_);
  }

  Rules chosen_rules() const {
    const Rules usual;
    return {separation_.value_or(usual.separation),   vertical_.value_or(usual.vertical),
            along_rate_.value_or(usual.along_rate),   cross_rate_.value_or(usual.cross_rate),
            cross_limit_.value_or(usual.cross_limit), after_.value_or(usual.after),
            threshold_.value_or(usual.threshold)};
  }

  Traffic read_traffic(double seconds) const {
    const Outlook outlook{now_.empty() ? std::nullopt : std::optional(now_), seconds};
    const std::string text = wants_demo() ? "" : read_file(file_, 256 << 20);
    Traffic traffic = wants_demo() ? sample_traffic(seconds)
                      : formats::lower_case(file_).ends_with(".scn")
                          ? read_bluesky(text, file_, outlook, skips_unknown_)
                          : read_table(text, file_, outlook);
    for (const std::string& line : traffic.notes) harness::note(line);
    const std::size_t all = traffic.plans.size();
    cut_to_outlook(traffic, seconds);
    if (traffic.plans.empty()) throw Error(file_ + ": no aircraft flies in that time; see --now");
    if (traffic.plans.size() > most_aircraft)
      throw Error(fmt::format("{}: over {} aircraft fly in that time", file_, most_aircraft));
    if (traffic.plans.size() < all)
      harness::note(fmt::format("{} of the {} aircraft do not fly in that time",
                                all - traffic.plans.size(), all));
    return traffic;
  }

  std::string file_;
  std::string output_;
  std::string plot_;
  std::string now_;
  std::optional<std::uint64_t> top_;
  std::optional<double> ahead_;
  std::optional<double> after_;
  std::optional<double> threshold_;
  std::optional<double> separation_;
  std::optional<double> vertical_;
  std::optional<double> along_rate_;
  std::optional<double> cross_rate_;
  std::optional<double> cross_limit_;
  bool skips_unknown_ = false;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<ConflictCommand>(); }

}  // namespace treadle::conflict
