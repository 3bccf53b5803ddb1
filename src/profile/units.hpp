// Figures in three digits, with their unit.
#pragma once

#include <string>

namespace treadle::profile {

std::string seconds_text(double seconds);
/// In powers of 1000, as in `12.6 MB` or `3.00 Gop/s`.
std::string amount_text(double amount, const std::string& unit);

}  // namespace treadle::profile
