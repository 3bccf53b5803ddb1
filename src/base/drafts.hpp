// Several files that are replaced together or not at all.
#pragma once

#include <list>
#include <string>
#include <string_view>

#include "base/temporary.hpp"

namespace treadle {

/// Each waits in a temporary file beside its place. Without `commit`, the older files stay.
class Drafts {
 public:
  /// Symbolic links are followed. A device, a pipe or the file that is standard output is written
  /// at once. Throws an Error with the path and the cause.
  void add(const std::string& path, std::string_view contents);
  void commit();

  /// Throws the Error that `add` would for a path that cannot be written. Changes nothing.
  static void try_out(const std::string& path);

 private:
  struct Draft {
    /// Gives the descriptor of the empty file.
    int open_for(const std::string& wanted);

    std::string path;
    std::string target;  ///< at the end of the links
    Temporary file;
  };

  std::list<Draft> drafts_;
};

/// One name for all the spellings of a file, which need not exist yet.
std::string identity_of(const std::string& path);

}  // namespace treadle
