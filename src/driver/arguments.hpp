// Matching the values that a host passes to the types of parameters.
#pragma once

#include "check/checker.hpp"

#include "treadle/program.hpp"

namespace treadle::driver {

/// Binds the type parameters of `pattern` to the scalar types that `value` has in their places.
void bind_from_value(const Type& pattern, const Value& value, check::TypeBindings& bindings);

/// `value` with its fields in the order of `type`, and its integers widened if `may_widen`.
/// Throws an Error that names the argument if it does not fit.
Value as_type(const Value& value, const Type& type, const std::string& name, bool may_widen);

/// Equal for two calls only if they need the same instance: the types, constants and names given.
std::string key_of(const Signature& function, const Arguments& arguments);

}  // namespace treadle::driver
