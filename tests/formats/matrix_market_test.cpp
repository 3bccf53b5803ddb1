#include "formats/matrix_market.hpp"

#include "formats/reading.hpp"

namespace treadle::formats {
namespace {

using enum Scalar;

std::string file(const std::string& kind, const std::string& body) {
  return "%%MatrixMarket matrix " + kind + "\n" + body;
}

std::string general(const std::string& body) { return file("coordinate real general", body); }

Type entries() {
  return {.shape = {any_size},
          .field_names = {"row", "column", "value"},
          .fields = {Type::of(i32), Type::of(i32), Type::of(f64)}};
}

TEST(MatrixMarket, ReadsEveryVariety) {
  const std::string symmetric = "[[1, 2, 3], [2, 4, 5], [3, 5, 6]]";
  const std::string skew = "[[0, -1, -2], [1, 0, -3], [2, 3, 0]]";
  expect_all("a.mtx", matrix_of(i32),
             {{general("2 3 4\n2 3 5\n1 2 1\n2 3 2\n2 1 -4\n"), "[[0, 1, 0], [-4, 0, 7]]"},
              {file("coordinate pattern symmetric", "2 2 2\n2 1\n2 2\n"), "[[0, 1], [1, 1]]"},
              {file("coordinate integer symmetric", "2 2 2\n1 2 3\n1 2 4\n"), "[[0, 7], [7, 0]]"},
              {file("coordinate real skew-symmetric", "3 3 3\n2 1 1\n3 1 2\n3 2 3\n"), skew},
              {file("array integer general", "2 3\n1\n2\n3\n4\n5\n6\n"), "[[1, 3, 5], [2, 4, 6]]"},
              {file("array real symmetric", "3 3\n1\n2\n3\n4\n5\n6\n"), symmetric},
              {file("array real skew-symmetric", "3 3\n1\n2\n3\n"), skew},
              {general("1 2 0\n"), "[[0, 0]]"}});
}

TEST(MatrixMarket, ReadsAFileHoweverItWasSaved) {
  for (const std::string& text : std::vector<std::string>{
           general("1 2 2\n1 1 1.5\n1 2 -2"),
           general("% 5 5 5\n\n 1\t2  2 \r\n1 1 +.15D+01 % first\r%\n\n1.0e0 2 -2.\n\n% end"),
           "\xEF\xBB\xBF\r\n%matrixmarket MATRIX Array Double General\r\n1 2\r\n1.5\r\n-2\r\n",
       }) {
    EXPECT_EQ(outcome("a.mtx", text, generic({any_size, any_size})), "[[1.5, -2.0]]") << text;
    EXPECT_EQ(outcome("a.mtx", text, vector_of(f32)), "[1.5, -2.0]") << text;
  }
}

TEST(MatrixMarket, NamesTheLineAndTheCause) {
  const std::vector<Case> cases{
      {"", ":1: error: expected a header such as"},
      {std::string("%\0%\0", 4), ": this is not UTF-8"},
      {file("coordinate complex general", ""), ":1: error: the header has `complex` where `real`"},
      {file("array pattern general", ""), ":1: error: a `pattern` needs"},
      {general("% only\n"), ":2: error: the file ends before"},
      {general("2 2\n"), ":2: error: expected the numbers of rows, columns and entries"},
      {general("2 99999999999999999999 1\n"), ":2: error: the number of columns is `9999"},
      {general("2 2 1\r\n0 1 1\r\n"),
       ":3: error: the row is `0`, but must be a whole number from 1"},
      {general("2 2 1\n1 3 1\n"), ":3: error: the column is `3`"},
      {general("2 2 1\n1 1 1,5\n"), ":3: error: `1,5` is not a number; write a decimal point"},
      {general("2 2 1\n1 1 1e999\n"), ":3: error: `1e999` is too large for f64"},
      {general("2 2 1\n1 1\n"), ":3: error: expected a row, a column and a value"},
      {general("2 2 2000000000\n1 1 1\n"), ":3: error: the file ends after 1 of the 2000000000"},
      {general("2 2 1\n1 1 1\n2 2 1\n"), ":4: error: there are more entries than the 1"},
      {file("array real general", "2 2\n1 2\n3 4\n"), ":3: error: expected one number a line"},
      {file("array real symmetric", "2 3\n"), ":2: error: a symmetric matrix must be square"},
      {file("coordinate real symmetric", "2 2 2\n2 1 1\n1 2 1\n"),
       ":4: error: this entry and that on line 3 are on opposite sides"},
      {file("coordinate real skew-symmetric", "2 2 1\n1 1 1\n"), ":3: error: a skew-symmetric"},
      {general("1000000 1000000 0\n"), ": 1000000 x 1000000 is over the limit"},
      {general("1 1 1\n1 1 9007199254740993\n"), ": 9007199254740992 may have been rounded"},
      {general("1 2 1\n1 2 0.5\n"), ", at [0, 1]: 0.5 does not fit i64"},
  };
  for (const Case& each : cases) {
    const std::string expected = "a.mtx" + each.expected;
    EXPECT_EQ(outcome("a.mtx", each.contents, matrix_of(i64)).substr(0, expected.size()), expected);
  }
  EXPECT_EQ(outcome("a.mtx", general("2 2 0\n"), vector_of(f64)),
            "a.mtx: expected `[_]f64`, but the matrix is 2 x 2");
}

TEST(MatrixMarket, EntriesComeInOrderAndKeepTheSizeOfAHugeMatrix) {
  const std::string text = general("2000000000 2000000000 4\n9 4 1\n3 7 2\n9 2 3\n3 7 0.5\n");
  EXPECT_EQ(write_matrix_market(read_matrix_market(text, entries(), "a.mtx"), entries()),
            general("2000000000 2000000000 4\n3 7 2.5\n9 2 3.0\n9 4 1.0\n"
                    "2000000000 2000000000 0.0\n"));
}

TEST(MatrixMarket, WritesColumnsWithEveryDigit) {
  const std::string text =
      file("array real general", "2 2\n0.30000000000000004\n-0.0\n5e-324\n-1.5e+300\n");
  const Type type = matrix_of(f64);
  EXPECT_EQ(write_matrix_market(read_matrix_market(text, type, "a.mtx"), type), text);
}

}  // namespace
}  // namespace treadle::formats
