// Counting the work of one launch, by running its kernel's twin on copies of what it changes.
#pragma once

#include <deque>
#include <set>

#include "driver/subject.hpp"
#include "profile/profile.hpp"

namespace treadle::observe {

profile::Place place_of(const Location& where);

class Replay {
 public:
  /// Before the launch. `has_contents` says, by slot, whether an array's elements mean anything.
  Replay(runtime::Device& device, const runtime::Launch& launch,
         const std::vector<bool>& has_contents);

  /// After it. Gives the files of the lines that it adds to `counts`.
  std::set<const SourceFile*> count(const driver::Subject::Twins& twins, profile::Counts& counts);

 private:
  Buffer& add_array(std::size_t bytes);

  runtime::Device& device_;
  const runtime::Launch& launch_;
  std::vector<runtime::Argument> arguments_;
  std::deque<Buffer> arrays_;
};

/// Multiplies everything that was counted by `factor`.
void scale(profile::Counts& counts, double factor);

}  // namespace treadle::observe
