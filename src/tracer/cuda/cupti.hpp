// NVIDIA's tracing library, which is opened at run time.
#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>

namespace treadle::tracer {

#define TREADLE_CUPTI_FUNCTIONS(X)     \
  X(cuptiActivityEnable)               \
  X(cuptiActivityEnableAndDump)        \
  X(cuptiActivityFlushAll)             \
  X(cuptiActivityGetNextRecord)        \
  X(cuptiActivityGetNumDroppedRecords) \
  X(cuptiActivityRegisterCallbacks)    \
  X(cuptiEnableDomain)                 \
  X(cuptiGetResultString)              \
  X(cuptiGetTimestamp)                 \
  X(cuptiSubscribe)

struct Cupti {
  /// Throws with the loader's reason.
  Cupti();
  /// Throws unless `result` is a success.
  void check(CUptiResult result, const char* action) const;

#define TREADLE_DECLARE(name) decltype(&::name) name = nullptr;
  TREADLE_CUPTI_FUNCTIONS(TREADLE_DECLARE)
#undef TREADLE_DECLARE
};

}  // namespace treadle::tracer
