// Each case reads a text as a type, and states the value as JSON or the whole message.
#pragma once

#include <gtest/gtest.h>

#include "formats/format.hpp"
#include "formats/json.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {

inline Type vector_of(Scalar scalar) { return Type::of(scalar, {any_size}); }
inline Type matrix_of(Scalar scalar) { return Type::of(scalar, {any_size, any_size}); }
inline Type generic(Shape shape) {
  return {.kind = Type::Kind::parameter, .shape = std::move(shape), .name = "T"};
}

inline Type points() {
  return {.shape = {any_size},
          .name = "Point",
          .field_names = {"x", "hit_count"},
          .fields = {Type::of(Scalar::f32), Type::of(Scalar::u8)}};
}

/// `name` picks the format.
inline std::string outcome(const std::string& name, std::string_view contents, const Type& type) {
  try {
    std::string json = write_json(find_format(name)->read(contents, type, name), type);
    json.pop_back();
    return json;
  } catch (const Error& error) {
    return error.what();
  }
}

struct Case {
  std::string contents;
  std::string expected;
};

inline void expect_all(const std::string& name, const Type& type, const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    EXPECT_EQ(outcome(name, each.contents, type), each.expected) << "from: " << each.contents;
  }
}

}  // namespace treadle::formats
