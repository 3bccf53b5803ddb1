#include "formats/npy.hpp"

#include <cmath>

#include "formats/reading.hpp"

namespace treadle::formats {
namespace {

using enum Scalar;
using namespace std::string_literals;

std::string npy(const std::string& type, const std::string& shape, const std::string& elements,
                const std::string& fortran_order = "False", char version = 1) {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + fortran_order + ", 'shape': " + shape + "}\n";
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header + elements;
}

template <class T>
std::string saved(const std::vector<T>& elements) {
  return write_npy(Value::array(elements), {});
}

TEST(Npy, WritesTheBytesThatNumPyDoes) {
  const std::string header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  EXPECT_EQ(
      saved<std::int16_t>({1, -2}),
      "\x93NUMPY\1\0v\0"s + header + std::string(117 - header.size(), ' ') + "\n\1\0\xFE\xFF"s);
}

TEST(Npy, EveryTypeAndShapeComesBack) {
  for (const Scalar scalar : {boolean, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64}) {
    for (const Case& each : {Case{"1"}, Case{"[[1, 0, 1], [0, 0, 1]]"}, Case{"[[], []]"}}) {
      const Type type = each.contents == "1" ? Type::of(scalar) : matrix_of(scalar);
      const Value value = read_json(each.contents, type, "x");
      const Value again = read_npy(write_npy(value, type), generic(type.shape), "x");
      EXPECT_EQ(again.scalar(), scalar);
      EXPECT_EQ(write_json(again, type), write_json(value, type));
    }
  }
}

TEST(Npy, ReadsEveryVersionAndLayout) {
  expect_all("a.npy", matrix_of(i32),
             {{npy("|u1", "(2, 3)", "\1\2\3\4\5\6", "True"), "[[1, 3, 5], [2, 4, 6]]"},
              {npy(">i2", "(1, 2)", "\1\2\xFF\xFE", "False", 2), "[[258, -2]]"},
              {npy("<i2", "(1L, 1L)", "\1\2", "False", 3), "[[513]]"},
              {npy("|b1", "(1, 1)", "\7"), "[[1]]"},
              {npy("<f8", "(0, 3)", "", "True"), "[]"}});
  expect_all("a.npy", Type::of(u8, {2, 2, 2}),
             {{npy("|u1", "(2, 2, 2)", "\1\2\3\4\5\6\7\10", "True"),
               "[[[1, 5], [3, 7]], [[2, 6], [4, 8]]]"}});
  expect_all("a.npy", vector_of(f32),
             {{npy("<f2", "(3,)", "\0\xBE\1\0\0\x7C"s), R"([-1.5, 5.9604645e-08, "inf"])"}});
}

TEST(Npy, OnlyFloatsMayRound) {
  expect_all("a.npy", vector_of(f32),
             {{saved<double>({0.1, NAN, -INFINITY}), R"([0.1, "nan", "-inf"])"},
              {saved<std::int64_t>({-3, 1 << 24}), "[-3.0, 16777216.0]"},
              {saved<double>({1, 1e39}), "a.npy, at [1]: 1e+39 is too large for f32"},
              {saved<std::int64_t>({(1 << 24) + 1}),
               "a.npy, at [0]: 16777217 has no exact f32; save the array as floats to have it "
               "rounded"}});
  const std::string range = " does not fit u8, which holds the whole numbers from 0 to 255";
  expect_all("a.npy", vector_of(u8),
             {{saved<std::int64_t>({0, 255}), "[0, 255]"},
              {saved<double>({3}), "[3]"},
              {saved<std::int64_t>({0, 256}), "a.npy, at [1]: 256" + range},
              {saved<std::int8_t>({-1}), "a.npy, at [0]: -1" + range},
              {saved<double>({2.5}), "a.npy, at [0]: 2.5" + range},
              {saved<float>({NAN}), "a.npy, at [0]: nan" + range}});
  expect_all(
      "a.npy", matrix_of(boolean),
      {{npy("|u1", "(2, 2)", "\1\1\2\1"), "a.npy, at [1, 0]: 2 is not 0 or 1, as bool needs"}});
  EXPECT_THROW(read_npy(saved<double>({0x1p63}), vector_of(i64), "x"), Error);
}

TEST(Npy, RefusesWhatItCannotRead) {
  expect_all(
      "a.npy", vector_of(f64),
      {{npy("<f8", "(1000000000000,)", "12345678"),
        "a.npy: the header promises 8000000000000 bytes of elements, but the file holds 8"},
       {npy("|u1", "(1,)", "12"),
        "a.npy: the header promises 1 bytes of elements, but the file holds 2; save one array to a "
        "file"},
       {npy("|u1", "(1, 2)", "12"), "a.npy: expected `[_]f64`, but the array has the shape (1, 2)"},
       {npy("|u1", "(-1,)", ""), "a.npy: the .npy header is damaged"},
       {npy("|u1", "(1,)", "1", "False", 4),
        "a.npy: the .npy version is 4, and only 1 to 3 can be read"},
       {npy("|O", "(1,)", ""),
        "a.npy: the element type `|O` is not bool, an integer, a float of up to 64 bits or a "
        "complex number of such floats; convert "
        "it with `astype`"},
       {"1,2,3", "a.npy: this is not a NumPy array file"}});
  const std::string whole = saved<double>({1, 2});
  for (std::size_t length = 0; length < whole.size(); ++length) {
    EXPECT_THROW(read_npy(whole.substr(0, length), vector_of(f64), "x"), Error) << length;
  }
}

}  // namespace
}  // namespace treadle::formats
