// CUB and cuFFT, out of place. Their memory and plans are made before the timing starts.
#include <cufft.h>

#include <cstdlib>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "algorithms.hpp"

namespace {

void require(int status) {
  if (status == 0) return;
  std::fprintf(stderr, "CUDA status %d\n", status);
  std::exit(1);
}

template <class T>
T* allocate(std::size_t count) {
  T* memory = nullptr;
  require(cudaMalloc(&memory, count * sizeof(T)));
  return memory;
}

/// `call` gives the length of its result.
template <class T, class Call>
void measure(const Job& job, std::vector<T> host, const Call& call) {
  T* const x = allocate<T>(host.size());
  T* const y = allocate<T>(host.size());
  require(cudaMemcpy(x, host.data(), host.size() * sizeof(T), cudaMemcpyDefault));
  std::size_t count = 0;
  job.time([] {},
           [&] {
             count = call(x, y);
             require(cudaDeviceSynchronize());
           });
  require(cudaMemcpy(host.data(), y, count * sizeof(T), cudaMemcpyDefault));
  print_digest(host.data(), count);
}

struct IsLow {
  __device__ bool operator()(std::uint32_t word) const { return word < 0x8000'0000U; }
};

void with_cub(const Job& job) {
  const std::size_t room_bytes = 8 * job.count() + (64 << 20);
  void* const room = allocate<char>(room_bytes);
  int* const kept = allocate<int>(1);
  measure(job, job.words(), [&](const std::uint32_t* x, std::uint32_t* y) {
    int count = int(job.count());
    std::size_t bytes = room_bytes;
    if (job.work == "scan") require(cub::DeviceScan::InclusiveSum(room, bytes, x, y, count));
    if (job.work == "sorted") require(cub::DeviceRadixSort::SortKeys(room, bytes, x, y, count));
    if (job.work == "filter") {
      require(cub::DeviceSelect::If(room, bytes, x, y, kept, count, IsLow()));
      require(cudaMemcpy(&count, kept, sizeof count, cudaMemcpyDefault));
    }
    return count;
  });
}

void with_cufft(const Job& job) {
  cufftHandle plan = 0;
  require(job.work == "plane" ? cufftPlan2d(&plan, job.rows, job.columns, CUFFT_C2C)
                              : cufftPlan1d(&plan, job.columns, CUFFT_C2C, job.rows));
  measure(job, job.signal(), [&](float* x, float* y) {
    require(cufftExecC2C(plan, (cufftComplex*)x, (cufftComplex*)y, CUFFT_FORWARD));
    return 2 * job.count();
  });
}

}  // namespace

int main(int, char** words) {
  const Job job(words);
  job.work == "rows" || job.work == "plane" ? with_cufft(job) : with_cub(job);
}
