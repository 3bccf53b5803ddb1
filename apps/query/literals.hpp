// Exact decimals and dates, from text and to it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace treadle::query {

using Wide = __int128;

/// A decimal has at most so many digits after its point.
inline constexpr int max_scale = 18;

constexpr Wide power_of_ten(int exponent) {
  return exponent <= 0 ? 1 : 10 * power_of_ten(exponent - 1);
}

constexpr bool fits_64_bits(Wide value) { return value >= -INT64_MAX && value <= INT64_MAX; }

/// `digits / 10^scale`.
struct Decimal {
  Wide digits = 0;
  int scale = 0;
};

/// A sign, digits and a point. Digits that do not fit 64 bits stay too large, but not exact.
std::optional<Decimal> parse_decimal(std::string_view text);
/// A finite number, also with an exponent.
std::optional<double> parse_double(std::string_view text);
std::string decimal_text(Decimal number);

/// The days from 1970-01-01 to 0001-01-01 and to 9999-12-31.
inline constexpr std::int64_t first_day = -719162;
inline constexpr std::int64_t last_day = 2932896;

/// The days since 1970-01-01 of `YYYY-MM-DD`, also with slashes.
std::optional<std::int64_t> parse_date(std::string_view text);
std::string date_text(std::int64_t days);
int year_of(std::int64_t days);
/// A day that the month lacks becomes its last. The result may be outside the years 1 to 9999.
std::int64_t add_months(std::int64_t days, std::int64_t months);

}  // namespace treadle::query
