// Finds what each name of a query means.
#pragma once

#include "query/columns.hpp"
#include "query/syntax.hpp"

namespace treadle::query {

/// By their names in lower case.
using Tables = std::map<std::string, Table>;

/// Expands stars and USING, replaces aliases and positions, names every output, and gives each
/// column its place in FROM and its index, which that table is told to want. DISTINCT becomes keys.
/// Gives the table of each entry of FROM.
std::vector<Table*> bind_names(Select& select, Tables& tables);

}  // namespace treadle::query
