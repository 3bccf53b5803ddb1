// A system whose rows are shared among the ranks. With one rank, none of this moves anything.
#pragma once

#include "formats/matrix_market.hpp"
#include "solve/system.hpp"

namespace treadle::solve {

/// The rows that this rank holds, of `rows`.
formats::RowBlock own_rows(std::int64_t rows);

/// This rank's rows of a Matrix Market file. Ranks on one machine share the memory of its text.
formats::MatrixEntries read_own_entries(const std::string& path, std::size_t max_bytes);

/// Renumbers the columns as solve_halo.tdl describes, and agrees on the halos with the other ranks.
void connect_rows(System& system);

/// On rank 0, the rows of all the ranks.
Value gathered(const Value& rows);

}  // namespace treadle::solve
