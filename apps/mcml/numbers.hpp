// The numbers of an .mci file: how they may be spelled, and their limits.
#pragma once

#include <cstdint>
#include <string_view>

namespace treadle::mcml {

struct Quantity {
  std::string_view name;
  double low;
  double high;
  bool is_whole = false;
};

/// These two throw an Error that gives the cause and leaves the place to the caller.
double parse_number(std::string_view word, const Quantity& quantity);
std::int64_t parse_photons(std::string_view word);

}  // namespace treadle::mcml
