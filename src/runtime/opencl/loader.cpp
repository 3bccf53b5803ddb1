#include "runtime/opencl/loader.hpp"

#include <fmt/core.h>

#include "treadle/error.hpp"

namespace treadle::runtime::opencl {

const Loader& loader() {
  static const Loader& loaded = *new Loader;  // never closed, as values may outlive `main`
  return loaded;
}

void check(cl_int result, std::string_view action) {
  if (result == CL_SUCCESS) return;
  const bool lacks_room = result == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                          result == CL_OUT_OF_RESOURCES || result == CL_OUT_OF_HOST_MEMORY;
  throw Error(fmt::format("OpenCL cannot {}: {}error {}", action,
                          lacks_room ? "out of memory or resources, " : "", result));
}

}  // namespace treadle::runtime::opencl
