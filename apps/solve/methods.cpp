#include "solve/methods.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <chrono>
#include <cmath>
#include <map>

#include "formats/convert.hpp"
#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/progress.hpp"
#include "matrix/operations.hpp"
#include "solve/traits.hpp"

extern "C" const TreadleCode* const treadle_code_solve[];

namespace treadle::solve {
namespace {

constexpr std::int64_t default_limit = 100'000;
/// Factoring this many rows takes a fraction of a second.
constexpr std::int64_t small_size = 1500;
/// The dense matrix then has 2^30 elements.
constexpr std::int64_t most_dense_rows = 32'768;

class Solver {
 public:
  Solver(const System& system, const Settings& settings, const Device& device)
      : system_(system), settings_(settings), device_(device), traits_(system, inspect()) {}

  Solution run() && {
    traits_.require_sound();
    const bool is_small = system_.size() <= small_size;
    solution_.may_suit_cg = traits_.suits_conjugate_gradients();
    const Method iterative = solution_.may_suit_cg ? Method::cg : Method::bicgstab;
    solution_.method =
        settings_.method.value_or(is_small && !settings_.must_iterate ? Method::lu : iterative);
    solution_.tolerance = settings_.tolerance.value_or(is_single() ? 1e-4 : 1e-8);
    traits_.require_suited_to(solution_.method);
    if (is_small && solution_.method != Method::lu) find_condition();

    const auto start = std::chrono::steady_clock::now();
    if (solution_.method == Method::lu) {
      factor();
    } else {
      iterate();
    }
    solution_.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    Arguments doubt{{"condition", Value::of(solution_.condition)},
                    {"is_single", Value::of(is_single())}};
    // An iterate that has run away says nothing of the matrix.
    const bool is_telling = solution_.is_condition_known || solution_.residual <= 1;
    solution_.is_doubtful = is_telling && call_own("is_nearly_singular", doubt).as<bool>();
    return std::move(solution_);
  }

 private:
  bool is_single() const { return system_.type == Scalar::f32; }
  double epsilon() const { return is_single() ? FLT_EPSILON : DBL_EPSILON; }

  Value call_own(const std::string& label, Arguments& arguments, const CallOptions& options = {}) {
    return functions_.try_emplace(label, treadle_code_solve, "solve", label)
        .first->second.call(arguments, device_, options);
  }

  Value inspect() {
    Arguments arguments = system_.arguments();
    arguments["epsilon"] = Value::of(epsilon());
    return call_own("inspect", arguments);
  }

  Value working(const Value& array, const std::string& name) const {
    if (!is_single()) return array;
    try {
      return formats::convert(array, system_.type, name);
    } catch (const Error&) {
      throw Error(fmt::format("{}: an element is too large for f32; use --type f64", name));
    }
  }

  /// Throws if the matrix is singular.
  Value invert(const Value& dense, const Device& device) {
    const matrix::Answer answer = matrix::compute("inverse", {{system_.name, dense}}, device);
    solution_.condition = answer.condition.value_or(0);
    solution_.is_condition_known = true;
    return answer.result;
  }

  /// An iteration can converge on a singular matrix, to one solution among many.
  void find_condition() {
    try {
      // Loading a vendor's library would take longer than the work.
      invert(system_.dense(), device_.without_vendor());
    } catch (const Error& cause) {
      // Elimination may also overflow or be unstable, which says nothing against iterating.
      const std::string_view text = cause.what();
      if (text.find("is unstable") == text.npos && text.find("overflows") == text.npos) throw;
    }
  }

  /// It shares the code of `treadle matrix inverse`, which is slow to build.
  void factor() {
    if (system_.size() > most_dense_rows) {
      throw Error(fmt::format(
          "{}: lu works on the dense matrix, of at most {} rows, but this has {}; try --method cg "
          "or bicgstab",
          system_.name, most_dense_rows, system_.size()));
    }
    Arguments arguments = system_.arguments();
    arguments["inverse"] = invert(working(system_.dense(), system_.name), device_);
    const Value x = call_own(fmt::format("refine<{}>", name_of(system_.type)), arguments);
    solution_.x = working(x, "the solution");
    const double terms = assess();
    // Unless more was asked for, it is enough that only rounding is left.
    const bool is_enough = !settings_.tolerance && solution_.residual <= 64 * epsilon() * terms;
    if (!std::isfinite(solution_.residual)) {
      solution_.status = Status::diverged;
    } else if (!is_within_tolerance() && !is_enough) {
      solution_.status = Status::stalled;
    }
  }

  void iterate() {
    Arguments arguments = system_.arguments();
    arguments["values"] = working(system_.values, system_.name);
    arguments["b"] = working(system_.b, system_.b_name);
    arguments["x"] = Value::zeros(system_.type, {system_.size()});
    arguments["omega"] = Value::of(settings_.omega.value_or(0));
    // The method's own residual is rounded, so it may have to aim a little lower.
    double aim = solution_.tolerance;
    bool goes_on = true;
    while (goes_on) {
      iterate_to(aim, arguments);
      // A matrix shows that it is not definite only as the iteration goes.
      if (solution_.status == Status::not_definite && !settings_.method) {
        solution_.method = Method::bicgstab;
      } else if (is_within_tolerance() && solution_.status != Status::not_definite) {
        const bool hides_rows = solution_.balanced_residual > std::sqrt(solution_.tolerance);
        solution_.status = hides_rows ? Status::unbalanced : Status::converged;
        goes_on = false;
      } else if (solution_.status == Status::converged && aim < solution_.tolerance / 8) {
        solution_.status = Status::stalled;
        goes_on = false;
      } else {
        goes_on = solution_.status == Status::converged;
        aim *= 0.7;
      }
    }
  }

  void iterate_to(double aim, Arguments& arguments) {
    arguments["method"] = Value::of(static_cast<std::int32_t>(solution_.method));
    arguments["tolerance"] = Value::of(aim);
    arguments["limit"] = Value::of(limit() - solution_.iterations);
    const Value result = call_own(fmt::format("iterate<{}>", name_of(system_.type)), arguments,
                                  {.print = [this](const std::string& line) { watch(line); }});
    const Value& report = result["report"];
    solution_.x = arguments["x"];
    solution_.status = static_cast<Status>(report["status"].as<std::int32_t>());
    solution_.iterations += report["iterations"].as<std::int64_t>();
    solution_.colours = report["colours"].as<std::int64_t>();
    solution_.diagonals = solution_.colours > 0 ? 0 : result["diagonals"].as<std::int64_t>();
    if (solution_.method == Method::sor) solution_.omega = report["omega"].as<double>();
    assess();
  }

  void watch(std::string_view line) {
    const auto number = [](std::string_view word) {
      return std::bit_cast<double>(formats::parse_number(word, Scalar::f64));
    };
    const std::size_t gap = line.find(' ');
    const double iterations =
        static_cast<double>(solution_.iterations) + number(line.substr(0, gap));
    const double residual = number(line.substr(gap + 1));
    solution_.history.push_back({iterations, residual});
    const double share = std::fmax(iterations / static_cast<double>(limit()),
                                   std::log(residual) / std::log(solution_.tolerance));
    const auto reached = static_cast<std::int64_t>(std::fmin(share, 1) * bar_length);
    if (advance_bar_) {
      bar_.rename(fmt::format("iteration {}, residual {:.1e}", iterations, residual));
      advance_bar_(std::max<std::int64_t>(reached - bar_reached_, 0), bar_length);
    }
    bar_reached_ = std::max(bar_reached_, reached);
  }

  /// Gives the size of the terms that cancel in the residual.
  double assess() {
    Arguments arguments = system_.arguments();
    arguments["x"] = formats::convert(solution_.x, Scalar::f64, "the solution");
    const Value found = call_own("assess", arguments);
    solution_.residual = found["residual"].as<double>();
    const auto balanced = found["balanced"].as<double>();
    solution_.balanced_residual = balanced > 1000 * found["plain"].as<double>() ? balanced : 0;
    const auto terms = found["terms"].as<double>();
    if (!solution_.is_condition_known) solution_.condition = terms;
    bound_error(found["step"].as<double>());
    return terms;
  }

  void bound_error(double next_step) {
    const double dominance = traits_.dominance();
    // Rounding can make a row that only balances look dominant.
    if (!(dominance < 1 - 1e-12)) return;
    solution_.bounds = {dominance, {}, next_step / (1 - dominance)};
    // An estimated omega changes as the iteration goes.
    if (solution_.method > Method::sor || (solution_.omega && !settings_.omega)) return;
    const double omega = solution_.omega.value_or(1);
    const double contraction = std::abs(1 - omega) + omega * dominance;
    if (contraction >= 1) return;
    solution_.bounds->a_priori =
        std::pow(contraction, solution_.iterations) * traits_.first_step() / (1 - dominance);
  }

  bool is_within_tolerance() const { return solution_.residual <= solution_.tolerance; }
  std::int64_t limit() const {
    return static_cast<std::int64_t>(settings_.limit.value_or(default_limit));
  }

  static constexpr std::int64_t bar_length = 100'000;

  const System& system_;
  const Settings& settings_;
  const Device& device_;
  std::map<std::string, harness::OwnFunction> functions_;
  Traits traits_;
  Solution solution_;
  harness::ProgressBar bar_{"", bar_length};
  std::function<void(std::int64_t, std::int64_t)> advance_bar_ = bar_.callback();
  std::int64_t bar_reached_ = 0;
};

}  // namespace

Solution solve(const System& system, const Settings& settings, const Device& device) {
  return Solver(system, settings, device).run();
}

}  // namespace treadle::solve
