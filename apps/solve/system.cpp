#include "solve/system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "formats/gzip.hpp"
#include "formats/matrix_market.hpp"
#include "matrix/files.hpp"

namespace treadle::solve {
namespace {

using formats::MatrixEntries;

MatrixEntries nonzeros_of(const Value& dense, const std::string& name) {
  if (dense.shape().size() != 2) {
    throw Error(fmt::format("{} is a vector of {}, but a system needs a square matrix", name,
                            dense.count()));
  }
  MatrixEntries matrix{dense.shape()[0], dense.shape()[1]};
  const std::span<const double> elements = dense.elements<double>();
  const std::int64_t count = std::ssize(elements) - std::ranges::count(elements, 0.0);
  if (count > INT32_MAX) throw Error(fmt::format("{} has over {} entries", name, INT32_MAX));
  matrix.entries.reserve(count);
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    for (std::int32_t column = 0; column < matrix.columns; ++column) {
      const double value = elements[row * matrix.columns + column];
      if (value != 0) matrix.entries.push_back({row, column, value});
    }
  }
  return matrix;
}

/// `b` is all ones.
System system_of(const MatrixEntries& matrix, const std::string& name) {
  const std::int64_t n = matrix.rows;
  const std::int64_t count = std::ssize(matrix.entries);
  if (n != matrix.columns || n == 0) {
    throw Error(fmt::format("{} is {} x {}, but a system needs a square matrix with some rows",
                            name, n, matrix.columns));
  }
  // This comes before any memory is taken for the rows that a file only declares.
  if (count < n) {
    std::int64_t empty = 0;
    for (const formats::MatrixEntry& entry : matrix.entries) empty += entry.row == empty ? 1 : 0;
    throw Error(fmt::format("{}: the matrix is singular: row {} is zero", name, empty + 1));
  }
  System system{.name = name,
                .starts = Value::zeros(Scalar::i32, {n + 1}),
                .columns = Value::zeros(Scalar::i32, {count}),
                .values = Value::zeros(Scalar::f64, {count}),
                .b = Value::zeros(Scalar::f64, {n})};
  const auto starts = system.starts.mutable_elements<std::int32_t>();
  for (const formats::MatrixEntry& entry : matrix.entries) ++starts[entry.row + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::ranges::transform(matrix.entries, system.columns.mutable_elements<std::int32_t>().begin(),
                         &formats::MatrixEntry::column);
  std::ranges::transform(matrix.entries, system.values.mutable_elements<double>().begin(),
                         &formats::MatrixEntry::value);
  std::ranges::fill(system.b.mutable_elements<double>(), 1);
  return system;
}

System read_matrix(const std::string& path) {
  const formats::Format& format = matrix::format_of(path);
  if (format.extension == ".mtx") {
    const MatrixEntries matrix =
        formats::read_matrix_entries(formats::read_unpacked(path, format.max_bytes), path);
    return system_of(matrix, path);
  }
  const matrix::Input input(path);
  System system = system_of(nonzeros_of(input.read(Scalar::f64), path), path);
  if (input.is_single()) system.type = Scalar::f32;
  return system;
}

Value vector_of(const matrix::Input& input, const std::string& path, const System& system) {
  try {
    return input.read_vector(Scalar::f64);
  } catch (const Error&) {
    const Shape shape = input.read(Scalar::f64).shape();
    if (shape.size() != 2 || std::ranges::min(shape) < 2) throw;
    const bool may_have_commas = shape[1] == 2 && matrix::format_of(path).extension == ".csv";
    throw Error(fmt::format(
        "the shapes do not fit: {0} is {1} x {1}, so b must be one row or one column of {1}, but "
        "{2} is {3} x {4}{5}",
        system.name, system.size(), path, shape[0], shape[1],
        may_have_commas ? "; if it has decimal commas, write points" : ""));
  }
}

void read_right_side(const std::string& path, System& system) {
  const matrix::Input input(path);
  const Value b = vector_of(input, path, system);
  if (b.shape()[0] != system.size()) {
    throw Error(fmt::format("the shapes do not fit: {0} is {1} x {1}, but {2} has {3} elements",
                            system.name, system.size(), path, b.count()));
  }
  system.b = b;
  system.b_name = path;
  if (!input.is_single()) system.type = Scalar::f64;
}

}  // namespace

std::pair<std::int64_t, std::int64_t> System::place_of(std::int64_t entry) const {
  const auto firsts = starts.elements<std::int32_t>();
  return {std::ranges::upper_bound(firsts, entry) - firsts.begin(),
          columns.elements<std::int32_t>()[entry] + 1};
}

Arguments System::arguments() const {
  return {{"starts", starts}, {"columns", columns}, {"values", values}, {"b", b}};
}

Value System::dense() const {
  const std::int64_t n = size();
  Value matrix = Value::zeros(Scalar::f64, {n, n});
  const auto elements = matrix.mutable_elements<double>();
  const auto firsts = starts.elements<std::int32_t>();
  const auto places = columns.elements<std::int32_t>();
  const auto numbers = values.elements<double>();
  for (std::int64_t row = 0; row < n; ++row) {
    for (std::int32_t k = firsts[row]; k < firsts[row + 1]; ++k)
      elements[row * n + places[k]] = numbers[k];
  }
  return matrix;
}

System read_system(const std::string& path, const std::string& b_path, std::optional<Scalar> type) {
  System system = read_matrix(path);
  if (!b_path.empty()) read_right_side(b_path, system);
  system.type = type.value_or(system.type);
  return system;
}

System sample_system(std::optional<Scalar> type) {
  constexpr std::int32_t side = 20;
  constexpr std::int32_t n = side * side;
  MatrixEntries matrix{n, n};
  for (std::int32_t i = 0; i < n; ++i) {
    if (i >= side) matrix.entries.push_back({i, i - side, -1});
    if (i % side > 0) matrix.entries.push_back({i, i - 1, -1});
    matrix.entries.push_back({i, i, 4});
    if (i % side < side - 1) matrix.entries.push_back({i, i + 1, -1});
    if (i < n - side) matrix.entries.push_back({i, i + side, -1});
  }
  System system = system_of(matrix, fmt::format("Poisson's equation on {0} x {0} points", side));
  system.type = type.value_or(Scalar::f64);
  return system;
}

}  // namespace treadle::solve
