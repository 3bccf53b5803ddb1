// Finished IR as source text that stands alone.
#pragma once

#include <string>

#include "base/target.hpp"
#include "passes/kernel.hpp"

namespace treadle::emit {

/// A compiler is given a `#line` for each statement, and a reader a comment for each source line.
enum class Audience { compiler, reader };

/// C++ that defines `treadle_main`, as `treadle/runtime.h` declares it.
std::string host_source(const ir::Function& host, Audience audience);

std::string kernels_source(const std::vector<passes::Kernel>& kernels, const Target& target,
                           Audience audience);

/// The parts of those two. The host's function needs `runtime.h` and `scalars.inc` before it.
std::string host_function(const ir::Function& host, Audience audience);
std::string kernels_prelude(const Target& target);
std::string kernel_function(const passes::Kernel& kernel, const Target& target, Audience audience);

}  // namespace treadle::emit

namespace treadle::embedded {
std::string_view prelude(std::string_view file_name);
}
