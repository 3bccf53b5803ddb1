#include "mcml/numbers.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "formats/numbers.hpp"
#include "treadle/error.hpp"

namespace treadle::mcml {

using formats::quote;

double parse_number(std::string_view word, const Quantity& quantity) {
  const auto refuse = [&](const std::string& cause) {
    throw Error(fmt::format("{} is {}, {}", quantity.name, quote(word), cause));
  };
  if (word.find_first_of(",;") != std::string_view::npos) {
    refuse(
        "which has a comma or semicolon: write decimals with a point, do not group digits, and "
        "separate numbers with spaces");
  }
  constexpr std::string_view typeset_minus = "\u2212";
  std::string text(word);
  for (std::size_t at = 0; (at = text.find(typeset_minus, at)) != std::string::npos;) {
    text.replace(at, typeset_minus.size(), "-");
  }
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || end != text.c_str() + text.size() || std::isnan(number)) {
    refuse("which is not a number");
  }
  if (number < quantity.low || number > quantity.high) {
    refuse(std::isinf(quantity.high)
               ? fmt::format("but must be {:g} or more", quantity.low)
               : fmt::format("but must be from {:g} to {:g}", quantity.low, quantity.high));
  }
  if (quantity.is_whole && number != std::floor(number)) refuse("but must be a whole number");
  return number == 0 ? 0 : number;  // without the sign of -0
}

std::int64_t parse_photons(std::string_view word) {
  if (word.size() <= 7 && word.ends_with(".000")) {
    const std::string_view digits = word.substr(0, word.size() - 4);
    throw Error(fmt::format("the number of photons is {}, which could mean {} or {}000: write one",
                            quote(word), digits, digits));
  }
  return static_cast<std::int64_t>(parse_number(word, {"the number of photons", 1, 1e12, true}));
}

}  // namespace treadle::mcml
