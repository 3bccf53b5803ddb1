// HPL's input file.
#pragma once

#include <string>

#include "linpack/problem.hpp"

namespace treadle::linpack {

struct Request {
  std::vector<std::int64_t> sizes;
  std::vector<std::int64_t> blocks;
  double threshold = 16;  ///< as in HPL, with 0 or less there is no test
};

/// An Error names the line and the cause.
Request read_hpl_dat(const std::string& path);

}  // namespace treadle::linpack
