#include "solve/traits.hpp"

#include <fmt/core.h>

#include <cfloat>
#include <cmath>

#include "base/cluster/launcher.hpp"

namespace treadle::solve {
namespace {

std::string stray_text(double value) {
  return fmt::format("{}, and every element must be finite",
                     std::isnan(value) ? "NaN" : fmt::format("{}", value));
}

}  // namespace

std::optional<std::int64_t> Traits::first(std::string_view field, std::int64_t count) const {
  const auto place = found_[field].as<std::int64_t>();
  return place < count ? std::optional(place) : std::nullopt;
}

std::optional<std::int64_t> Traits::first_line(std::string_view field) const {
  const auto line = first(field, system_.rows());
  return line ? std::optional(system_.first_row + *line + 1) : std::nullopt;
}

void Traits::require_sound() const {
  if (const auto entry = first("stray_entry", system_.entries())) {
    const auto [row, column] = system_.place_of(*entry);
    throw Error(fmt::format("{}: row {}, column {} is {}", system_.name, row, column,
                            stray_text(system_.values.elements<double>()[*entry])));
  }
  if (const auto row = first_line("stray_in_b")) {
    throw Error(
        fmt::format("{}: element {} is {}", system_.b_name, *row,
                    stray_text(system_.b.elements<double>()[*row - 1 - system_.first_row])));
  }
  const std::string singular = system_.name + ": the matrix is singular";
  if (const auto row = first_line("empty_row"))
    throw Error(fmt::format("{}: row {} is zero", singular, *row));
  if (const auto column = first_line("empty_column"))
    throw Error(fmt::format("{}: column {} is zero", singular, *column));
  if (found_["rows_sum_to_zero"].as<bool>()) {
    throw Error(singular +
                ": every row sums to zero, to within rounding, so a constant can be added to any "
                "solution; fix one unknown");
  }
}

void Traits::require_suited_to(Method method) const {
  if (method == Method::lu || method == Method::bicgstab) return;
  const auto entry = first("unsymmetric_entry", system_.entries());
  if (entry && method == Method::cg) {
    const auto [row, column] = system_.place_of(*entry);
    throw Error(fmt::format(
        "{0}: cg needs a symmetric matrix, but row {1}, column {2} differs from row {2}, column "
        "{1}; try --method bicgstab or lu",
        system_.name, row, column));
  }
  if (const auto row = first_line("zero_diagonal")) {
    throw Error(fmt::format(
        "{}: the diagonal is zero in row {}, {}; try --method lu or bicgstab", system_.name, *row,
        method == Method::cg ? "so the matrix is not definite, as cg needs"
                             : fmt::format("and {} divides by it", name_of(method))));
  }
}

bool Traits::suits_conjugate_gradients() const {
  return cluster::size() == 1 && !first("unsymmetric_entry", system_.entries()) && suits_sweeps();
}

void Traits::require_range() const {
  for (const char* line : {"row", "column"}) {
    if (const auto place = first_line(fmt::format("faint_{}", line))) {
      throw Error(fmt::format("{}: {} {} is too small for {}; {}", system_.name, line, *place,
                              name_of(system_.type),
                              system_.type == Scalar::f32 ? "use --type f64" : "scale it up"));
    }
  }
}

std::optional<Status> Traits::range_failure() const {
  const bool is_single = system_.type == Scalar::f32;
  const auto exponent = found_["x_exponent"].as<double>();
  if (exponent >= (is_single ? FLT_MAX_EXP : DBL_MAX_EXP)) return Status::overflow;
  const double least = std::min(exponent, found_["b_exponent"].as<double>());
  if (std::isfinite(least) && least < (is_single ? FLT_MIN_EXP : DBL_MIN_EXP))
    return Status::underflow;
  return std::nullopt;
}

}  // namespace treadle::solve
