// `treadle solve`: checks the options and the outputs, reads the system, and reports on its
// solution.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/csv.hpp"
#include "formats/json.hpp"
#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/output_files.hpp"
#include "harness/ranks.hpp"
#include "matrix/files.hpp"
#include "solve/report.hpp"

namespace treadle::solve {
namespace {

using harness::Option;
using harness::UsageError;

/// A number between 0 and `high`.
Option bounded_option(std::string name, std::string placeholder, std::string help, double high,
                      std::optional<double>& target) {
  return {std::move(name), std::move(placeholder), std::move(help), Option::Count::optional,
          [&target, high](const std::string& text) {
            target = std::bit_cast<double>(formats::parse_number(text, Scalar::f64));
            if (!(*target > 0 && *target < high))
              throw Error(fmt::format("{} is not between 0 and {}", formats::quote(text), high));
          }};
}

Method method_named(const std::string& name) {
  const auto* found = std::ranges::find(method_names, formats::lower_case(name));
  if (found != method_names.end()) return static_cast<Method>(found - method_names.begin());
  throw Error(fmt::format("{} is none of {}", formats::quote(name), fmt::join(method_names, ", ")));
}

class Solve : public harness::Application, public harness::RankAware {
 public:
  std::string summary() const override {
    return "Solve a system of linear equations, sparse or dense";
  }

  harness::Ranks ranks() const override {
    return settings_.method == Method::jacobi ? harness::Ranks::together
                                              : harness::Ranks::first_alone;
  }

  void run() override {
    require_usage();
    if (wants_demo() && plot_.empty() && settings_.method != Method::lu) plot_ = "solve-demo.png";
    require_places();
    const System system = wants_demo()
                              ? sample_system(type_)
                              : read_system(files_[0], files_.size() > 1 ? files_[1] : "", type_);
    const Device device = open_device();
    std::vector<Solution> solutions;
    for (const Settings& settings : runs()) solutions.push_back(solve(system, settings, device));
    if (!harness::is_first_rank()) return;

    const auto failed = std::ranges::find_if(
        solutions, [](const Solution& each) { return each.status != Status::converged; });
    const bool has_failed = failed != solutions.end();
    const Solution& last = has_failed ? *failed : solutions.back();
    harness::OutputFiles files;
    // The plot also shows how a method failed.
    if (!plot_.empty()) files.add(plot_, plot_of(system, solutions));
    if (const std::string warning = warning_of(system, last); !warning.empty())
      harness::note(warning);
    if (!has_failed && !output_.empty()) files.add(output_, last.x);
    files.commit();
    if (wants_json()) print_json(system, solutions, device);
    if (has_failed) throw Error(failure_of(system, last));
    if (!wants_json()) print_text(system, solutions);
  }

 private:
  void declare_own(harness::Options& options) override {
    options.texts("FILES", "",
                  "The matrix A, and b (default: ones), as .mtx, .npy, .csv or .json files",
                  files_);
    options.text("-o,--output", "FILE", "The solution, in any of those formats (default: print it)",
                 output_);
    options.add({"--method", "NAME",
                 fmt::format("{} (default: by the matrix's size and symmetry)",
                             fmt::join(method_names, ", ")),
                 Option::Count::optional,
                 [this](const std::string& name) { settings_.method = method_named(name); }});
    options.add(
        bounded_option("--tolerance,--tol", "T",
                       "The most that |b - Ax| / |b| may be (default: 1e-8, or in f32 1e-4)", 1,
                       settings_.tolerance));
    options.whole_number("--iterations", "When to give up (default: 100000)", settings_.limit, 1,
                         INT64_MAX);
    options.add(bounded_option("--omega", "W", "The factor of sor (default: estimated as it goes)",
                               2, settings_.omega));
    options.add(matrix::type_option(type_));
    options.file("--plot", {".png"}, "Draw the residual against the iterations", plot_);
  }

  void require_usage() const {
    if (wants_demo() != files_.empty() || files_.size() > 2) {
      throw UsageError(
          "give either a matrix and perhaps b, as in `treadle solve A.mtx b.csv --method cg -o "
          "x.csv`, or --demo");
    }
    if (settings_.omega && settings_.method != Method::sor)
      throw UsageError("--omega needs --method sor");
    if (settings_.method == Method::lu && (settings_.limit || !plot_.empty()))
      throw UsageError("lu does not iterate, so it has neither --iterations nor --plot");
  }

  void require_places() const {
    for (const std::string& path : files_) matrix::format_of(path);
    if (!output_.empty()) matrix::format_of(output_);
    harness::require_outputs({output_, plot_}, files_);
  }

  /// The sample compares the iterative methods.
  std::vector<Settings> runs() const {
    Settings settings = settings_;
    settings.must_iterate = settings_.limit || !plot_.empty();
    if (!wants_demo() || settings.method) return {settings};
    std::vector<Settings> all;
    for (const Method method :
         {Method::jacobi, Method::gauss_seidel, Method::sor, Method::bicgstab, Method::cg}) {
      settings.method = method;
      all.push_back(settings);
    }
    return all;
  }

  void print_text(const System& system, const std::vector<Solution>& solutions) const {
    std::string text;
    for (const Solution& solution : solutions) text += summary_of(system, solution) + '\n';
    if (wants_demo() && !plot_.empty()) text += fmt::format("the plot is in {}\n", plot_);
    if (wants_demo() || !output_.empty()) return harness::print(text);
    text.pop_back();
    harness::note(text);
    harness::print(formats::write_csv(solutions[0].x, solutions[0].x.type()));
  }

  void print_json(const System& system, const std::vector<Solution>& solutions,
                  const Device& device) const {
    using Json = nlohmann::ordered_json;
    Json reports = Json::array();
    for (const Solution& solution : solutions) {
      Json report = json_of(system, solution);
      report["device"] = device.name();
      if (solution.status == Status::converged && !output_.empty()) report["output"] = output_;
      if (solution.status == Status::converged && output_.empty() && !wants_demo())
        report["x"] = Json::parse(formats::write_json(solution.x, solution.x.type()));
      reports.push_back(std::move(report));
    }
    // A file's name need not be UTF-8, and JSON must be.
    const Json& whole = reports.size() == 1 ? reports[0] : reports;
    harness::print(whole.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
  }

  std::vector<std::string> files_;
  std::string output_;
  std::string plot_;
  std::optional<Scalar> type_;
  Settings settings_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Solve>(); }

}  // namespace treadle::solve
