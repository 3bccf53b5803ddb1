// Files of log-likelihood ratios, and of decoded bits.
#pragma once

#include <string>

#include "treadle/value.hpp"

namespace treadle::ldpc {

/// `[frames, bits]`, of `i8` if the file has that type, and otherwise of `f32`.
Value read_ratios(const std::string& path, std::int64_t bits);

/// `words` has 8 bits in a byte, as a `.bin` file does. Other formats get a number for each bit.
void write_words(const std::string& path, const Value& words, std::int64_t bits);

}  // namespace treadle::ldpc
