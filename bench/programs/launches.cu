// launches COUNT STEPS [events]: a kernel of STEPS dependent steps, launched COUNT times.
// Prints the seconds of the loop, those between CUDA events if asked for, and the peak memory.
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void chain(float* values, int steps) {
  float value = values[threadIdx.x];
  for (int i = 0; i < steps; ++i) value = value * 0.999f + 1;
  values[blockIdx.x * blockDim.x + threadIdx.x + 256] = value;
}

int main(int words, char** word) {
  const int count = std::atoi(word[1]), steps = std::atoi(word[2]);
  float* values = nullptr;
  cudaMalloc(&values, 65 * 256 * sizeof(float));
  cudaMemset(values, 0, 256 * sizeof(float));
  std::vector<cudaEvent_t> events(words > 3 ? 2 * count : 0);
  for (cudaEvent_t& event : events) cudaEventCreate(&event);
  chain<<<64, 256>>>(values, 1 << 22);
  cudaDeviceSynchronize();

  const auto begin = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) {
    if (!events.empty()) cudaEventRecord(events[2 * i]);
#pragma treadle region("timed")
    chain<<<64, 256>>>(values, steps);
    if (!events.empty()) cudaEventRecord(events[2 * i + 1]);
  }
  cudaDeviceSynchronize();
  const std::chrono::duration<double> loop = std::chrono::steady_clock::now() - begin;

  double between_events = 0;
  for (std::size_t i = 0; i < events.size(); i += 2) {
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, events[i], events[i + 1]);
    between_events += milliseconds / 1e3;
  }
  if (const cudaError_t fault = cudaGetLastError()) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(fault));
    return 1;
  }
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  std::printf("{\"loop\": %.9f, \"events\": %.9f, \"bytes\": %ld}\n", loop.count(), between_events,
              usage.ru_maxrss * 1024);
}
