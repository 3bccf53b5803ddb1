// Matching the values that a host passes to the types of parameters.
#pragma once

#include "check/checker.hpp"

#include "runtime/interface.hpp"

namespace treadle::driver {

/// Binds the type parameters of `pattern` to the scalar types that `value` has in their places.
void bind_from_value(const Type& pattern, const Value& value, check::TypeBindings& bindings);

/// `values` are the arguments in order, with the defaults of those that were not `given`.
runtime::Interface interface_of(const Signature& function, const check::Instance& instance,
                                const Arguments& given, const std::vector<Value>& values);

/// Equal for two calls only if they need the same instance: the types, constants and names given.
std::string key_of(const Signature& function, const Arguments& arguments);

}  // namespace treadle::driver
