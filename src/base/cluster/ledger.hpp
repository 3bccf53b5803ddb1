// How many iterations of a `@distributed` loop a rank gets when it asks.
#pragma once

#include <cstdint>
#include <vector>

namespace treadle::cluster {

/// The iterations from `begin` to `end`. An empty one means that none is left.
struct Chunk {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// A rank's chunks start small, grow to a part of its share by speed, and shrink toward the end,
/// so that all finish together. The first of each is set aside, however late it asks.
class Ledger {
 public:
  Ledger(std::int64_t count, int ranks);

  /// `seconds` is what the rank's last chunk took.
  Chunk take(int rank, double seconds);
  /// Gives no more to anyone.
  void close() { count_ = next_ = 0; }

 private:
  struct Account {
    double last = 0;  ///< the size of its latest chunk
    /// Of its chunks, with the older ones fading.
    double iterations = 0;
    double seconds = 0;
    double latency = 0;  ///< the shortest time of any

    double rate() const { return iterations / seconds; }
  };

  double size_for(const Account& account) const;

  std::int64_t count_;
  std::int64_t first_size_;
  std::int64_t next_;
  std::vector<Account> accounts_;
};

}  // namespace treadle::cluster
