// The files that tests read and write.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace treadle::testing {

/// The full path of a file or folder of the repository.
std::filesystem::path source_path(const std::string& relative);
/// The `.tdl` files in a folder of the repository, sorted.
std::vector<std::filesystem::path> programs_in(const std::string& folder);

std::string text_of(const std::filesystem::path& path);
std::vector<std::string> lines_of(const std::string& text);
/// The text of each ```treadle block of a Markdown page.
std::vector<std::string> code_blocks(const std::string& page);

/// A new empty folder, which is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  /// Returns the path of the file.
  std::string write(const std::string& name, const std::string& text) const;

 private:
  std::filesystem::path path_;
};

}  // namespace treadle::testing
