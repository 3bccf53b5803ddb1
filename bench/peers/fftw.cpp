// FFTW on one core, out of place. Its plan is measured before the timing starts.
#include <fftw3.h>

#include "algorithms.hpp"

int main(int /*count*/, char** words) {
  const Job job(words);
  fftwf_complex* const x = fftwf_alloc_complex(job.count());
  fftwf_complex* const y = fftwf_alloc_complex(job.count());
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
