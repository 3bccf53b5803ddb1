#include "formats/numbers.hpp"
#include "formats/reading.hpp"

namespace treadle::formats {
namespace {

using enum Scalar;

TEST(Numbers, IntegersAreExactInEverySpelling) {
  EXPECT_EQ(parse_number("18446744073709551615", u64), UINT64_MAX);
  EXPECT_EQ(parse_number("-9223372036854775808", i64), to_bits(INT64_MIN));
  EXPECT_EQ(parse_number("9007199254740993.0", i64), 9007199254740993U);
  EXPECT_EQ(parse_number("1.5E+3", i32), 1500U);
  EXPECT_EQ(parse_number("+1200e-2", u8), 12U);
  EXPECT_EQ(parse_number("-0", u8), 0U);
  EXPECT_EQ(parse_number("0e99999999999", u8), 0U);
  for (const char* text : {"18446744073709551616", "2e19", "1e99999999999", "-1", "0.5", "nan", "",
                           ".", "1e", "0x10", "1 ", "--1", "true"}) {
    EXPECT_FALSE(try_number(text, u64)) << text;
  }
}

TEST(Numbers, FloatsRoundOnce) {
  // By way of f64 this is a tie, and would round down to 1.
  EXPECT_EQ(parse_number("1.0000000596046447753906250001", f32), 0x3F800001U);
  EXPECT_EQ(parse_number("1e-45", f32), 1U);
  EXPECT_EQ(parse_number("-1e-60", f32), 0x80000000U);
  EXPECT_EQ(parse_number("+.5", f64), to_bits(0.5));
  EXPECT_FALSE(try_number("1e39", f32));
  EXPECT_FALSE(try_number("+-1", f32));
}

TEST(Json, ReadsArraysOrNamesTheElement) {
  expect_all(
      "a.json", matrix_of(i8),
      {{"\xEF\xBB\xBF[[1, -128],\r\n [1e2, 4.0]]", "[[1, -128], [100, 4]]"},
       {"[]", "[]"},
       {"[[], []]", "[[], []]"},
       {"[[1], [128]]", "a.json, at [1][0]: `128` is outside the range of i8, -128 to 127"},
       {"[[1.5]]", "a.json, at [0][0]: `1.5` is not a whole number, as i8 needs"},
       {"[[1, 2], [3]]", "a.json, at [1]: the length is 1, but those before it have length 2"},
       {"[1]", "a.json, at [0]: expected `[_]i8`, but found `1`"},
       {"[[null]]", "a.json, at [0][0]: expected `i8`, but found null"},
       {R"([["1"]])", "a.json, at [0][0]: expected `i8`, but found the string `1`"},
       {std::string(100000, '['), "a.json, at [0][0]: expected `i8`, but found an array"},
       {std::string("[]\0[", 4), "a.json: this is not UTF-8 text; save it as UTF-8"}});
  expect_all("a.json", Type::of(f32, {3}), {{"[1, 2]", "a.json: the length is 2, but must be 3"}});
}

TEST(Json, KeepsTheFloatsThatJsonLacks) {
  expect_all(
      "a.json", vector_of(f32),
      {{R"(["nan", "inf", "-inf", -0, 0.1, 2])", R"(["nan", "inf", "-inf", -0.0, 0.1, 2.0])"},
       {"[1e39]", "a.json, at [0]: `1e39` is too large for f32"}});
  const std::string message = outcome("a.json", "[1,\nNaN]", vector_of(f32));
  EXPECT_TRUE(message.starts_with("a.json: invalid JSON: parse error at line 2, column 1"));
  EXPECT_TRUE(message.ends_with(R"(write "nan", "inf" and "-inf" in quotes)")) << message;
}

TEST(Json, ReadsStructs) {
  expect_all(
      "a.json", points(),
      {{R"([{"hit_count": 2, "x": 1.5}, [3, 4]])",
        R"([{"x": 1.5, "hit_count": 2}, {"x": 3.0, "hit_count": 4}])"},
       {R"([{"x": 1}])", "a.json, at [0]: the field `hit_count` is missing"},
       {R"([{"x": 1, "x": 2}])", "a.json, at [0]: the field `x` is given twice"},
       {R"([{"y": 1}])", "a.json, at [0]: there is no field `y`; the fields are x, hit_count"},
       {R"([{"x": true}])", "a.json, at [0].x: `true` is not a number"},
       {"[[1, 2, 3]]", "a.json, at [0]: there are more than the 2 fields"}});
}

TEST(Json, ATypeParameterTakesTheTypeOfTheLiterals) {
  const auto type_of = [](const char* text) {
    return read_json(text, generic({any_size}), "x").scalar();
  };
  EXPECT_EQ(type_of("[1, -2]"), i64);
  EXPECT_EQ(type_of("[1, 18446744073709551615]"), u64);
  EXPECT_EQ(type_of("[1, 2.0]"), f64);
  EXPECT_EQ(type_of(R"([1, "inf"])"), f64);
  EXPECT_EQ(type_of("[true]"), boolean);
}

TEST(Json, OnlyPrintingForPeopleIsAbridged) {
  std::vector<std::int32_t> numbers(1000);
  for (int i = 0; i < 1000; ++i) numbers[i] = i;
  const Value value = Value::array(numbers);
  EXPECT_EQ(abridge(value, vector_of(i32)), "[0, 1, 2, ..., 997, 998, 999]\n");
  const Value again = read_json(write_json(value, vector_of(i32)), vector_of(i32), "x");
  EXPECT_TRUE(std::equal(numbers.begin(), numbers.end(), again.elements<std::int32_t>().begin()));
}

}  // namespace
}  // namespace treadle::formats
