// The CUDA C++ peers. Each takes device pointers, queues its work and returns a cudaError_t.
#include <cub/block/block_reduce.cuh>
#include <cub/device/device_histogram.cuh>
#include <utility>

namespace {

constexpr int row_length = 4096;
constexpr int threads = 256;
constexpr int quads = row_length / threads / 4;

// A row stays in registers, so each element is read once and written once.
__global__ void __launch_bounds__(threads) softmax_rows(const float4* x, float4* out) {
  using Reduce = cub::BlockReduce<float, threads>;
  __shared__ Reduce::TempStorage storage;
  __shared__ float row_top, row_total;
  const size_t first = size_t{blockIdx.x} * threads * quads + threadIdx.x;
  float4 own[quads];
  float top = -INFINITY;
  for (int i = 0; i < quads; ++i) {
    const float4 v = own[i] = x[first + i * threads];
    top = fmaxf(top, fmaxf(fmaxf(v.x, v.y), fmaxf(v.z, v.w)));
  }
  top = Reduce(storage).Reduce(top, [](float a, float b) { return fmaxf(a, b); });
  if (threadIdx.x == 0) row_top = top;
  __syncthreads();
  top = row_top;
  float total = 0;
  for (float4& v : own) {
    v = {expf(v.x - top), expf(v.y - top), expf(v.z - top), expf(v.w - top)};
    total += v.x + v.y + v.z + v.w;
  }
  total = Reduce(storage).Sum(total);
  if (threadIdx.x == 0) row_total = total;
  __syncthreads();
  const float scale = 1 / row_total;
  for (int i = 0; i < quads; ++i) {
    const float4 v = own[i];
    out[first + i * threads] = {v.x * scale, v.y * scale, v.z * scale, v.w * scale};
  }
}

__global__ void step(const int* x, int* next, int n) {
  if (threadIdx.x < n) next[threadIdx.x] = x[n - 1 - threadIdx.x] + 1;
}

}  // namespace

extern "C" int softmax(const float4* x, float4* out, int rows) {
  softmax_rows<<<rows, threads>>>(x, out);
  return cudaGetLastError();
}

extern "C" int histogram(const unsigned char* bytes, int* bins, int count, void* room,
                         int room_bytes) {
  size_t size = room_bytes;
  return cub::DeviceHistogram::HistogramEven(room, size, bytes, bins, 257, 0, 256, count);
}

// After an even `count`, the result is in `x`.
extern "C" int launches(int* x, int* next, int n, int count) {
  cudaMemsetAsync(x, 0, n * sizeof(int));
  for (int i = 0; i < count; ++i) {
    step<<<1, n>>>(x, next, n);
    std::swap(x, next);
  }
  return cudaGetLastError();
}
