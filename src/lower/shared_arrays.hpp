#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/source.hpp"

namespace treadle::lower {

/// In `best[k] = join(best[k], v)`, an iteration either owns the element or accumulates into it,
/// and only the race prover can tell. Lowering first assumes that it is owned, and is run again for
/// each array that turns out to be shared, or to need bins along more axes.
class SharedArrays {
 public:
  struct Use {
    bool is_shared = false;
    std::set<std::size_t> bin_axes;  ///< those that any site has chosen by so far
  };

  /// How the iterations of `loop` are taken to use `array`, which is joined into at `site`.
  Use& use_of(const Location& loop, const std::string& array, const Location& site) {
    Use& use = uses_[{loop.file, loop.begin, array}];
    guesses_.push_back({&use, use.bin_axes.size(), loop, site});
    return use;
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
    bool has_learnt = false;
    for (const Guess& guess : std::exchange(guesses_, {})) {
      const bool is_of_sharing = race.name == "race" || race.name == "bad-distributed";
      if (!is_of_sharing || !names(guess.loop) || !names(guess.site)) continue;
      has_learnt = has_learnt || !guess.use->is_shared || guess.use->bin_axes.size() > guess.axes;
      guess.use->is_shared = true;
    }
    return has_learnt;
  }

  bool has_chunked_loops = false;

 private:
  using Key = std::tuple<const SourceFile*, std::uint32_t, std::string>;
  struct Guess {
    Use* use;
    std::size_t axes;
    Location loop;
    Location site;
  };

  std::map<Key, Use> uses_;
  std::vector<Guess> guesses_;
};

}  // namespace treadle::lower
