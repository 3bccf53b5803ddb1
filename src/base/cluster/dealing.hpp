// Handing out the iterations of a `@distributed` loop to the ranks, as they ask.
#pragma once

#include "base/cluster/ledger.hpp"

namespace treadle::cluster {

/// Every rank of several calls this, and then `next_chunk` until it is empty.
void start_dealing(std::int64_t count);
Chunk next_chunk();

}  // namespace treadle::cluster
