// Stands in for cuda/ in a build without CUPTI's headers.
#include "tracer/journal.hpp"

extern "C" int InitializeInjection() {
  if (auto* journal = treadle::tracer::Journal::current())
    journal->note("GPU work was not recorded: build Treadle where the CUDA toolkit has CUPTI");
  return 1;
}
