// Passing a host's values to a function and back.
#pragma once

#include "base/slots.hpp"
#include "treadle/program.hpp"

namespace treadle::runtime {

/// The types of one instance of a function.
struct Interface {
  struct Parameter {
    std::string name;
    Type type;
    bool is_inout = false;
    Value fallback;  ///< for a call that leaves it out
  };

  std::vector<Parameter> parameters;
  Type result;
};

/// The type of field `number` of a record, with the axes of an array of such records.
Type field_type(const Type& record, std::size_t number);
/// The numbers and arrays of numbers, real or complex, that make up `type`.
std::vector<Type> number_types(const Type& type);

/// The field of `value` that stands for field `number` of the record `type`, or null.
const Value* field_of(const Value& value, const Type& type, std::size_t number);

/// `value` with its fields in the order of `type`, and its integers widened if `may_widen`.
/// Throws an Error that names the argument if it does not fit.
Value as_type(const Value& value, const Type& type, const std::string& name, bool may_widen);

/// Has `run` compute the result, and updates the `inout` arguments.
Value call_through(const Interface& interface, Arguments& arguments, const treadle::Device& device,
                   const std::function<Slots(const Slots&)>& run);

/// With lines going to standard error, unless they have a taker.
CallOptions completed(CallOptions options, const treadle::Device& device);

}  // namespace treadle::runtime
