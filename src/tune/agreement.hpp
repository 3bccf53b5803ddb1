// Whether two calls have given the same results.
#pragma once

#include <optional>

#include "ir/function.hpp"
#include "treadle/value.hpp"

namespace treadle::tune {

/// How far a float may move, as a share of itself or of the median size in its array, when a
/// function's sums are taken in another order. It is 0 if the function has no float sums and
/// nothing `@fast`.
double rounding_of(const ir::Function& function);

/// The first place at which they differ, and how.
std::optional<std::string> difference(const Value& expected, const Value& actual,
                                      const std::string& name, double rounding);

/// The same for what they printed, in which only numbers may move.
std::optional<std::string> difference(const std::vector<std::string>& expected,
                                      const std::vector<std::string>& actual, double rounding);

}  // namespace treadle::tune
