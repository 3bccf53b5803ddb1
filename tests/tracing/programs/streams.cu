// Work on two threads, three streams and a graph. Prints what the runtime says of one kernel.
#include <signal.h>
#include <unistd.h>

#include <cstdio>
#include <thread>
#include <vector>

constexpr int count = 1 << 20;

template <class T>
__global__ void scale(T* values) {
  values[blockIdx.x * blockDim.x + threadIdx.x] *= 2;
}

__host__ __device__ float one() {
#pragma treadle region("either side")
  return 1;
}

__global__ void set(float* values) { values[threadIdx.x] = one(); }

int main(int words, char**) {
  std::vector<float> host(count, one());
  float* values = nullptr;
#pragma treadle region("load")
  {
    if (cudaMalloc(&values, 2 * count * sizeof(float)) != cudaSuccess) return 77;
    cudaMemset(values + count, 0, count * sizeof(float));
    cudaMemcpy(values, host.data(), count * sizeof(float), cudaMemcpyHostToDevice);
  }
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  std::thread other([&] {
#pragma treadle region("other")
    {
      for (int i = 0; i < 5; ++i) scale<<<count / 256, 256, 0, streams[1]>>>(values + count);
      cudaStreamSynchronize(streams[1]);
    }
  });
  for (int i = 0; i < 3; ++i)
#pragma treadle region("step")
    scale<<<count / 256, 256, 0, streams[0]>>>(values);
  other.join();

  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 2; ++i) set<<<1, 32, 0, streams[0]>>>(values + count);
  cudaStreamEndCapture(streams[0], &graph);
  cudaGraphInstantiate(&runnable, graph, 0);
#pragma treadle region("graph")
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(runnable, streams[0]);

#pragma treadle region("read")
  {
    cudaDeviceSynchronize();
    cudaMemcpy(host.data(), values, sizeof(float), cudaMemcpyDeviceToHost);
  }
  cudaFuncAttributes kernel;
  cudaFuncGetAttributes(&kernel, scale<float>);
  int blocks = 0, threads = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, scale<float>, 256, 0);
  cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, 0);
  std::printf("%g %d %g\n", host[0], kernel.numRegs, 256.0 * blocks / threads);
  if (words > 1) {
    sleep(2);
    raise(SIGKILL);
  }
  return cudaGetLastError() != cudaSuccess;
}
