// Which calls a tuned result is for.
#pragma once

#include <map>
#include <optional>

#include "runtime/interface.hpp"

namespace treadle::runtime {

/// The description, and whether vendor libraries are off.
std::string tuning_name(const treadle::Device& device);

/// By names such as `image[0]` for an extent, and `radius` or `grid.nz` for a number.
using Sizes = std::map<std::string, double>;

/// Every extent and every real number of the arguments, and of the defaults that stand for others.
Sizes sizes_of(const Interface& interface, const Arguments& arguments);

/// How many classes the sizes of a call are from those that were tuned, in all. A class is a factor
/// of 2. Nothing if any one size is more than a class away.
std::optional<int> classes_apart(const Sizes& tuned, const Sizes& call);

}  // namespace treadle::runtime
