// The task system that ISPC leaves to its user, for one launch at a time.
#include <cstdint>

using Task = void (*)(void* data, int thread, int threads, int task, int tasks, int x, int y, int z,
                      int width, int height, int depth);

extern "C" void* ISPCAlloc(void** handle, std::int64_t size, std::int32_t alignment) {
  alignas(64) static char arguments[256];
  *handle = arguments;
  return size <= 256 && alignment <= 64 ? arguments : nullptr;
}

extern "C" void ISPCLaunch(void**, Task task, void* data, int count, int, int) {
#pragma omp parallel for num_threads(count)
  for (int i = 0; i < count; ++i) task(data, i, count, i, count, i, 0, 0, count, 1, 1);
}

extern "C" void ISPCSync(void*) {}
