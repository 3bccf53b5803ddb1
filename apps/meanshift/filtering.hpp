// The calls of meanshift.tdl.
#pragma once

#include <cstdint>

#include "treadle/program.hpp"

namespace treadle::meanshift {

struct Settings {
  /// The functions of meanshift.tdl with these names.
  enum class Function { filter, locate, segment, pyramid_filter };

  Function function = Function::filter;
  double sp = 0;  ///< whole, except for `pyramid_filter`, as is `sr`
  double sr = 0;
  std::int32_t passes = 5;
  std::int32_t eps = 1;
  std::int32_t levels = 1;
  std::int64_t min_size = 1;
};

/// `picture` is `[h, w, channels]u8`. Gives a record of `picture` and the function's other results.
Value filter(const Value& picture, const Settings& settings, const Device& device,
             const CallOptions& options = {});

}  // namespace treadle::meanshift
