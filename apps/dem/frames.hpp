// Frames as files, which are written while the next steps run.
#pragma once

#include <future>
#include <string>
#include <vector>

#include "dem/simulation.hpp"

namespace treadle::dem {

class FrameWriter {
 public:
  /// The extension of each pattern picks its format. A pattern with `*` gets every frame, with the
  /// step in its place, and any other the last. Throws unless they can all be written.
  FrameWriter(const Setup& setup, std::vector<std::string> patterns,
              const std::vector<std::string>& inputs);

  /// Waits for the frame before, and throws its Error.
  void write(Frame frame);
  void finish();

 private:
  std::vector<std::string> paths_at(std::int64_t step) const;

  const Setup& setup_;
  std::vector<std::string> patterns_;
  Value held_;  ///< what `writing_` reads, and so declared before it
  std::future<void> writing_;
};

}  // namespace treadle::dem
