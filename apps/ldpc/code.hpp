// A parity-check matrix, from an alist file.
#pragma once

#include <string>
#include <vector>

#include "treadle/program.hpp"

namespace treadle::ldpc {

struct Code {
  std::int32_t bits = 0;
  std::vector<std::vector<std::int32_t>> checks;  ///< the bits of each, counted from 0
};

Code read_alist(const std::string& path);
/// A code of rate about 1/2 with three checks on each of its 1266 bits, from shifted blocks.
Code sample_code();

/// The parameters of `decode` that describe the code.
Arguments graph_of(const Code& code);

}  // namespace treadle::ldpc
