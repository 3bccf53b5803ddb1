// What the interfaces for C++ and Java spell alike.
#pragma once

#include <functional>

#include "treadle/value.hpp"

namespace treadle::exporting {

/// Empty unless `value` is a real number or a bool. An integer has no suffix. `infinity` and `nan`
/// are the language's own for that type.
std::string decimal_literal(const Value& value, const std::string& infinity,
                            const std::string& nan);

/// The role of a record's field. That of a struct's is the same wherever the struct is used.
std::string field_role(const Type& record, const std::string& role, const std::string& field);

/// For the struct that stands for a record, or an array of them. `role` names one that has no name.
std::string record_name(const Type& record, const std::string& role);

/// The type of each number and array in `object`, and the expression that reaches it.
std::vector<std::pair<Type, std::string>> leaves_of(
    const Type& type, const std::string& object,
    const std::function<std::string(const Type& record, std::size_t number)>& member);

}  // namespace treadle::exporting
