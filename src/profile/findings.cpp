#include "profile/findings.hpp"

namespace treadle::profile {

std::vector<Finding> find_faults(const Profile&) { return {}; }

}  // namespace treadle::profile
