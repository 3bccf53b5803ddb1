#include "formats/csv.hpp"

#include "formats/reading.hpp"

namespace treadle::formats {
namespace {

using enum Scalar;

const std::string comma_hint =
    "; if these are decimal commas, write points or separate the cells with `;`";
const std::string ambiguous =
    " is ambiguous: its mark may be decimal or separate thousands; save numbers with a decimal "
    "point and without thousands separators";

TEST(Csv, ReadsAMatrixHoweverItWasSaved) {
  for (const char* text : {
           "1.5,-2\n3,4.25",
           "1.5,-2\r\n3,4.25\r\n",
           "1.5,-2\r3,4.25\r",
           "\xEF\xBB\xBF\n1.5,-2\n\n,,\n3,4.25\n\n",
           "Results; final, of 2024\n\nleft,right\n1.5,-2\n3,4.25\n",
           "2024 results\n1.5,-2\n3,4.25\n",
           "# left right\n1.5e+00 -2.0e+00\n3.0e+00  4.25e+00\n",
           "left;right\n1,5;-2\n3;4,25\n",
           "sep=;\n1.5;-2\n3;4.25\n",
           "1.5\t-2\t\n3\t4.25\t\n",
           "1.5,\t-2\n3,\t4.25\n",
           " 1.5 , −2 ,\n 3 , 4.25 ,\n",
           ",1.5,-2\n,3,4.25\n",
           "\"a \"\"b\"\",\nc\",\"d\"\n\"1,5\",\"-2\"\n\"3\",\"4,25\"\n",
       }) {
    EXPECT_EQ(outcome("a.csv", text, matrix_of(f32)), "[[1.5, -2.0], [3.0, 4.25]]") << text;
  }
}

TEST(Csv, NamesTheLineAndTheCause) {
  expect_all(
      "a.csv", matrix_of(f32),
      {{"1,2\r\n\r\n3,x\r\n", "a.csv:3: error: cell 2: `x` is not a number"},
       {"1x,2\n3,4", "a.csv:1: error: cell 1: `1x` is not a number"},
       {"oops,2\n3,4", "a.csv:1: error: cell 1: `oops` is not a number"},
       {"1,2\n#N/A,4\n5,6", "a.csv:2: error: cell 1: `#N/A` is not a number"},
       {"1,,3", "a.csv:1: error: cell 2: it is empty; write nan for a float that is missing"},
       {"1;2\n3;4;5", "a.csv:2: error: the number of cells is 3, but 2 on line 1"},
       {"a,b,c\n1,2,\n3,4,",
        "a.csv:2: error: the number of cells is 2, but the header on line 1 has 3"},
       {"\"a\nb\"\n\"1,2", "a.csv:3: error: a quote is never closed"},
       {",a\n0,1.5\n1,2.5",
        "a.csv:1: error: the first column has no name, so it may be row labels; name or remove it"},
       {"0,1\n0.5,2.5",
        "a.csv:1: error: this row may number the columns; remove it, or write 0.0 if it is data"},
       {"a,b\n", "a.csv holds no numbers; an empty array is written []"},
       {std::string("\xFF\xFE"
                    "1\0",
                    4),
        "a.csv: this is not UTF-8 text; save it as UTF-8"}});
  expect_all("a.csv", Type::of(f32, {3}),
             {{"1,2", "a.csv: expected `[3]f32`, but the table has the shape (2)"}});
}

TEST(Csv, ADecimalCommaIsUnderstoodOrCalledAmbiguous) {
  expect_all(
      "a.csv", matrix_of(f64),
      {{"1,234;0,5", "[[1.234, 0.5]]"},
       {"1.234;5", "[[1.234, 5.0]]"},
       {"1,234;5", "a.csv:1: error: cell 1: `1,234`" + ambiguous},
       {"1.234;0,5", "a.csv:1: error: cell 1: `1.234`" + ambiguous},
       {"1.234,5;1",
        "a.csv:1: error: cell 1: `1.234,5` is not a number; save numbers without thousands "
        "separators"},
       {"x,y\n1,5,2,5",
        "a.csv:2: error: the number of cells is 4, but the header on line 1 has 2" + comma_hint}});
  expect_all(
      "a.csv", vector_of(f64),
      {{"1,5\n2,25",
        "a.csv:1: error: `[_]f64` needs one row or one column, but the table is 2 by 2" +
            comma_hint},
       {"x\n1,5",
        "a.csv:2: error: the number of cells is 2, but the header on line 1 has 1" + comma_hint}});
}

TEST(Csv, AVectorLosesNoValueToItsHeading) {
  expect_all(
      "a.csv", vector_of(i32),
      {{"1,2,3", "[1, 2, 3]"},
       {"Run 7\nx1\n1\n2\n", "[1, 2]"},
       {"x\nNA\n2", "a.csv:2: error: cell 1: `NA` is not a number"},
       {"x\n\"\"\n2", "a.csv:2: error: cell 1: `\"\"` is not a number"},
       {"x\nabout 1\n2",
        "a.csv:2: error: `about 1` is not a number; if it is a title, start the line with #"},
       {"１\n2", "a.csv:1: error: `１` is not a number; if it is a title, start the line with #"}});
  expect_all("a.csv", vector_of(boolean), {{"TRUE;false;1\n", "[true, false, true]"}});
}

TEST(Csv, AHeaderNamesTheFields) {
  const std::string both = R"([{"x": 1.5, "hit_count": 2}, {"x": 3.0, "hit_count": 4}])";
  expect_all(
      "a.csv", points(),
      {{"x,hit_count\n1.5,2\n3,4\n", both},
       {"Survey\nHit Count;note;X;2024\n2;\"a; b\";1,5\n4;007;3;1\n", both},
       {"# x,hit_count\n1.5,2\n3,4\n", both},
       {"1.5,2\n3,4\n", both},
       {"x,hit_count\n", "[]"},
       {"x,hits\n1,2\n", "a.csv:1: error: the header has no column `hit_count`"},
       {"x,x,hit_count\n1,2,3\n", "a.csv:1: error: the header has more than one column `x`"},
       {"x,hit_count\n1,256\n",
        "a.csv:2: error: cell 2: `256` is outside the range of u8, 0 to 255"},
       {"x,hit_count\n1,5,2\n",
        "a.csv:2: error: the number of cells is 3, but the header on line 1 has 2" + comma_hint}});
}

TEST(Csv, WritesWhatItReads) {
  const Type bodies{.shape = {any_size},
                    .field_names = {"at", "point"},
                    .fields = {Type::of(i64, {2}), points().element()}};
  const std::string text =
      "at[0],at[1],point.x,point.hit_count\n9007199254740993,2,nan,3\n4,5,-0.0,6\n";
  EXPECT_EQ(write_csv(read_csv(text, bodies, "x"), bodies), text);
  const std::string grid = "0.0,1.0\n0.1,-inf\n";
  EXPECT_EQ(write_csv(read_csv(grid, matrix_of(f32), "x"), matrix_of(f32)), grid);
}

}  // namespace
}  // namespace treadle::formats
