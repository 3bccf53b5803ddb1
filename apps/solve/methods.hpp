// The calls of solve.tdl, and of the dense solver.
#pragma once

#include <array>
#include <string_view>

#include "harness/font.hpp"
#include "solve/system.hpp"

namespace treadle::solve {

/// These two are numbered as in lib/sparse.tdl, which lacks `lu`, and `unbalanced` onward.
enum class Method : std::int32_t { jacobi, gauss_seidel, sor, cg, bicgstab, lu };
enum class Status : std::int32_t {
  converged,
  out_of_iterations,
  diverged,
  stalled,
  broke_down,
  not_definite,
  zero_diagonal,
  not_finite,
  unbalanced,
  singular,
  underflow,
  overflow,
};

inline constexpr std::array<std::string_view, 6> method_names{"jacobi", "gauss-seidel", "sor",
                                                              "cg",     "bicgstab",     "lu"};
inline std::string_view name_of(Method method) {
  return method_names.at(static_cast<std::size_t>(method));
}

/// No tolerance should be raised to meet this.
inline constexpr double hopeless_residual = 0.01;

struct Settings {
  std::optional<Method> method;
  std::optional<double> tolerance;
  std::optional<std::uint64_t> limit;
  std::optional<double> omega;
  /// Keeps `lu` from being chosen.
  bool must_iterate = false;
};

/// On the greatest error of an element, for a strictly diagonally dominant matrix.
struct Bounds {
  double dominance = 0;
  /// From the number of iterations, in exact arithmetic, where the method has such a bound.
  std::optional<double> a_priori;
  /// From the residual.
  double a_posteriori = 0;
};

/// A method that was chosen unasked, and failed.
struct Attempt {
  Method method = Method::lu;
  Status status = Status::converged;
};

struct Solution {
  Method method = Method::lu;
  std::vector<Attempt> attempts;
  Status status = Status::converged;
  Value x;
  double tolerance = 0;
  std::int64_t iterations = 0;
  /// Relative, in `f64`, and from the matrix as it was read.
  double residual = 0;
  /// The same with the rows scaled alike, if that makes it far larger or smaller.
  std::optional<double> balanced_residual;
  std::optional<double> omega;
  std::int64_t colours = 0;
  std::int64_t diagonals = 0;
  /// Known if the matrix was factored, and otherwise a lower bound.
  double condition = 0;
  bool is_condition_known = false;
  /// Whether anything but `b` has tried the matrix.
  bool is_condition_checked = false;
  bool is_doubtful = false;
  /// What the error may be, over the greatest element of `x`.
  double relative_error = 0;
  bool may_suit_cg = false;
  std::optional<Bounds> bounds;
  /// The iterations and the residual.
  std::vector<harness::Point> history;
  double seconds = 0;
};

/// Throws if the system is faulty, or plainly unsuited to the method. Any other failure is a
/// status.
Solution solve(const System& system, const Settings& settings, const Device& device);

}  // namespace treadle::solve
