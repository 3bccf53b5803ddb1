// Where each host thread is in the tree of regions.
#pragma once

#include <unordered_map>

#include "tracer/journal.hpp"

namespace treadle::tracer {

/// Finds tallies by the address of a name, which is quicker than by its text.
class Tallies {
 public:
  struct Key {
    std::uint32_t parent;
    std::uint32_t track;
    profile::Kind kind;
    const char* name;
    const char* file = "";
    int line = 0;

    bool operator==(const Key&) const = default;
  };

  Tally& find(Journal& journal, const Key& key);

 private:
  struct Hash {
    std::size_t operator()(const Key& key) const {
      return (std::hash<const char*>()(key.name) * 31 + key.parent) * 1021 + key.track + key.line;
    }
  };

  std::unordered_map<Key, Tally*, Hash> known_;
};

class Thread {
 public:
  /// Null if the process is not profiled. A new thread takes the place of one that has ended.
  static Thread* current();

  Thread(Journal& journal, std::uint32_t number);

  Tally& enter(const char* name, const char* file, int line);
  void leave(const void* tally);
  /// Records a call that is already over, inside the present region.
  void add(profile::Kind kind, const char* name, Time begin, Time end);

  /// The innermost open region.
  std::uint32_t region() const;
  std::uint32_t track() const { return track_; }

 private:
  void share_region() const;

  Journal& journal_;
  const bool is_main_;
  const std::uint32_t track_;
  std::vector<Tally*> open_;
  Tallies tallies_;
};

}  // namespace treadle::tracer
