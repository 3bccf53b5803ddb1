// The kinds of device that an export has code for.
#pragma once

#include <string>
#include <vector>

#include "base/target.hpp"

namespace treadle::exported {

struct Kind {
  std::string name;
  Target target;
};

const std::vector<Kind>& kinds();
/// The name of the one whose code a device can run.
const std::string& kind_of(const Target& device);

}  // namespace treadle::exported
