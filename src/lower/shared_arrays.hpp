#pragma once

#include <algorithm>
#include <set>
#include <tuple>

#include "base/source.hpp"

namespace treadle::lower {

/// In `best[k] = join(best[k], v)`, an iteration either owns the element or accumulates into it,
/// and only the race prover can tell. Lowering first assumes that it is owned, and is run again for
/// each array that turns out to be shared.
class SharedArrays {
 public:
  /// Whether the iterations of `loop` are known to share `array`, which is joined into at `site`.
  bool contains(const Location& loop, const std::string& array, const Location& site) {
    const Key key{loop.file, loop.begin, array};
    if (shared_.contains(key)) return true;
    guesses_.push_back({key, loop, site});
    return false;
  }

  /// Whether `race` refutes a guess, so that lowering again may succeed.
  bool learn_from(const Diagnostic& race) {
    const auto names = [&](const Location& place) {
      const auto is_there = [&](const Location& other) {
        return other.file == place.file && other.begin == place.begin;
      };
      return is_there(race.where) ||
             std::any_of(race.notes.begin(), race.notes.end(),
                         [&](const Diagnostic::Note& note) { return is_there(note.where); });
    };
    const std::size_t known = shared_.size();
    for (const Guess& guess : guesses_) {
      if (names(guess.loop) && names(guess.site)) shared_.insert(guess.key);
    }
    guesses_.clear();
    return shared_.size() > known;
  }

 private:
  using Key = std::tuple<const SourceFile*, std::uint32_t, std::string>;
  struct Guess {
    Key key;
    Location loop;
    Location site;
  };

  std::set<Key> shared_;
  std::vector<Guess> guesses_;
};

}  // namespace treadle::lower
