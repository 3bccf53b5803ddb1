// Compiled code, kept under $XDG_CACHE_HOME/treadle and shared among processes.
//
// An entry is one file: the code, the whole key, and a checksum. It is written by renaming, and
// one that is damaged or has another key counts as absent. The folder may be deleted at any time.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace treadle::runtime {

struct Cached {
  std::string code;
  std::string path;  ///< of a file that starts with the code; empty if none could be written
};

/// Made if need be. Code in it gets run, so it is an Error if anyone else can write there.
std::filesystem::path cache_folder();

/// The code is empty if there is no entry.
Cached find_cached(const std::string& key, std::string_view extension);
Cached keep_cached(const std::string& key, std::string_view extension, std::string code);

/// `key` must hold everything that the result of `make` depends on.
Cached cached(const std::string& key, std::string_view extension,
              const std::function<std::string()>& make);

}  // namespace treadle::runtime
