// `treadle linpack`: settles the sizes and the starting rates, and runs each test.
#include <fmt/format.h>

#include <bit>
#include <numeric>

#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/output_files.hpp"
#include "harness/progress.hpp"
#include "linpack/input.hpp"
#include "linpack/report.hpp"
#include "linpack/simulation.hpp"
#include "linpack/team.hpp"
#include "runtime/several/experience.hpp"

namespace treadle::linpack {
namespace {

using harness::Option;
using harness::UsageError;

/// The planner's time grows with the square of their number.
constexpr std::int64_t max_shared_blocks = 4096;

std::vector<Rule> rules_named(const std::string& name) {
  if (name == "all") return {Rule::fixed, Rule::measured, Rule::experience};
  const auto* found = std::ranges::find(rule_names, name);
  if (found != rule_names.end()) return {static_cast<Rule>(found - rule_names.begin())};
  throw Error(
      fmt::format("{} is none of {} or all", formats::quote(name), fmt::join(rule_names, ", ")));
}

/// As in `40,40:10`.
std::vector<Pace> paces_of(const std::string& list) {
  std::vector<Pace> paces;
  for (std::size_t at = 0; at <= list.size();) {
    std::string rates = list.substr(at, list.find(',', at) - at);
    at += rates.size() + 1;
    std::ranges::replace(rates, ':', ',');
    for (double& rate : paces.emplace_back(harness::parse_numbers(rates, 1e-3, 1e9))) rate *= 1e9;
  }
  if (paces.size() > 16) throw Error("at most 16 devices can be simulated");
  return paces;
}

/// A rate depends on the shapes of the products, and on what else is using the machine.
std::string experience_key(const Problem& problem, const Device& whole, std::size_t member) {
  return fmt::format("linpack, order 2^{}, block {}, vendor {}, device {} of {}",
                     std::bit_width(static_cast<std::uint64_t>(problem.n)), problem.block,
                     whole.uses_vendor(), member, whole.description());
}

class Linpack : public harness::Application {
 public:
  std::string summary() const override {
    return "Run the Linpack benchmark, with HPL's input file and residual test";
  }

  void run() override {
    require_usage();
    Request request = path_.empty() ? Request() : read_hpl_dat(path_);
    if (size_) request.sizes = {static_cast<std::int64_t>(*size_)};
    if (block_) request.blocks = {static_cast<std::int64_t>(*block_)};
    harness::require_outputs({output_, solution_, plot_}, {path_});

    report_.threshold = request.threshold;
    if (paces_.empty()) {
      solve_all(request);
    } else {
      simulate_all(request);
    }
    show(report_.closing());
    if (wants_json()) harness::print(report_.json());
    harness::OutputFiles files;
    if (!output_.empty()) files.add(output_, text_);
    if (!plot_.empty()) files.add(plot_, report_.plot());
    if (!solution_.empty() && report_.failures() == 0) files.add(solution_, x_);
    files.commit();
    if (report_.failures() > 0)
      throw Error(fmt::format("{} of {} tests failed the residual check", report_.failures(),
                              report_.runs.size()));
  }

 private:
  void declare_own(harness::Options& options) override {
    options.text("INPUT", "", "An HPL.dat, for its sizes, block sizes and threshold", path_);
    options.whole_number("-n,--size", "The order N, in place of the file's", size_, 1, max_order);
    options.whole_number("--block",
                         "The block size NB (default: 256, or 1024 for a large N on CUDA)", block_,
                         1, max_block);
    options.add({"--share", "RULE",
                 "How devices share the columns: static, measured, experience (the default), or "
                 "all side by side",
                 Option::Count::optional,
                 [this](const std::string& name) { rules_ = rules_named(name); }});
    options.numbers("--weights", "W,...",
                    "The devices' shares at the start, GPUs first (default: by a trial)", weights_,
                    1e-6, 1e9);
    options.add({"--simulate", "RATES",
                 "Only model the sharing, for devices of these Gflops; in 40,40:10 the second "
                 "slows down halfway",
                 Option::Count::optional,
                 [this](const std::string& list) { paces_ = paces_of(list); }});
    options.text("-o,--output", "FILE", "Also write the report here", output_);
    options.file("--solution", {".npy", ".csv"}, "The x of the last test", solution_);
    options.file("--plot", {".png"}, "Draw the progress of each rule", plot_);
  }

  void require_usage() const {
    if (wants_demo() == (size_ || !path_.empty()))
      throw UsageError(
          "give either an HPL.dat or a size, as in `treadle linpack -n 10000`, or --demo");
    if (!paces_.empty() && (!weights_.empty() || !solution_.empty()))
      throw UsageError("--simulate has neither --weights nor --solution");
  }

  std::vector<Problem> problems_of(Request request, const std::string& device) const {
    const bool is_cuda = device.starts_with("cuda");
    if (wants_demo())
      request.sizes = {is_cuda || device.empty() ? 16384 : device == "ref" ? 100 : 3000};
    std::vector<Problem> problems;
    for (const std::int64_t n : request.sizes) {
      if (request.blocks.empty()) problems.push_back({n, is_cuda && n >= 16384 ? 1024 : 256});
      for (const std::int64_t block : request.blocks) problems.push_back({n, block});
    }
    for (const Problem& problem : problems) {
      if ((report_.devices.size() == 1 && !report_.is_simulation) ||
          problem.steps() <= max_shared_blocks)
        continue;
      throw Error(
          fmt::format("N = {} has {} blocks of {}, and at most {} can be shared; use a larger NB",
                      problem.n, problem.steps(), problem.block, max_shared_blocks));
    }
    return problems;
  }

  void simulate_all(const Request& request) {
    report_.is_simulation = true;
    for (std::size_t i = 0; i < paces_.size(); ++i)
      report_.devices.push_back(fmt::format("simulated {}", i));
    const std::vector<Problem> problems = problems_of(request, "");
    show(report_.opening());
    for (const Problem& problem : problems) {
      for (const Rule rule : rules_.empty() ? rules_named("all") : rules_) {
        report_.runs.push_back({problem, rule, simulate(problem, rule, paces_)});
        report_.runs.back().ideal_seconds = ideal_seconds(problem, paces_);
      }
    }
  }

  void solve_all(const Request& request) {
    const Device whole = open_device();
    const std::vector<Device> devices = whole.members();
    if (!weights_.empty() && weights_.size() != devices.size())
      throw UsageError(fmt::format("--weights has {} numbers for the devices {}", weights_.size(),
                                   whole.name()));
    // Devices are not kept in the order in which they were typed.
    for (std::size_t i = 0; i < weights_.size(); ++i)
      harness::note(
          fmt::format("device {}, {}, has the weight {:g}", i + 1, devices[i].name(), weights_[i]));
    if (devices.size() == 1 && !rules_.empty())
      throw UsageError("--share needs several devices, as in --device cuda+cpu, or --simulate");
    if (devices.size() > 1 && wants_tuning())
      throw UsageError("tune each device alone; together they then use what was found");
    if (rules_.empty()) rules_ = {devices.size() > 1 ? Rule::experience : Rule::fixed};
    for (const Device& device : devices)
      report_.devices.push_back(fmt::format("{} ({})", device.name(), device.description()));
    const std::vector<Problem> problems = problems_of(request, whole.name());
    if (std::ranges::all_of(devices, uses_host_memory)) {
      for (const Problem& problem : problems)
        require_host_memory(problem.n, problem.blocks() * problem.block);
    }
    Team team(devices);
    show(report_.opening());
    for (const Problem& problem : problems) {
      const std::vector<Speed> trial = team.trial(problem);
      for (const Rule rule : rules_) {
        report_.runs.push_back(solve(team, whole, {problem, rule}, trial));
        show(report_.lines_of(report_.runs.back()));
      }
    }
  }

  /// Replaces the trial's rates by those that the run is to start from.
  void settle_rates(std::vector<Speed>& speeds, const Device& whole, Run& run) const {
    if (!weights_.empty()) {
      double total = 0;
      for (const Speed& speed : speeds) total += speed.rate;
      for (std::size_t i = 0; i < speeds.size(); ++i)
        speeds[i].rate = total * weights_[i] / std::reduce(weights_.begin(), weights_.end());
      return;
    }
    for (std::size_t i = 0; i < speeds.size() && run.rule == Rule::experience; ++i) {
      const std::vector<double> saved = runtime::recall(experience_key(run.problem, whole, i));
      if (saved.empty()) continue;
      speeds[i].rate = saved[0];
      run.had_experience = true;
    }
    if (run.rule == Rule::experience && !run.had_experience)
      harness::note(
          "there is no experience of these devices and sizes yet, so a trial's rates are used");
    drop_unprofitable(speeds, run.problem);
    for (std::size_t i = 0; i < speeds.size(); ++i) {
      if (speeds[i].rate > 0) continue;
      harness::note(
          fmt::format("{} is left out, as passing it the panels would cost more than it adds",
                      whole.members()[i].name()));
    }
  }

  Run solve(Team& team, const Device& whole, Run run, std::vector<Speed> speeds) {
    const Problem& problem = run.problem;
    settle_rates(speeds, whole, run);
    harness::ProgressBar bar(fmt::format("N = {}", problem.n));
    const Solution solution = team.solve(problem, run.rule, speeds, bar.callback());
    run.course = solution.course;
    run.processor_seconds = solution.processor_seconds;
    run.used_vendor = solution.used_vendor;
    x_ = solution.x;
    const Value norms = team.norms(x_);
    run.norms = {norms["residual"].as<double>(), norms["a"].as<double>(), norms["x"].as<double>(),
                 norms["b"].as<double>()};
    for (std::size_t i = 0; i < speeds.size() && speeds.size() > 1; ++i) {
      if (const double rate = run.course.efforts[i].rate(); rate > 0)
        runtime::remember(experience_key(problem, whole, i), {rate});
    }
    return run;
  }

  void show(const std::string& text) {
    text_ += text;
    if (!wants_json()) harness::print(text);
  }

  std::string path_;
  std::string output_;
  std::string solution_;
  std::string plot_;
  std::optional<std::uint64_t> size_;
  std::optional<std::uint64_t> block_;
  std::vector<Rule> rules_;
  std::vector<double> weights_;
  std::vector<Pace> paces_;
  Report report_;
  std::string text_;
  Value x_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Linpack>(); }

}  // namespace treadle::linpack
