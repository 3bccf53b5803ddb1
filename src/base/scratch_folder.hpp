// A private folder for temporary files, which is removed with all that it holds, also at Ctrl-C.
#pragma once

#include <string>
#include <string_view>

#include "base/temporary.hpp"

namespace treadle {

/// TMPDIR, or else /tmp.
std::string temporary_folder();

class ScratchFolder {
 public:
  /// `purpose` completes the Error "cannot make a folder in /tmp ...".
  explicit ScratchFolder(std::string_view purpose);

  const std::string& path() const { return folder_.path(); }
  std::string operator/(std::string_view name) const { return path() + '/' + std::string(name); }

 private:
  Temporary folder_;
};

}  // namespace treadle
