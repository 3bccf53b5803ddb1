// `--report FILE`: a profile in the form that the file's name asks for.
#pragma once

#include "harness/options.hpp"
#include "profile/profile.hpp"

namespace treadle::harness {

class ReportFiles {
 public:
  void declare(Options& options);
  const std::vector<std::string>& paths() const { return paths_; }
  void write(const profile::Profile& profile) const;

 private:
  std::vector<std::string> paths_;
};

}  // namespace treadle::harness
