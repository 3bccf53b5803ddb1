#pragma once

#include <unistd.h>

namespace treadle {

/// Closes a file's descriptor, unless that is negative.
struct OpenFile {
  explicit OpenFile(int descriptor) : descriptor(descriptor) {}
  OpenFile(const OpenFile&) = delete;
  ~OpenFile() {
    if (descriptor >= 0) close(descriptor);
  }
  int descriptor;
};

}  // namespace treadle
