// Telling the profiler where in the source the finished host code is.
#pragma once

#include "ir/function.hpp"

namespace treadle::passes {

/// A node in the tree of what a function does. The first is the function.
struct Point {
  enum class Kind {
    region,    ///< or a call into another file
    sequence,  ///< a serial loop, or a call of an `extern fn`
    step,      ///< a leaf that may launch a kernel or move an array
  };

  Kind kind = Kind::region;
  int parent = -1;
  std::string name;
  Location where;
};

struct Points {
  std::vector<Point> all;
  /// `@profile` regions that stand inside kernels, or whose work has moved into another's.
  std::vector<ir::Origin> untimed;
};

/// Puts a `reach` wherever control passes to another point, and changes nothing else.
Points mark_points(ir::Function& host);

}  // namespace treadle::passes
