// A system of equations, as `treadle solve` holds it.
#pragma once

#include <optional>
#include <string>

#include "treadle/program.hpp"

namespace treadle::solve {

/// A square matrix in compressed rows, and `b`. Both are `f64`, whatever is to be computed in.
struct System {
  std::string name;
  std::string b_name;
  Scalar type = Scalar::f64;
  Value starts;
  Value columns;
  Value values;
  Value b;

  std::int64_t size() const { return b.shape()[0]; }
  std::int64_t entries() const { return values.shape()[0]; }
  /// The row and the column of an entry, from 1.
  std::pair<std::int64_t, std::int64_t> place_of(std::int64_t entry) const;
  /// The matrix and `b`, under the names that solve.tdl gives them.
  Arguments arguments() const;
  Value dense() const;
};

/// With an empty `b_path`, `b` is all ones. Memory is in proportion to the files.
System read_system(const std::string& path, const std::string& b_path, std::optional<Scalar> type);

/// Poisson's equation on a square grid.
System sample_system(std::optional<Scalar> type);

}  // namespace treadle::solve
