#include "query/literals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>

namespace treadle::query {
namespace {

namespace chrono = std::chrono;

chrono::year_month_day calendar_of(std::int64_t days) {
  return chrono::sys_days(chrono::days(days));
}

std::int64_t days_of(chrono::year_month_day date) {
  return chrono::sys_days(date).time_since_epoch().count();
}

}  // namespace

std::optional<Decimal> parse_decimal(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  Decimal number;
  bool has_point = false;
  for (const char letter : text) {
    if (letter == '.' && !has_point) {
      has_point = true;
    } else if (letter < '0' || letter > '9') {
      return std::nullopt;
    } else {
      if (fits_64_bits(number.digits)) number.digits = 10 * number.digits + (letter - '0');
      number.scale += has_point;
    }
  }
  if (text.size() == (has_point ? 1 : 0)) return std::nullopt;
  if (is_negative) number.digits = -number.digits;
  return number;
}

std::optional<double> parse_double(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), value);
  if (fault != std::errc() || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string decimal_text(Decimal number) {
  const Wide size = number.digits < 0 ? -number.digits : number.digits;
  std::string text = fmt::format("{:0{}}", size, number.scale + 1);
  if (number.scale > 0) text.insert(text.size() - number.scale, ".");
  return number.digits < 0 ? '-' + text : text;
}

std::optional<std::int64_t> parse_date(std::string_view text) {
  if (text.size() < 8 || text.size() > 10 || (text[4] != '-' && text[4] != '/')) return {};
  const auto number = [](std::string_view digits) {
    unsigned value = 0;
    const char* end = std::from_chars(digits.begin(), digits.end(), value).ptr;
    return end == digits.end() ? value : 0;
  };
  const std::size_t mark = text.find(text[4], 5);
  if (mark > 7 || text.size() - mark > 3) return std::nullopt;
  const chrono::year_month_day date{chrono::year(static_cast<int>(number(text.substr(0, 4)))),
                                    chrono::month(number(text.substr(5, mark - 5))),
                                    chrono::day(number(text.substr(mark + 1)))};
  if (!date.ok() || days_of(date) < first_day) return std::nullopt;
  return days_of(date);
}

std::string date_text(std::int64_t days) {
  const chrono::year_month_day date = calendar_of(days);
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

int year_of(std::int64_t days) { return static_cast<int>(calendar_of(days).year()); }

std::int64_t add_months(std::int64_t days, std::int64_t months) {
  constexpr std::int64_t past_any_date = 120000;
  const chrono::year_month_day date =
      calendar_of(days) + chrono::months(std::clamp(months, -past_any_date, past_any_date));
  return days_of(date.ok() ? date : date.year() / date.month() / chrono::last);
}

}  // namespace treadle::query
