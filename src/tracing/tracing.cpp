#include "tracing/tracing.hpp"

namespace treadle::tracing {

Outcome trace(const std::vector<std::string>&, bool) { return {}; }

}  // namespace treadle::tracing
