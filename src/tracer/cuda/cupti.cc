#include "tracer/cuda/cupti.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace treadle::tracer {
namespace {

void* open_library() {
  const char* chosen = std::getenv("TREADLE_CUPTI");
  const std::string name =
      chosen != nullptr ? chosen : "libcupti.so." + std::to_string(CUDA_VERSION / 1000);
  if (void* library = dlopen(name.c_str(), RTLD_NOW)) return library;
  const std::string reason = dlerror();
  // Toolkits leave CUPTI off the loader's path.
  if (chosen == nullptr) {
    if (void* library = dlopen((TREADLE_CUPTI_FOLDER "/" + name).c_str(), RTLD_NOW)) return library;
  }
  throw std::runtime_error(reason + "; name CUPTI's library in TREADLE_CUPTI");
}

}  // namespace

Cupti::Cupti() {
  void* library = open_library();
#define TREADLE_FIND(name)                                        \
  name = reinterpret_cast<decltype(name)>(dlsym(library, #name)); \
  if ((name) == nullptr) throw std::runtime_error(dlerror());
  TREADLE_CUPTI_FUNCTIONS(TREADLE_FIND)
#undef TREADLE_FIND
}

void Cupti::check(CUptiResult result, const char* action) const {
  if (result == CUPTI_SUCCESS) return;
  const char* name = nullptr;
  cuptiGetResultString(result, &name);
  throw std::runtime_error(std::string("CUPTI could not ") + action + ": " +
                           (name != nullptr ? name : "error " + std::to_string(result)));
}

}  // namespace treadle::tracer
