// How names, constants and operations are written in the C family.
#pragma once

#include <string>

#include "base/target.hpp"
#include "ir/op.hpp"

namespace treadle::emit {

/// What differs among the dialects beyond what their preludes define.
struct Dialect {
  std::string_view kernel;           ///< what stands before a kernel's name; `{}` is its group size
  std::string_view global;           ///< the qualifier of a pointer to an argument's elements
  std::string_view on_chip;          ///< that of an array of a group's own
  std::string_view on_chip_pointer;  ///< and of a pointer to one
  std::string_view table;
  bool signed_integers_wrap;
  bool has_unroll_pragma;
  bool guards_products = false;  ///< whether scalar ones need the prelude's `unfused`
};

const Dialect& dialect_of(Target::Dialect dialect);

/// The C operator for `op`, or nothing if a prelude defines it as a function of the same name.
std::string_view operator_of(ir::Op op);

std::string literal(Scalar type, Bits bits);
/// `name` with only the characters that an identifier may have.
std::string identifier(std::string_view name);
/// A string literal, which is also safe at the end of a line comment.
std::string quoted(std::string_view text);

}  // namespace treadle::emit
