// Compiling CUDA C++ at run time. It needs no GPU.
#pragma once

#include <string>

namespace treadle::runtime::cuda {

/// The name to open NVRTC by: in $CUDA_HOME, /usr/local/cuda or the loader's own places. Throws an
/// Error if there is none.
const std::string& find_nvrtc();

/// Machine code for an architecture such as 90.
std::string compile_to_cubin(const std::string& source, int architecture);

}  // namespace treadle::runtime::cuda
