#include "linpack/report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/plot.hpp"

namespace treadle::linpack {
namespace {

constexpr double unit_roundoff = 0x1p-53;

std::string rule_line(char letter) { return std::string(80, letter) + '\n'; }

const char* name_of(Rule rule) { return rule_names[static_cast<std::size_t>(rule)]; }

double gflops_of(const Run& run) { return run.problem.flops() / run.course.seconds / 1e9; }

/// Each device's part of the updates' arithmetic.
std::vector<double> shares_of(const Course& course) {
  double total = 0;
  for (const Effort& effort : course.efforts) total += effort.flops;
  std::vector<double> shares;
  shares.reserve(course.efforts.size());
  for (const Effort& effort : course.efforts)
    shares.push_back(total > 0 ? effort.flops / total : 0);
  return shares;
}

}  // namespace

double Run::scaled_residual() const {
  return norms->residual / (unit_roundoff * (norms->a * norms->x + norms->b) * problem.height(0));
}

std::ptrdiff_t Report::failures() const {
  return std::ranges::count_if(runs, [this](const Run& run) { return has_failed(run); });
}

std::string Report::opening() const {
  if (is_simulation) return "A simulation: the devices and the times are modelled.\n";
  std::string text =
      rule_line('=') + "Treadle Linpack: HPL's system, operation count and residual test\n";
  for (const std::string& device : devices) text += fmt::format("Device: {}\n", device);
  if (is_tested())
    text += fmt::format("A test passes if its scaled residual is less than {:g}.\n", threshold);
  return text;
}

std::string Report::lines_of(const Run& run) const {
  if (is_simulation) return "";
  std::string text =
      rule_line('=') +
      "T/V                N    NB     P     Q               Time                 Gflops\n" +
      rule_line('-') +
      fmt::format("WR{:<10}{:8} {:5} {:5} {:5} {:18.2f}     {:18.4e}\n",
                  devices.size() > 1 ? name_of(run.rule) : "single", run.problem.n,
                  run.problem.block, 1, devices.size(), run.course.seconds, gflops_of(run));
  if (!is_tested()) return text;
  text += rule_line('-') +
          fmt::format("||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)= {:16.8e} ...... {}\n",
                      run.scaled_residual(), has_failed(run) ? "FAILED" : "PASSED");
  if (!has_failed(run)) return text;
  return text +
         fmt::format("||Ax-b||_oo = {:g}, ||A||_oo = {:g}, ||x||_oo = {:g}, ||b||_oo = {:g}\n",
                     run.norms->residual, run.norms->a, run.norms->x, run.norms->b);
}

std::string Report::closing() const {
  if (is_simulation) return side_by_side();
  std::string text =
      rule_line('=') +
      fmt::format("\nFinished {:6} tests with the following results:\n", runs.size());
  if (is_tested()) {
    text += fmt::format(
        "{:15} tests completed and passed residual checks,\n"
        "{:15} tests completed and failed residual checks.\n",
        std::ssize(runs) - failures(), failures());
  } else {
    text += fmt::format("{:15} tests completed without checking.\n", runs.size());
  }
  return devices.size() > 1 ? text + side_by_side() : text;
}

std::string Report::side_by_side() const {
  std::string text =
      fmt::format("\n{:>7} {:>5}  {:10} {:>9} {:>9}{} {:>6}  Shares, in %\n", "N", "NB", "Sharing",
                  "Seconds", "Gflops", is_simulation ? "  Of ideal" : "", "Moves");
  for (const Run& run : runs) {
    text += fmt::format("{:7} {:5}  {:10} {:9.3f} {:9.1f}", run.problem.n, run.problem.block,
                        name_of(run.rule), run.course.seconds, gflops_of(run));
    if (is_simulation) text += fmt::format("{:10.2f}", run.ideal_seconds / run.course.seconds);
    text += fmt::format(" {:6} ", run.course.moves);
    for (const double share : shares_of(run.course)) text += fmt::format(" {:3.0f}", 100 * share);
    text += '\n';
  }
  return text;
}

std::string Report::json() const {
  using Json = nlohmann::ordered_json;
  Json all = Json::array();
  for (const Run& run : runs) {
    Json& each = all.emplace_back(Json{{"n", run.problem.n},
                                       {"block", run.problem.block},
                                       {"share", name_of(run.rule)},
                                       {"seconds", run.course.seconds},
                                       {"gflops", gflops_of(run)},
                                       {"moves", run.course.moves},
                                       {"shares", shares_of(run.course)}});
    if (is_simulation) {
      each["ideal_seconds"] = run.ideal_seconds;
      continue;
    }
    each["processor_seconds"] = run.processor_seconds;
    each["vendor"] = run.used_vendor;
    each["had_experience"] = run.had_experience;
    each["norms"] = {{"residual", run.norms->residual},
                     {"a", run.norms->a},
                     {"x", run.norms->x},
                     {"b", run.norms->b}};
    each["scaled_residual"] = run.scaled_residual();
    if (is_tested()) each["passed"] = !has_failed(run);
  }
  return Json{{"simulation", is_simulation}, {"devices", devices}, {"runs", all}}.dump() + '\n';
}

std::string Report::plot() const {
  harness::Chart chart{
      fmt::format("N = {}, NB = {}{}", runs.back().problem.n, runs.back().problem.block,
                  is_simulation ? ", in simulation" : ""),
      "seconds", "work that is left, in %"};
  for (const Run& run : runs) {
    const Problem& problem = run.problem;
    if (problem.n != runs.back().problem.n || problem.block != runs.back().problem.block) continue;
    harness::Curve& curve = chart.curves.emplace_back(harness::Curve{name_of(run.rule)});
    for (std::int64_t step = 0; step < problem.steps(); ++step)
      curve.points.push_back(
          {run.course.panel_times[step], 100 * problem.flops(step) / problem.flops()});
    curve.points.push_back({run.course.seconds, 0});
  }
  harness::Figure figure(1);
  figure.add(chart);
  return figure.png();
}

}  // namespace treadle::linpack
