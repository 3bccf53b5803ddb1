// Treadle's names, numbers and comments in Java.
#pragma once

#include "treadle/value.hpp"

namespace treadle::exporting::java {

/// A word that Java or the generated class has a use for gets an underscore.
std::string identifier(const std::string& name);
/// `row_sums` becomes `rowSums`.
std::string member_name(const std::string& name);
/// `row_sums` becomes `RowSums`.
std::string class_name(const std::string& name);

/// An unsigned type has the signed one of its size.
std::string primitive(Scalar scalar);
/// `Float` for `f32`, as in `FloatArray`.
std::string title(Scalar scalar);
/// Empty unless `value` is a real number or a bool.
std::string literal(const Value& value);

/// The lines of a Javadoc comment that show `text` as it is.
std::string javadoc_lines(const std::string& text);

}  // namespace treadle::exporting::java
