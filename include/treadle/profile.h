// Regions for `treadle profile`, in C++11 or later and in CUDA C++. There is nothing to link.
//
//   TREADLE_REGION("solve") {
//     ...
//   }
//
// The macro stands before a statement or a block, with no semicolon of its own. A region is also
// an NVTX range where that header is found, unless TREADLE_NO_NVTX is defined.
#pragma once

#if !defined(TREADLE_NO_NVTX) && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define TREADLE_NVTX(call) call
#else
#define TREADLE_NVTX(call)
#endif

#include <dlfcn.h>

namespace treadle {
namespace regions {

struct Tracer {
  void* (*enter)(const char* name, const char* file, int line);
  void (*leave)(void* entered);
};

/// Null unless the program runs under `treadle profile`. The number is this interface's version.
inline const Tracer* tracer() {
  static const Tracer* const found = [] {
    const void* symbol = dlsym(RTLD_DEFAULT, "treadle_tracer_1");
    if (!symbol) dlerror();  // The program must not take this failure for one of its own.
    return static_cast<const Tracer*>(symbol);
  }();
  return found;
}

class Region {
 public:
  Region(const char* name, const char* file, int line) {
    TREADLE_NVTX(nvtxRangePushA(name));
    if (tracer()) entered_ = tracer()->enter(name, file, line);
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    if (entered_) tracer()->leave(entered_);
    TREADLE_NVTX(nvtxRangePop());
  }

  explicit operator bool() const { return false; }

 private:
  void* entered_ = nullptr;
};

}  // namespace regions
}  // namespace treadle

#undef TREADLE_NVTX

#define TREADLE_REGION(name) TREADLE_REGION_AT(name, __FILE__, __LINE__)

#ifdef __CUDA_ARCH__
#define TREADLE_REGION_AT(name, file, line)
#else
// As the `else` of a declaration, the statement keeps its `break`, its `continue` and any `else`
// that follows it, and the region ends however the statement is left.
#define TREADLE_REGION_AT(name, file, line)                                          \
  if (const ::treadle::regions::Region TREADLE_REGION_ON(line){"" name, file, line}) \
    __builtin_unreachable();                                                         \
  else
#define TREADLE_REGION_ON(line) treadle_region_##line
#endif
