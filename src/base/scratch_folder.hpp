// A private folder for temporary files, which is removed with all that it holds.
#pragma once

#include <string>
#include <string_view>

namespace treadle {

/// TMPDIR, or else /tmp.
std::string temporary_folder();

class ScratchFolder {
 public:
  /// `purpose` completes the Error "cannot make a folder in /tmp ...".
  explicit ScratchFolder(std::string_view purpose);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + '/' + std::string(name); }

 private:
  std::string path_;
};

}  // namespace treadle
