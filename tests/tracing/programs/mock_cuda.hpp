// What a program calls in place of CUDA, when mock_cupti.cc plays both the driver and CUPTI.
#pragma once

namespace mock {

/// Loads the library that CUDA_INJECTION64_PATH names, as `cuInit` does.
void start();
/// 10 blocks of 256 threads with 64 registers, for 100 µs. A graph launches several.
void launch(const char* symbol, unsigned stream = 7, int kernels = 1);
/// Takes 20 µs. `kind` is CUPTI's: 1 up, 2 down, 8 within, 10 between devices; or 0 for a fill.
void copy(int kind, unsigned long bytes);
/// Until this is called, the thread's records are not complete.
void synchronize();
void allocate();

}  // namespace mock
