// GROUP BY and the aggregates.
#pragma once

#include "query/relation.hpp"

namespace treadle::query {

bool has_groups(const Select& select);

/// The groups of `rows`, with HAVING among their filters. The outputs and the order of `select` are
/// rewritten to use their columns.
Relation group_rows(Code& code, Relation rows, Select& select, const Device& device);

}  // namespace treadle::query
