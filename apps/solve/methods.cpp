#include "solve/methods.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <chrono>
#include <cmath>
#include <map>

#include "base/cluster/collectives.hpp"
#include "formats/convert.hpp"
#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/progress.hpp"
#include "matrix/operations.hpp"
#include "solve/ranks.hpp"
#include "solve/report.hpp"
#include "solve/traits.hpp"

extern "C" const TreadleCode* const treadle_code_solve[];

namespace treadle::solve {
namespace {

constexpr std::int64_t default_limit = 100'000;
/// Factoring this many rows takes a fraction of a second.
constexpr std::int64_t small_size = 1500;
/// The dense matrix then has 2^30 elements.
constexpr std::int64_t most_dense_rows = 32'768;
/// Factoring this many takes seconds, which is better than to fail.
constexpr std::int64_t last_resort_size = 5000;
/// The trial of the condition gets this many iterations, or four times those of the solution.
constexpr std::int64_t least_trial_limit = 5000;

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
    traits_.require_range();
    if (is_small && solution_.method != Method::lu) find_condition();
    if (cluster::size() > 1) compile_for_ranks();

    const auto start = std::chrono::steady_clock::now();
    attempt();
    while (const std::optional<Method> next = next_method()) {
      start_over(*next);
      attempt();
    }
    solution_.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (solution_.status == Status::converged) judge_accuracy();
    solution_.is_doubtful = is_nearly_singular(solution_.condition);
    solution_.x = gathered(solution_.x);
    return std::move(solution_);
  }

 private:
  bool is_single() const { return system_.type == Scalar::f32; }
  double epsilon() const { return is_single() ? FLT_EPSILON : DBL_EPSILON; }

  Value call_own(const std::string& label, Arguments& arguments, const CallOptions& options = {}) {
    return functions_.try_emplace(label, treadle_code_solve, "solve", label)
        .first->second.call(arguments, device_, options);
  }

  /// Few runs have several ranks, so their iteration is compiled at its first use.
  Value call_iterate(Arguments& arguments, const CallOptions& options) {
    const std::string label = fmt::format("iterate<{}>", name_of(system_.type));
    if (cluster::size() == 1) {
      arguments["method"] = Value::of(static_cast<std::int32_t>(solution_.method));
      arguments["omega"] = Value::of(settings_.omega.value_or(0));
      return call_own(label, arguments, options);
    }
    arguments["halo"] = system_.halo;
    static std::map<std::string, harness::OwnFunction> shared;
    return shared.try_emplace(label, "solve_ranks", label)
        .first->second.call(arguments, device_, options);
  }

  /// That is no part of the reported time.
  void compile_for_ranks() {
    Arguments arguments = first_arguments();
    arguments["tolerance"] = Value::of(1.0);
    arguments["limit"] = Value::of(std::int64_t{0});
    call_iterate(arguments, {.print = [](const std::string&) {}});
  }

  Value inspect() {
    Arguments arguments = system_.arguments_with_halo();
    arguments["epsilon"] = Value::of(epsilon());
    // The methods divide by the diagonal.
    arguments["least"] = Value::of(is_single() ? 1.0 / FLT_MAX : 1 / DBL_MAX);
    return call_own("inspect", arguments);
  }

  bool is_nearly_singular(double condition) {
    Arguments arguments{{"condition", Value::of(condition)}, {"is_single", Value::of(is_single())}};
    return call_own("is_nearly_singular", arguments).as<bool>();
  }

  /// A method's own account of its failure yields to a cause that lies in the system.
  void attempt() {
    if (solution_.method == Method::lu) {
      factor();
    } else {
      iterate();
    }
    if (solution_.status == Status::converged) return;
    if (const std::optional<Status> failure = traits_.range_failure()) {
      solution_.status = *failure;
    } else if (shows_singular()) {
      solution_.status = Status::singular;
    }
  }

  /// An iterate that rounding holds this far from `b` has grown along a vector that `A` loses.
  bool shows_singular() {
    return solution_.status == Status::stalled && solution_.residual >= hopeless_residual &&
           is_nearly_singular(solution_.condition);
  }

  /// What to try after a failure that another method may not share.
  std::optional<Method> next_method() const {
    const Status status = solution_.status;
    const bool is_methods_fault =
        status == Status::diverged || status == Status::broke_down ||
        status == Status::not_definite || status == Status::unbalanced ||
        (status == Status::stalled && solution_.residual >= hopeless_residual) ||
        (status == Status::out_of_iterations && !settings_.limit);
    if (settings_.method || !is_methods_fault || solution_.method == Method::lu) return {};
    if (solution_.method == Method::cg) return Method::bicgstab;
    if (solution_.method == Method::bicgstab && traits_.suits_sweeps()) return Method::sor;
    if (settings_.must_iterate || system_.size() > last_resort_size) return {};
    return Method::lu;
  }

  void start_over(Method method) {
    solution_.attempts.push_back({solution_.method, solution_.status});
    solution_.method = method;
    solution_.status = Status::converged;
    solution_.iterations = solution_.colours = solution_.diagonals = 0;
    solution_.omega.reset();
    solution_.history.clear();
  }

  void judge_accuracy() {
    const std::optional<Bounds>& bounds = solution_.bounds;
    if (bounds && !is_nearly_singular((1 + bounds->dominance) / (1 - bounds->dominance)))
      solution_.is_condition_checked = true;
    if (!solution_.is_condition_checked) try_condition();
    const double error = bounds ? bounds->a_posteriori : solution_.condition * measured("rest");
    if (measured("size") > 0) solution_.relative_error = error / measured("size");
  }

  /// `b` may miss the directions in which the matrix is weak, but a random right side does not.
  void try_condition() {
    System system = system_;
    Arguments arguments = system_.arguments();
    arguments["first_row"] = Value::of(system_.first_row);
    system.b = call_own("random_side", arguments);
    system.type = Scalar::f64;
    const Settings settings{.limit = std::max(least_trial_limit, 4 * solution_.iterations)};
    Solver trial(system, settings, device_);
    Solution& found = trial.solution_;
    // Each direction has about 1 / sqrt(n) of that side.
    found.tolerance = 1e-3 / std::sqrt(static_cast<double>(system.size()));
    const bool tries_cg = solution_.may_suit_cg && solution_.method < Method::cg;
    found.method = tries_cg ? Method::cg : solution_.method;
    trial.iterate();
    if (tries_cg && found.status == Status::not_definite) {
      trial.start_over(solution_.method);
      trial.iterate();
    }
    solution_.condition = std::max(solution_.condition, found.condition);
    solution_.is_condition_checked = found.status == Status::converged;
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
    try {
      const matrix::Answer answer = matrix::compute("inverse", {{system_.name, dense}}, device);
      solution_.condition = answer.condition.value_or(0);
      solution_.is_condition_known = solution_.is_condition_checked = true;
      return answer.result;
    } catch (const Error& cause) {
      throw Error(reworded(cause.what()));
    }
  }

  /// An iteration can converge on a singular matrix, to one solution among many.
  void find_condition() {
    const Value dense = gathered(system_.dense());
    try {
      // Loading a vendor's library would take longer than the work.
      if (cluster::rank() == 0) invert(dense, device_.without_vendor());
    } catch (const Error& cause) {
      // Elimination may also overflow or be unstable, which says nothing against iterating.
      const std::string_view text = cause.what();
      if (text.find("is unstable") == text.npos && text.find("overflows") == text.npos) throw;
    }
    cluster::all_reduce(Combine::max, Scalar::f64, &solution_.condition, 1);
    cluster::all_reduce(Combine::bit_or, Scalar::boolean, &solution_.is_condition_known, 1);
    solution_.is_condition_checked = solution_.is_condition_known;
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
    assess();
    // Unless more was asked for, it is enough that only rounding is left.
    const bool is_enough =
        !settings_.tolerance && solution_.residual <= 64 * epsilon() * measured("terms");
    if (!std::isfinite(solution_.residual)) {
      solution_.status = Status::diverged;
    } else if (!is_within_tolerance() && !is_enough) {
      solution_.status = Status::stalled;
    }
  }

  Arguments first_arguments() const {
    Arguments arguments = system_.arguments();
    arguments["values"] = working(system_.values, system_.name);
    arguments["b"] = working(system_.b, system_.b_name);
    arguments["x"] = Value::zeros(system_.type, {system_.rows()});
    return arguments;
  }

  void iterate() {
    Arguments arguments = first_arguments();
    const double tolerance = solution_.tolerance;
    double aim = tolerance;
    iterate_to(aim, arguments);
    // The method's own residual is rounded, so it may have to aim a little lower.
    while (solution_.status == Status::converged && !is_within_tolerance() && aim > tolerance / 8) {
      aim *= 0.7;
      iterate_to(aim, arguments);
    }
    balance(arguments);
    if (solution_.status == Status::not_definite) return;
    const std::optional<double> balanced = solution_.balanced_residual;
    if (is_within_tolerance()) {
      solution_.status = balanced > std::sqrt(tolerance) ? Status::unbalanced : Status::converged;
    } else if (solution_.status == Status::converged || solution_.status == Status::stalled) {
      // Unless more was asked for, it is enough that only the rounding of large rows is left.
      const bool is_enough = !settings_.tolerance && balanced && *balanced <= tolerance;
      solution_.status = is_enough ? Status::converged : Status::stalled;
    }
  }

  /// Large rows can end the iteration, by their residual or their rounding, before the small ones
  /// are solved.
  void balance(Arguments& arguments) {
    double earlier = INFINITY;
    while (solution_.balanced_residual > solution_.tolerance) {
      const double balanced = solution_.balanced_residual.value_or(0);
      const double own = solution_.history.back().y;
      const bool can_gain = solution_.status == Status::stalled
                                ? balanced < 0.99 * earlier
                                : solution_.status == Status::converged && own > 0;
      if (!can_gain) return;
      earlier = balanced;
      iterate_to(std::min(own, solution_.tolerance) * solution_.tolerance / balanced / 2,
                 arguments);
    }
  }

  void iterate_to(double aim, Arguments& arguments) {
    arguments["tolerance"] = Value::of(aim);
    arguments["limit"] = Value::of(limit() - solution_.iterations);
    const Value result =
        call_iterate(arguments, {.print = [this](const std::string& line) { watch(line); }});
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

  void assess() {
    Arguments arguments = system_.arguments_with_halo();
    arguments["x"] = formats::convert(solution_.x, Scalar::f64, "the solution");
    assessment_ = call_own("assess", arguments);
    solution_.residual = measured("residual");
    const double balanced = measured("balanced");
    const bool is_uneven = balanced > 10 * measured("plain") || 10 * balanced < measured("plain");
    solution_.balanced_residual = is_uneven ? std::optional(balanced) : std::nullopt;
    // Whatever `x` is, the inverse takes `A x` to it.
    const double gain = measured("size") / measured("image");
    if (!solution_.is_condition_known && std::isfinite(solution_.residual) && std::isfinite(gain))
      solution_.condition = std::max(solution_.condition, gain);
    bound_error();
  }

  double measured(std::string_view field) const { return assessment_[field].as<double>(); }

  void bound_error() {
    const double dominance = traits_.dominance();
    // Rounding can make a row that only balances look dominant.
    if (!(dominance < 1 - 1e-12)) return;
    // The digits that are printed differ from `x` by up to half a unit in its last place.
    const double printing = measured("size") * epsilon() / 2;
    solution_.bounds = {dominance, {}, measured("step") / (1 - dominance) + printing};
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
  Value assessment_;
  harness::ProgressBar bar_{"", bar_length};
  std::function<void(std::int64_t, std::int64_t)> advance_bar_ = bar_.callback();
  std::int64_t bar_reached_ = 0;
};

}  // namespace

Solution solve(const System& system, const Settings& settings, const Device& device) {
  return Solver(system, settings, device).run();
}

}  // namespace treadle::solve
