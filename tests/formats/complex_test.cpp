// Complex numbers in each format.
#include <complex>

#include "formats/csv.hpp"
#include "formats/npy.hpp"
#include "formats/reading.hpp"

namespace treadle::formats {
namespace {

const Type signal = Type::complex_of(Scalar::f32, {any_size});
const Value two_numbers = Value::array<std::complex<double>>({{1, -2}, {0.5, 3}});

TEST(Complex, JsonHasPairsOrReals) {
  expect_all(
      "a.json", signal,
      {{R"([[1, 2], 3, ["nan", -0.0]])", R"([[1.0, 2.0], [3.0, 0.0], ["nan", -0.0]])"},
       {"[]", "[]"},
       {"[[1, 2, 3]]", "a.json, at [0]: the length is 3, but must be 2"},
       {"[[[1], 2]]", "a.json, at [0][0]: expected a part of a complex number, but found an array"},
       {R"([{"re": 1}])", "a.json, at [0]: expected `[re, im]` or a number, but found an object"}});
  EXPECT_EQ(abridge(two_numbers, signal), "[1.0-2.0i, 0.5+3.0i]\n");
}

TEST(Complex, CsvHasOneCellOrTwoNamedColumns) {
  expect_all(
      "a.csv", signal,
      {{"z\n1+2i\n (1e-1-2e+1j)\n3\n-4j\n5-i\n",
        "[[1.0, 2.0], [0.1, -20.0], [3.0, 0.0], [0.0, -4.0], [5.0, -1.0]]"},
       {"nan+infj\n1\n", R"([["nan", "inf"], [1.0, 0.0]])"},
       {"time,Im,Re\n0,2,1\n1,4,3\n", "[[1.0, 2.0], [3.0, 4.0]]"},
       {"1,2\n3,4\n",
        "a.csv:1: error: `[_]c32` needs one row or one column, but the table is 2 by 2; or head "
        "two columns `re` and `im`"},
       {"1\n1+2\n", "a.csv:2: error: cell 1: `1+2` is not a complex number, such as 1.5-2i"}});
  EXPECT_EQ(write_csv(two_numbers, signal), "1.0-2.0j\n0.5+3.0j\n");
  const Type modes{
      .shape = {any_size}, .name = "Mode", .field_names = {"z"}, .fields = {signal.element()}};
  const std::string table = write_csv(Value::record({"z"}, {two_numbers}), modes);
  EXPECT_EQ(table, "z.re,z.im\n1.0,-2.0\n0.5,3.0\n");
  EXPECT_EQ(outcome("a.csv", table, modes), R"([{"z": [1.0, -2.0]}, {"z": [0.5, 3.0]}])");
}

TEST(Complex, NpyConvertsButDropsNoPart) {
  const std::string file = write_npy(two_numbers, signal);
  EXPECT_NE(file.find("'<c16'"), std::string::npos);
  EXPECT_EQ(read_npy(file, generic({any_size}), "a.npy").type().spelling(), "[2]c64");
  expect_all("a.npy", signal,
             {{file, "[[1.0, -2.0], [0.5, 3.0]]"},
              {write_npy(Value::array<std::int16_t>({7}), {}), "[[7.0, 0.0]]"}});
  expect_all(
      "a.npy", vector_of(Scalar::f64),
      {{file, "a.npy: expected `[_]f64`, but the array is complex; save its `real` or `abs`"}});
}

}  // namespace
}  // namespace treadle::formats
