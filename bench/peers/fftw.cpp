// FFTW on one core, out of place. Its plan is measured before the timing starts.
#include <fftw3.h>
#include <sys/mman.h>

#include <cstdlib>

#include "algorithms.hpp"

namespace {

/// In huge pages, as Treadle's arrays are.
fftwf_complex* allocate(std::size_t count) {
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t bytes = (count * sizeof(fftwf_complex) / huge_page + 1) * huge_page;
  void* const memory = std::aligned_alloc(huge_page, bytes);
  madvise(memory, bytes, MADV_HUGEPAGE);
  return static_cast<fftwf_complex*>(memory);
}

}  // namespace

int main(int /*count*/, char** words) {
  const Job job(words);
  fftwf_complex* const x = allocate(job.count());
  fftwf_complex* const y = allocate(job.count());
  fftwf_plan plan =
      job.work == "plane"
          ? fftwf_plan_dft_2d(job.rows, job.columns, x, y, FFTW_FORWARD, FFTW_MEASURE)
          : fftwf_plan_many_dft(1, &job.columns, job.rows, x, nullptr, 1, job.columns, y, nullptr,
                                1, job.columns, FFTW_FORWARD, FFTW_MEASURE);
  const std::vector<float> signal = job.signal();
  std::copy(signal.begin(), signal.end(), x[0]);
  job.time([] {}, [&] { fftwf_execute(plan); });
  print_digest(y[0], signal.size());
}
