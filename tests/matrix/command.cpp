// `treadle matrix` as a user runs it.
#include <nlohmann/json.hpp>

#include "cli/shell.hpp"
#include "formats/npy.hpp"

namespace treadle::matrix {
namespace {

using cli::expect_failure;
using cli::expect_output;

class MatrixCommand : public cli::Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    write("a.csv", "1,3\n2,4\n");
    write("wide.csv", "1,2,3\n4,5,6\n");
  }
  cli::Outcome matrix(const std::string& words) const {
    return treadle("matrix --device cpu --threads 1 " + words);
  }
  nlohmann::json report(const std::string& words) const {
    return nlohmann::json::parse(matrix(words + " --json").out);
  }
  void write_array(const std::string& name, const Value& array, const Shape& shape) const {
    const Value shaped(array.scalar(), shape, array.buffer());
    write(name, formats::write_npy(shaped, shaped.type()));
  }
};

TEST_F(MatrixCommand, HasFiveOperations) {
  expect_output(matrix("add a.csv a.csv"), "2.0,6.0\n4.0,8.0\n");
  expect_output(matrix("scale a.csv -0.5"), "-0.5,-1.5\n-1.0,-2.0\n");
  expect_output(matrix("scale a.csv -.5"), "-0.5,-1.5\n-1.0,-2.0\n");
  expect_output(matrix("transpose wide.csv"), "1.0,4.0\n2.0,5.0\n3.0,6.0\n");
  expect_output(matrix("multiply a.csv wide.csv"), "13.0,17.0,21.0\n18.0,24.0,30.0\n");
  expect_output(matrix("inverse a.csv"), "-2.0,1.5\n1.0,-0.5\n");
  expect_output(treadle("matrix inverse a.csv --device ref"), "-2.0,1.5\n1.0,-0.5\n");
  EXPECT_EQ(report("--demo")["shape"], nlohmann::json({3, 3}));
}

TEST_F(MatrixCommand, KeepsEveryDigitThroughEachFormat) {
  const std::string text = "0.1,5e-324\n1.7976931348623157e+308,-0.30000000000000004\n";
  write("0.csv", text);
  for (const char* step :
       {"0.csv -o 1.mtx", "1.mtx -o 2.npy", "2.npy -o 3.json", "3.json -o 4.csv"})
    ASSERT_EQ(matrix(std::string("transpose ") + step).status, 0) << step;
  EXPECT_EQ(read("4.csv"), text);
}

TEST_F(MatrixCommand, ReadsASpreadsheetsFile) {
  write("sheet.csv", "\xEF\xBB\xBFLoads;\r\nx;y\r\n1,5;2\r\n\"3\";4E-1\r\n;\r\n");
  expect_output(matrix("scale sheet.csv 2"), "3.0,4.0\n6.0,0.8\n");
}

TEST_F(MatrixCommand, ComputesInF64UnlessEveryFileIsF32) {
  write_array("single.npy", Value::array<float>({1, 2, 3, 4}), {2, 2});
  write_array("whole.npy", Value::array<std::int16_t>({1, 2, 3, 4}), {2, 2});
  EXPECT_EQ(report("add single.npy single.npy")["type"], "f32");
  EXPECT_EQ(report("add single.npy a.csv")["type"], "f64");
  EXPECT_EQ(report("inverse whole.npy")["type"], "f64");
  EXPECT_EQ(report("inverse single.npy --type f64")["type"], "f64");
  EXPECT_EQ(report("inverse a.csv --type f32")["type"], "f32");
}

TEST_F(MatrixCommand, TakesVectors) {
  write_array("v.npy", Value::array<double>({1, -1}), {2});
  EXPECT_EQ(report("multiply a.csv v.npy")["result"], nlohmann::json({-2, -2}));
  EXPECT_EQ(report("multiply v.npy wide.csv")["result"], nlohmann::json({-3, -3, -3}));
  EXPECT_EQ(report("transpose v.npy")["result"], nlohmann::json({1, -1}));
  EXPECT_EQ(report("multiply v.npy v.npy -o dot.mtx")["shape"], nlohmann::json::array({1}));
}

TEST_F(MatrixCommand, WarnsOfANearlySingularMatrix) {
  write("near.csv", "1,1\n1,1.000000000001\n");
  const cli::Outcome outcome = matrix("inverse near.csv -o x.csv");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err,
            "warning: near.csv is nearly singular: its condition number is 4.0e+12, so the inverse "
            "may have lost 13 of its 16 digits\n");
}

TEST_F(MatrixCommand, NamesTheCauseOfAFaultAndWritesNothing) {
  write("nan.csv", "1,2\nnan,4\n");
  write("twice.csv", "1,2\n2,4\n");
  write("tenths.csv", "0.1,0.2,0.3\n0.4,0.5,0.6\n0.7,0.8,0.9\n");
  write("huge.csv", "1e200\n");
  write_array("batch.npy", Value::array<double>({1, 2}), {2, 1, 1});
  for (const auto& [words, cause] : std::map<std::string, std::string>{
           {"add a.csv wide.csv", "a.csv is 2 x 2 and wide.csv is 2 x 3; a sum needs equal shapes"},
           {"multiply wide.csv a.csv", "wide.csv is 2 x 3 and a.csv is 2 x 2; a product needs"},
           {"inverse wide.csv", "wide.csv is 2 x 3; only a square matrix has an inverse"},
           {"multiply a.csv nan.csv", "nan.csv: row 2, column 1, counting from 1, is NaN"},
           {"scale a.csv inf", "the number to scale by: `inf` is not finite"},
           {"inverse twice.csv", "twice.csv: the matrix is singular: column 1, counting from 0"},
           {"inverse tenths.csv", "tenths.csv: the matrix is singular"},
           {"multiply huge.csv huge.csv", "the result overflows at [0, 0]"},
           {"inverse batch.npy", "batch.npy: a matrix has two axes"}}) {
    expect_failure(matrix(words + " -o x.csv"), 1, cause);
    EXPECT_FALSE(std::filesystem::exists(path("x.csv"))) << words;
  }
  expect_failure(matrix("transpose a.csv -o a.csv"), 1, "it would replace the input");
}

TEST_F(MatrixCommand, UnitsCauseNoWarning) {
  write("units.csv", "4,1,0\n1,4,1e17\n0,1,4e17\n");
  for (const std::string type : {"f32", "f64"})
    EXPECT_LT(report("inverse units.csv --type " + type)["condition"], 10) << type;
}

TEST_F(MatrixCommand, RefusesWhatUnderflowsInF32) {
  write("row.csv", "1,2\n1e-60,0\n");
  write_array("column.npy", Value::array<double>({1, 1e-42, 2, 0}), {2, 2});
  for (const char* words :
       {"transpose row.csv", "inverse row.csv", "multiply a.csv column.npy", "scale a.csv 1e-60"}) {
    expect_failure(matrix(words + std::string(" --type f32")), 1,
                   "out of the range of f32; use --type f64");
  }
  write("lone.csv", "1,1e-60\n0,2\n");
  write("tall.csv", "1\n1e-60\n");
  expect_output(matrix("transpose lone.csv --type f32"), "1.0,0.0\n0.0,2.0\n");
  expect_output(matrix("transpose tall.csv --type f32"), "1.0,0.0\n");
}

TEST_F(MatrixCommand, WritesAnEmptyResultOnlyWhereItReadsBack) {
  write_array("empty.npy", Value::zeros(Scalar::f64, {0}), {0, 3});
  expect_failure(matrix("transpose empty.npy"), 1, "the result is 3 x 0");
  expect_failure(matrix("transpose empty.npy -o x.csv"), 1, "the result is 3 x 0");
  expect_failure(matrix("scale empty.npy 2 -o x.json"), 1, "the result is 0 x 3");
  for (const std::string name : {"x.npy", "x.mtx", "x.json"}) {
    ASSERT_EQ(matrix("transpose empty.npy -o " + name).status, 0) << name;
    EXPECT_EQ(report("transpose " + name)["shape"], nlohmann::json({0, 3})) << name;
  }
}

TEST_F(MatrixCommand, RefusesWrongUsage) {
  expect_failure(matrix("invert a.csv"), 2, "there is no operation `invert`");
  expect_failure(matrix("add a.csv"), 2, "the form is `treadle matrix add A B -o OUT`");
  expect_failure(matrix("scale 2 a.csv"), 2, "the form is `treadle matrix scale A NUMBER -o OUT`");
  expect_failure(matrix("inverse a.csv -o x.png"), 2, "x.png is not a .npy, .csv, .mtx or .json");
}

TEST_F(MatrixCommand, VendorLibrariesCanBeTurnedOff) {
  write_array("big.npy", Value::zeros(Scalar::f32, {1024, 1024}), {1024, 1024});
  const std::string words = "multiply big.npy big.npy -o c.npy";
  EXPECT_EQ(report(words + " --no-vendor")["vendor"], false);
  const cli::Outcome outcome = treadle("matrix --json " + words, "TREADLE_NO_VENDOR=1");
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["vendor"], false);
}

#ifdef __x86_64__
TEST_F(MatrixCommand, AnOpenBlasWithFewerLanesIsNotUsed) {
  write_array("big.npy", Value::zeros(Scalar::f32, {1024, 1024}), {1024, 1024});
  const auto uses = [&](const std::string& kernel) {
    const cli::Outcome outcome =
        treadle("matrix multiply big.npy big.npy -o c.npy --json --device cpu:avx2",
                "OPENBLAS_CORETYPE=" + kernel);
    return outcome.status == 0 && nlohmann::json::parse(outcome.out)["vendor"] == true;
  };
  if (!uses("Haswell")) GTEST_SKIP() << "this needs OpenBLAS and AVX2";
  EXPECT_FALSE(uses("Prescott"));
}
#endif

}  // namespace
}  // namespace treadle::matrix
