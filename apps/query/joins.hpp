// Chooses the order of the joins, and moves each condition to the first step that can test it.
#pragma once

#include "query/relation.hpp"

namespace treadle::query {

/// The rows of FROM. The filters of the result are what is left of WHERE.
Relation join_tables(Code& code, const Select& select, const std::vector<Table*>& tables,
                     const Device& device);

}  // namespace treadle::query
