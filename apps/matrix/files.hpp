// The files that `treadle matrix` and `treadle solve` read and write.
#pragma once

#include <string>

#include "formats/format.hpp"
#include "harness/options.hpp"

namespace treadle::matrix {

/// Throws a UsageError unless `path` has the extension of a format for numbers.
const formats::Format& format_of(const std::string& path);

/// `--type`.
harness::Option type_option(std::optional<Scalar>& type);

/// A file that is in memory, before the type to compute in is known.
class Input {
 public:
  explicit Input(const std::string& path);
  Input(std::string name, std::string contents);

  /// Whether it states that it holds floats of 32 bits or fewer.
  bool is_single() const { return stated_ && stated_->scalar == Scalar::f32; }
  /// A matrix, or for an .npy of one axis a vector.
  Value read(Scalar type) const;
  /// One row or one column.
  Value read_vector(Scalar type) const;

 private:
  std::string name_;
  std::string contents_;
  std::optional<Type> stated_;
};

}  // namespace treadle::matrix
