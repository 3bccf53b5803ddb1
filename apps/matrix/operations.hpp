// The calls of matrix.tdl, with faults put in terms of the user's files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "treadle/program.hpp"

namespace treadle::matrix {

/// A matrix, a vector, or the number to scale by.
struct Operand {
  std::string name;
  Value value;
};

struct Answer {
  Value result;
  bool used_vendor = false;
  std::optional<double> condition;
  bool is_doubtful = false;
};

/// `operation` is a function of matrix.tdl. A vector is a row, or a column on the right of a
/// product, and the result then lacks that axis, if it has another.
Answer compute(const std::string& operation, const std::vector<Operand>& operands,
               const Device& device);

}  // namespace treadle::matrix
