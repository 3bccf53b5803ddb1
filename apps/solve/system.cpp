#include "solve/system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "base/cluster/launcher.hpp"
#include "formats/matrix_market.hpp"
#include "matrix/files.hpp"
#include "solve/ranks.hpp"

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
  const auto [first, end] = own_rows(matrix.rows);
  const auto own = elements.subspan(first * matrix.columns, (end - first) * matrix.columns);
  const std::int64_t count = std::ssize(own) - std::ranges::count(own, 0.0);
  if (count > INT32_MAX) throw Error(fmt::format("{} has over {} entries", name, INT32_MAX));
  matrix.entries.reserve(count);
  for (auto row = static_cast<std::int32_t>(first); row < end; ++row) {
    for (std::int32_t column = 0; column < matrix.columns; ++column) {
      const double value = elements[row * matrix.columns + column];
      if (value != 0) matrix.entries.push_back({row, column, value});
    }
  }
  return matrix;
}

/// From the entries of this rank's rows. `b` is all ones.
System system_of(const MatrixEntries& matrix, const std::string& name) {
  const std::int64_t n = matrix.rows;
  const std::int64_t count = std::ssize(matrix.entries);
  if (n != matrix.columns || n == 0) {
    throw Error(fmt::format("{} is {} x {}, but a system needs a square matrix with some rows",
                            name, n, matrix.columns));
  }
  const auto [first, end] = own_rows(n);
  // This comes before any memory is taken for the rows that a file only declares.
  if (count < end - first) {
    std::int64_t empty = first;
    for (const formats::MatrixEntry& entry : matrix.entries) empty += entry.row == empty ? 1 : 0;
    throw Error(fmt::format("{}: the matrix is singular: row {} is zero", name, empty + 1));
  }
  System system{.name = name,
                .starts = Value::zeros(Scalar::i32, {end - first + 1}),
                .columns = Value::zeros(Scalar::i32, {count}),
                .values = Value::zeros(Scalar::f64, {count}),
                .b = Value::zeros(Scalar::f64, {end - first}),
                .unknowns = n,
                .first_row = first};
  const auto starts = system.starts.mutable_elements<std::int32_t>();
  for (const formats::MatrixEntry& entry : matrix.entries) ++starts[entry.row - first + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::ranges::transform(matrix.entries, system.columns.mutable_elements<std::int32_t>().begin(),
                         &formats::MatrixEntry::column);
  std::ranges::transform(matrix.entries, system.values.mutable_elements<double>().begin(),
                         &formats::MatrixEntry::value);
  std::ranges::fill(system.b.mutable_elements<double>(), 1);
  connect_rows(system);
  return system;
}

System read_matrix(const std::string& path) {
  const formats::Format& format = matrix::format_of(path);
  if (format.extension == ".mtx") return system_of(read_own_entries(path, format.max_bytes), path);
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
  std::ranges::copy(b.elements<double>().subspan(system.first_row, system.rows()),
                    system.b.mutable_elements<double>().begin());
  system.b_name = path;
  if (!input.is_single()) system.type = Scalar::f64;
}

}  // namespace

std::pair<std::int64_t, std::int64_t> System::place_of(std::int64_t entry) const {
  const auto firsts = starts.elements<std::int32_t>();
  return {first_row + (std::ranges::upper_bound(firsts, entry) - firsts.begin()),
          column_of(entry) + 1};
}

std::int64_t System::column_of(std::int64_t entry) const {
  const std::int64_t column = columns.elements<std::int32_t>()[entry];
  const auto below = halo["below"].as<std::int64_t>();
  if (column >= below && column < below + rows()) return first_row + column - below;
  return foreign_columns[column < below ? column : column - rows()];
}

Arguments System::arguments() const {
  return {{"starts", starts}, {"columns", columns}, {"values", values}, {"b", b}};
}

Arguments System::arguments_with_halo() const {
  Arguments all = arguments();
  all["halo"] = halo;
  return all;
}

Value System::dense() const {
  const std::int64_t n = size();
  Value matrix = Value::zeros(Scalar::f64, {rows(), n});
  const auto elements = matrix.mutable_elements<double>();
  const auto firsts = starts.elements<std::int32_t>();
  const auto places = columns.elements<std::int32_t>();
  const bool is_whole = cluster::size() == 1;
  const auto numbers = values.elements<double>();
  for (std::int64_t row = 0; row < rows(); ++row) {
    for (std::int32_t k = firsts[row]; k < firsts[row + 1]; ++k)
      elements[row * n + (is_whole ? places[k] : column_of(k))] = numbers[k];
  }
  return matrix;
}

System read_system(const std::string& path, const std::string& b_path, std::optional<Scalar> type) {
  for (const std::string& each : {path, b_path}) {
    if (cluster::size() > 1 && !each.empty() && std::filesystem::is_other(each))
      throw Error(fmt::format("every rank reads {}, so it must be a plain file", each));
  }
  System system = read_matrix(path);
  if (!b_path.empty()) read_right_side(b_path, system);
  system.type = type.value_or(system.type);
  return system;
}

System sample_system(std::optional<Scalar> type) {
  constexpr std::int32_t side = 20;
  constexpr std::int32_t n = side * side;
  MatrixEntries matrix{n, n};
  const auto [first, end] = own_rows(n);
  for (auto i = static_cast<std::int32_t>(first); i < end; ++i) {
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
