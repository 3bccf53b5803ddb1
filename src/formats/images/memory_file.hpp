// Bytes in memory as a `FILE`, for the libraries that take nothing else.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace treadle::formats {

class MemoryFile {
 public:
  /// It can be read, written and sought, and starts at the beginning of `contents`.
  explicit MemoryFile(std::string_view contents = {});
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile();

  std::FILE* stream() const { return stream_; }
  int descriptor() const { return fileno(stream_); }
  std::string contents() const;

 private:
  std::FILE* stream_;
};

}  // namespace treadle::formats
