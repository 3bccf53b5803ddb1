// A system of equations, as `treadle solve` holds it.
#pragma once

#include <optional>
#include <string>

#include "treadle/program.hpp"

namespace treadle::solve {

/// A square matrix in compressed rows, and `b`. Both are `f64`, whatever is to be computed in.
/// Each of several ranks holds a block of the rows, whose columns are as solve_halo.tdl says.
struct System {
  std::string name;
  std::string b_name;
  Scalar type = Scalar::f64;
  Value starts;
  Value columns;
  Value values;
  Value b;
  std::int64_t unknowns = 0;
  std::int64_t all_entries = 0;
  std::int64_t first_row = 0;
  Value halo;
  std::vector<std::int32_t> foreign_columns;  ///< of the halo, as the file counts them but from 0

  std::int64_t size() const { return unknowns; }
  /// These two are of this rank.
  std::int64_t rows() const { return b.shape()[0]; }
  std::int64_t entries() const { return values.shape()[0]; }
  /// The row and the column of an entry, from 1.
  std::pair<std::int64_t, std::int64_t> place_of(std::int64_t entry) const;
  /// The matrix and `b`, under the names that solve.tdl gives them.
  Arguments arguments() const;
  Arguments arguments_with_halo() const;
  /// Of this rank's rows.
  Value dense() const;
  /// As the file counts it, but from 0.
  std::int64_t column_of(std::int64_t entry) const;
};

/// With an empty `b_path`, `b` is all ones. Memory is in proportion to the files.
System read_system(const std::string& path, const std::string& b_path, std::optional<Scalar> type);

/// Poisson's equation on a square grid.
System sample_system(std::optional<Scalar> type);

}  // namespace treadle::solve
