#include "profile/units.hpp"

#include <fmt/core.h>

#include <cmath>
#include <span>

namespace treadle::profile {
namespace {

std::string scaled(double value, std::span<const char* const> prefixes, const std::string& unit) {
  std::size_t step = 0;
  for (; std::abs(value) >= 999.5 && step + 1 < prefixes.size(); ++step) value /= 1000;
  const double size = std::abs(value);
  const int decimals = step == 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}{}", value, decimals, prefixes[step], unit);
}

}  // namespace

std::string seconds_text(double seconds) {
  static constexpr const char* prefixes[] = {"n", "µ", "m", ""};
  return scaled(seconds * 1e9, prefixes, "s");
}

std::string amount_text(double amount, const std::string& unit) {
  static constexpr const char* prefixes[] = {"", "k", "M", "G", "T", "P"};
  return scaled(amount, prefixes, unit);
}

}  // namespace treadle::profile
