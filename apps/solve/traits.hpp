// What can be told about a system before it is solved.
#pragma once

#include "solve/methods.hpp"

namespace treadle::solve {

/// The result of `inspect` in solve.tdl.
class Traits {
 public:
  Traits(const System& system, Value found) : system_(system), found_(std::move(found)) {}

  /// Throws for a NaN or an infinity, and for a matrix that is plainly singular.
  void require_sound() const;
  void require_suited_to(Method method) const;
  bool suits_conjugate_gradients() const;
  bool suits_sweeps() const { return !first_line("zero_diagonal"); }
  /// Throws if a whole row or column is too small for the type to compute in.
  void require_range() const;
  /// Why no method can succeed, if the sizes of the elements put the solution out of range.
  std::optional<Status> range_failure() const;

  double dominance() const { return found_["dominance"].as<double>(); }
  double first_step() const { return found_["first_step"].as<double>(); }

 private:
  /// The place that a field names, if it is under `count`.
  std::optional<std::int64_t> first(std::string_view field, std::int64_t count) const;
  /// The same for a row or a column, counted from 1 in the whole matrix.
  std::optional<std::int64_t> first_line(std::string_view field) const;

  const System& system_;
  Value found_;
};

}  // namespace treadle::solve
