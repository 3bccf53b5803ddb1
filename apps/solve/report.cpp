#include "solve/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <regex>

#include "base/cluster/launcher.hpp"
#include "harness/plot.hpp"

namespace treadle::solve {
namespace {

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view status_name(Status status) {
  constexpr std::array names{"converged",  "out-of-iterations", "diverged",      "stalled",
                             "broke-down", "not-definite",      "zero-diagonal", "not-finite",
                             "unbalanced", "singular",          "underflow",     "overflow"};
  return names.at(static_cast<std::size_t>(status));
}

/// In three digits, rounded up so that it still holds.
std::string bound_text(double bound) {
  const std::string nearest = fmt::format("{:.2e}", bound);
  const double shown = std::strtod(nearest.c_str(), nullptr);
  if (!(shown < bound)) return nearest;
  return fmt::format("{:.2e}", shown + std::pow(10, std::floor(std::log10(bound)) - 2));
}

std::string dominance_text(double q) {
  return q < 0.99999 ? fmt::format("{:.6g}", q) : fmt::format("1 - {:.2g}", 1 - q);
}

std::string attempts_text(const Solution& solution) {
  std::string text;
  for (const Attempt& attempt : solution.attempts) {
    text += fmt::format("{}{} failed ({})", text.empty() ? "" : ", then ", name_of(attempt.method),
                        status_name(attempt.status));
  }
  return text;
}

bool is_only_rounding(const Solution& solution) {
  return solution.status == Status::converged && solution.residual > solution.tolerance;
}

std::string rounding_text(const Solution& solution) {
  const double balanced = solution.balanced_residual.value_or(solution.residual);
  if (balanced >= solution.residual)
    return "the residual is only rounding, of terms in A x that are far larger than b";
  return fmt::format(
      "the residual is only rounding in badly scaled rows: with the rows scaled alike it is {:.1e}",
      balanced);
}

std::string condition_text(const Solution& solution) {
  return fmt::format("its condition number is {}{:.1e}",
                     solution.is_condition_known ? "" : "at least ", solution.condition);
}

/// Over the later half of the iterations, since a residual may swing from one to the next.
double late_rate(const Solution& solution) {
  const harness::Point last = solution.history.back();
  const harness::Point middle =
      *std::find_if(solution.history.rbegin(), solution.history.rend(),
                    [&](const harness::Point& point) { return point.x <= last.x / 2; });
  return std::pow(last.y / middle.y, 1 / (last.x - middle.x));
}

std::string advice_for(const Solution& solution) {
  const bool is_sweep = solution.method <= Method::sor;
  const bool is_regular = solution.is_condition_known || solution.bounds;
  if (!solution.attempts.empty()) {
    return fmt::format("{}try --method lu",
                       is_regular ? "" : "the matrix may be singular or nearly so; ");
  }
  const char* cause = is_sweep && !solution.bounds ? "the diagonal does not dominate; "
                      : solution.omega > 1         ? "omega may be too large; "
                      : is_regular                 ? ""
                                                   : "the matrix may be singular; ";
  const bool may_be_rounding = !is_sweep && solution.x.scalar() == Scalar::f32;
  return fmt::format("{}try {}--method {}{}lu", cause, may_be_rounding ? "--type f64, or " : "",
                     is_sweep && solution.may_suit_cg ? "cg, " : "",
                     solution.method == Method::bicgstab ? "" : "bicgstab or ");
}

std::string unfinished(const Solution& solution) {
  const std::string text = fmt::format(
      "ran out of iterations: after {} the residual is {:.2e}, and the tolerance is {:g}",
      solution.iterations, solution.residual, solution.tolerance);
  const double needed =
      std::log(solution.tolerance / solution.residual) / std::log(late_rate(solution));
  if (needed > 0 && needed < 1e9) {
    return fmt::format("{}; at this rate it needs about {:.0f} more, so raise --iterations", text,
                       std::ceil(needed));
  }
  return fmt::format("{}; it is not falling; {}", text, advice_for(solution));
}

std::string divergence(const Solution& solution) {
  if (solution.method == Method::lu) return "finds a solution that overflows";
  const std::string course =
      std::isfinite(solution.history.back().y)
          ? fmt::format("the residual is {:.1e}, and of late each multiplies it by {:.3g}",
                        solution.residual, late_rate(solution))
          : "the numbers overflow";
  return fmt::format("diverges: after {} {}; {}", counted(solution.iterations, "iteration"), course,
                     advice_for(solution));
}

std::string cause_of(const System& system, const Solution& solution) {
  const std::string taken = counted(solution.iterations, "iteration");
  switch (solution.status) {
    case Status::out_of_iterations: return unfinished(solution);
    case Status::diverged: return divergence(solution);
    case Status::stalled:
      return fmt::format(
          "cannot reach the tolerance of {:g}: rounding in {} holds the residual at {:.1e}; {}{}",
          solution.tolerance, name_of(system.type), solution.residual,
          solution.residual < hopeless_residual ? "raise --tolerance" : "scale the rows alike",
          system.type == Scalar::f32 ? ", or use --type f64" : "");
    case Status::singular:
      return fmt::format("finds no solution: the matrix is singular or nearly so, and {}{}",
                         condition_text(solution),
                         system.type == Scalar::f32 ? "; --type f64 keeps more digits" : "");
    case Status::underflow:
      return fmt::format("underflows: the solution or b is too small for {}; scale b up{}",
                         name_of(system.type),
                         system.type == Scalar::f32 ? ", or use --type f64" : "");
    case Status::overflow:
      return fmt::format("overflows: the solution is too large for {}; scale b down{}",
                         name_of(system.type),
                         system.type == Scalar::f32 ? ", or use --type f64" : "");
    case Status::broke_down:
      return fmt::format(
          "broke down after {}: its next step would divide by zero, even after a restart; try "
          "--method "
          "lu",
          taken);
    case Status::not_definite:
      return "needs a definite matrix, but this one is indefinite or singular; try --method "
             "bicgstab or lu";
    case Status::unbalanced:
      return fmt::format(
          "meets the tolerance only in the largest rows: with the rows scaled alike the residual "
          "is {:.1e}; scale them, or try --method lu",
          solution.balanced_residual.value_or(0));
    default:
      // The system was checked as it was read, so only its rounding can be at fault.
      return "cannot start, since an element is out of the range of f32; use --type f64";
  }
}

}  // namespace

std::string summary_of(const System& system, const Solution& solution) {
  std::string text = fmt::format("{}: {} in {}, ", name_of(solution.method),
                                 counted(system.size(), "unknown"), name_of(system.type));
  if (solution.method != Method::lu) text += counted(solution.iterations, "iteration") + ", ";
  text += fmt::format("residual {:.2e}, {:.3f} s", solution.residual, solution.seconds);
  if (cluster::size() > 1) text += fmt::format(" on {} ranks", cluster::size());
  if (solution.omega) text += fmt::format(", omega {:.4g}", *solution.omega);
  if (solution.colours > 0) text += ", " + counted(solution.colours, "colour");
  if (solution.diagonals > 0) text += ", a band of " + counted(solution.diagonals, "diagonal");
  if (solution.is_condition_known)
    text += fmt::format(", condition number {:.1e}", solution.condition);
  if (!solution.attempts.empty())
    text += fmt::format("\n{}, so {} took over", attempts_text(solution), name_of(solution.method));
  if (is_only_rounding(solution)) text += '\n' + rounding_text(solution);
  if (!solution.bounds) return text;
  const Bounds& bounds = *solution.bounds;
  text += fmt::format(
      "\nthe matrix is strictly diagonally dominant (q = {}), so no element is "
      "off by more than {}",
      dominance_text(bounds.dominance), bound_text(bounds.a_posteriori));
  if (bounds.a_priori)
    text += fmt::format("; a priori, in exact arithmetic, by {}", bound_text(*bounds.a_priori));
  return text;
}

std::string failure_of(const System& system, const Solution& solution) {
  return fmt::format("{}: {}{}{} {}", system.name, attempts_text(solution),
                     solution.attempts.empty() ? "" : ", and ", name_of(solution.method),
                     cause_of(system, solution));
}

std::string warning_of(const System& system, const Solution& solution) {
  const bool is_single = system.type == Scalar::f32;
  if (solution.status == Status::singular) return "";
  if (solution.is_doubtful) {
    return fmt::format(
        "warning: {} is nearly singular: {}, so a small residual may hide a large error{}",
        system.name, condition_text(solution), is_single ? "; --type f64 keeps more digits" : "");
  }
  if (solution.relative_error >= 0.1) {
    return fmt::format(
        "warning: no digit of the solution is sure: {} allows an error of {:.2g} times its "
        "greatest "
        "element; lower --tolerance{}",
        solution.bounds ? "the error bound" : "the condition number times the residual",
        solution.relative_error, is_single ? ", or use --type f64" : "");
  }
  if (solution.status != Status::converged || solution.is_condition_checked) return "";
  return fmt::format(
      "warning: the condition of {} was not checked, since a trial with a random b did not "
      "converge; it may be singular or nearly so",
      system.name);
}

std::string reworded(const std::string& message) {
  std::smatch found;
  // The place is in the inverse, which the user has not asked for.
  if (const std::size_t place = message.find("the result overflows"); place != message.npos)
    return message.substr(0, place) + "its inverse overflows; scale the matrix up";
  if (std::regex_search(message, found, std::regex(R"((\d+), counting from 0,?)")))
    return fmt::format("{}{}{}", found.prefix().str(), std::stoll(found[1]) + 1,
                       found.suffix().str());
  if (std::regex_search(message, found, std::regex(R"((condition number is )(\d[\d.e+]*)$)"))) {
    return fmt::format("{}{}{:.1e}", found.prefix().str(), found.str(1),
                       std::strtod(found.str(2).c_str(), nullptr));
  }
  return message;
}

nlohmann::ordered_json json_of(const System& system, const Solution& solution) {
  nlohmann::ordered_json report{
      {"method", name_of(solution.method)}, {"status", status_name(solution.status)},
      {"type", name_of(system.type)},       {"unknowns", system.size()},
      {"entries", system.all_entries},      {"residual", solution.residual},
      {"seconds", solution.seconds},        {"nearly_singular", solution.is_doubtful}};
  if (solution.method != Method::lu) {
    report["format"] = solution.diagonals > 0 ? "band" : "csr";
    report["tolerance"] = solution.tolerance;
    report["iterations"] = solution.iterations;
    report["rate"] = late_rate(solution);
  }
  if (cluster::size() > 1) report["ranks"] = cluster::size();
  if (solution.omega) report["omega"] = *solution.omega;
  if (solution.colours > 0) report["colours"] = solution.colours;
  report[solution.is_condition_known ? "condition" : "condition_at_least"] = solution.condition;
  report["condition_checked"] = solution.is_condition_checked;
  if (solution.balanced_residual) report["balanced_residual"] = *solution.balanced_residual;
  if (is_only_rounding(solution)) report["note"] = rounding_text(solution);
  if (const std::string warning = warning_of(system, solution); !warning.empty())
    report["warning"] = warning;
  for (const Attempt& attempt : solution.attempts) {
    report["attempts"].push_back(
        {{"method", name_of(attempt.method)}, {"status", status_name(attempt.status)}});
  }
  if (solution.bounds) {
    report["dominance"] = solution.bounds->dominance;
    report["error_bound"] = solution.bounds->a_posteriori;
    if (solution.bounds->a_priori) report["a_priori_bound"] = *solution.bounds->a_priori;
  }
  if (solution.status != Status::converged) report["error"] = failure_of(system, solution);
  return report;
}

std::string plot_of(const System& system, const std::vector<Solution>& solutions) {
  harness::LogChart chart{.title = std::filesystem::path(system.name).filename(),
                          .across_label = "iterations",
                          .up_label = "|b - Ax| / |b|",
                          .rule = solutions.at(0).tolerance};
  for (const Solution& solution : solutions)
    chart.curves.push_back({std::string(name_of(solution.method)), solution.history});
  harness::Figure figure(1);
  figure.add(chart);
  return figure.png();
}

}  // namespace treadle::solve
