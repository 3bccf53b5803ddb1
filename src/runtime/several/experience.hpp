// Measured rates, kept beside the compiled code so that later runs start from them.
#pragma once

#include <string>
#include <vector>

namespace treadle::runtime {

/// Empty if nothing is saved under `key`, or that is damaged or of another version.
std::vector<double> recall(const std::string& key);

/// `key` must name the work and the devices.
void remember(const std::string& key, const std::vector<double>& figures);

}  // namespace treadle::runtime
