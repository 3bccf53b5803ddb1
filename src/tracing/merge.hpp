// Makes one profile of the journals of all the processes of a run.
#pragma once

#include "tracer/format.hpp"

namespace treadle::tracing {

/// On the journals' clock.
tracer::Time wall_clock();

/// The run lasted from `begin` to `end`, where regions that a crash left open are closed.
profile::Profile merge_journals(const std::string& folder, tracer::Time begin, tracer::Time end);

}  // namespace treadle::tracing
