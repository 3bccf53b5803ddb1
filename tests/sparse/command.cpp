// `treadle solve`, through the real binary.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/shell.hpp"
#include "formats/matrix_market.hpp"
#include "formats/npy.hpp"
#include "support/files.hpp"

namespace treadle::testing {
namespace {

using cli::expect_failure;
using Json = nlohmann::json;

const std::string banner = "%%MatrixMarket matrix coordinate real general\n";

class SolveCommand : public cli::Shell {
 protected:
  cli::Outcome solve(const std::string& words) const {
    // It also shows that no compiler is needed.
    return treadle("solve " + words + " --device cpu --threads 1", "TREADLE_CXX=/absent");
  }

  Json report(const std::string& words) const {
    const cli::Outcome outcome = solve(words + " --json");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json::parse(outcome.out);
  }

  void expect_refused(const std::string& rows, const std::string& words, const std::string& part) {
    write("a.csv", rows);
    expect_failure(solve("a.csv -o x.csv " + words), 1, part);
    EXPECT_FALSE(std::filesystem::exists(path("x.csv"))) << part;
  }

  /// Too large to be factored unasked. `diagonal` gives each row's element there.
  void write_chain(const std::function<double(int)>& diagonal, double beside = -1) const {
    constexpr int n = 1600;
    std::string text = banner + fmt::format("{0} {0} {1}\n", n, 3 * n - 2);
    for (int i = 1; i <= n; ++i) {
      text += fmt::format("{0} {0} {1}\n", i, diagonal(i));
      if (i > 1) text += fmt::format("{0} {1} {2}\n{1} {0} {2}\n", i, i - 1, beside);
    }
    write("chain.mtx", text);
  }

  void write_first_of_b(double first) const {
    write("b.mtx", banner + fmt::format("1600 1 1\n1 1 {}\n", first));
  }

  void expect_noted(const std::string& words, const std::string& part) const {
    const cli::Outcome outcome = solve(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, part, outcome.err);
  }
};

double residual_for_ones(const std::string& file, const std::vector<double>& x) {
  std::vector<long double> rest(x.size(), 1);
  for (const auto& entry : formats::read_matrix_entries(text_of(file), file).entries)
    rest.at(entry.row) -= static_cast<long double>(entry.value) * x.at(entry.column);
  long double squares = 0;
  for (const long double each : rest) squares += each * each;
  return static_cast<double>(std::sqrt(squares / static_cast<long double>(x.size())));
}

TEST_F(SolveCommand, SolvesMatricesOfTheCollection) {
  const std::string cage = source_path("tests/sparse/data/cage5.mtx");
  const std::string beam = source_path("tests/sparse/data/LFAT5.mtx");
  for (const char* method : {"gauss-seidel", "sor", "bicgstab", "lu", "jacobi", "cg"}) {
    for (const std::string& file : {cage, beam}) {
      if (file == cage && (method[0] == 'j' || method[0] == 'c')) continue;
      const Json got = report(fmt::format("'{}' --method {} --tol 1e-9", file, method));
      const double residual = residual_for_ones(file, got["x"]);
      EXPECT_LE(residual, 1.001e-9) << file << method;
      EXPECT_NEAR(got["residual"].get<double>(), residual, 1e-12) << file << method;
    }
  }
  // These are the spectral radii that SciPy finds.
  EXPECT_NEAR(report("'" + beam + "' --method jacobi")["rate"].get<double>(), 0.986869, 1e-5);
  expect_failure(solve("'" + cage + "' --method jacobi"), 1, "multiplies it by 1.05;");
}

TEST_F(SolveCommand, ReadsEachFormatAndKeepsEveryDigit) {
  write("a.csv",
        "\xEF\xBB\xBF"
        "Stiffness\r\n3;0\r\n0;0,5\r\n");
  write("b.csv", "load\n1\n0.1\n");
  write("b.mtx", "%%MatrixMarket matrix array real general\n1 2\n1\n0.1\n");
  write("b.json", "[1, 0.1]");
  for (const char* b : {"b.csv", "b.mtx", "b.json"})
    EXPECT_EQ(solve(std::string("a.csv ") + b).out, "0.3333333333333333\n0.2\n") << b;
  EXPECT_EQ(solve("a.csv --type f32").out, "0.33333334\n2.0\n");

  Value single = Value::zeros(Scalar::f32, {1, 1});
  single.mutable_elements<float>()[0] = 4;
  write("a.npy", formats::write_npy(single, single.type()));
  EXPECT_EQ(report("a.npy a.npy --method cg -o x.mtx")["type"], "f32");
  EXPECT_EQ(read("x.mtx"), "%%MatrixMarket matrix array real general\n1 1\n1.0\n");
}

TEST_F(SolveCommand, BoundsTheErrorOfADominantMatrix) {
  write("a.csv", "4,1,1\n1,5,2\n0,1,2\n");
  write("b.csv", "9,17,8\n");
  for (const char* method : {"jacobi", "gauss-seidel"}) {
    const Json got = report(std::string("a.csv b.csv --tolerance 1e-3 --method ") + method);
    EXPECT_DOUBLE_EQ(got["dominance"].get<double>(), 0.6);
    EXPECT_NEAR(got["a_priori_bound"].get<double>(),
                std::pow(0.6, got["iterations"].get<int>()) / 0.4 * 4, 1e-12);
    for (int i = 0; i < 3; ++i) {
      const double error = std::abs(got["x"][i].get<double>() - (i + 1));
      EXPECT_LE(error, got["error_bound"].get<double>());
      EXPECT_LE(error, got["a_priori_bound"].get<double>());
    }
  }
}

TEST_F(SolveCommand, NamesTheCauseOfEachFailure) {
  write("b.csv", "1\n2\nnan\n");
  expect_refused("1,2,3\n4,5,6\n", "", "a.csv is 2 x 3, but a system needs a square matrix");
  expect_refused("1,0\n0,1\n", "b.csv", "a.csv is 2 x 2, but b.csv has 3 elements");
  expect_refused("1,0,0\n0,1,0\n0,0,1\n", "b.csv", "b.csv: element 3 is NaN");
  expect_refused("1,0\ninf,1\n", "", "a.csv: row 2, column 1 is inf");
  expect_refused("1,0\n0,1e60\n", "--type f32", "too large for f32");
  expect_refused("1,1\n0,0\n", "", "singular: row 2 is zero");
  expect_refused("1,0\n1,0\n", "", "singular: column 2 is zero");
  expect_refused("1,2\n2,4\n", "--method lu", "the matrix is singular");
  expect_refused("1,1\n1,1\n", "--method cg", "the matrix is singular");
  expect_refused("1,1\n1,0\n", "--method sor", "the diagonal is zero in row 2");
  expect_refused("2,1\n0,2\n", "--method cg", "row 1, column 2 differs from row 2, column 1");
  expect_refused("1,3\n3,2\n", "--method cg", "indefinite");
  expect_refused("1,2\n3,1\n", "--method gauss-seidel", "of late each multiplies it by 6;");
  expect_refused("0,1\n-1,0\n", "--method bicgstab", "broke down");
  expect_refused("2,1\n1,2\n", "--method jacobi --iterations 7", "needs about 20 more");
  expect_refused("3,1\n1,7\n", "--type f32 --tolerance 1e-12 --method sor",
                 "rounding in f32 holds");
  write("b.csv", "1e30\n1\n1\n");
  expect_refused("1e30,0,0\n0,2,1\n0,1,3\n", "b.csv --method jacobi --iterations 2",
                 "only in the largest rows");
  expect_refused("1,0\n0,1\n", "a.csv", "the shapes do not fit: a.csv is 2 x 2, so b must be");
  expect_refused("1,2,3\n2,4,5\n4,8,1\n", "", "singular: column 2 is a combination");
  expect_refused("1,1\n1,1.0000000000000004\n", "", "its condition number is 9.0e+15");

  write("huge.mtx", banner + "2000000000 2000000000 1\n1 1 1\n");
  expect_failure(solve("huge.mtx"), 1, "singular: row 2 is zero");
}

TEST_F(SolveCommand, WarnsOfANearlySingularMatrix) {
  write("a.csv", "1,1\n1,1.000000000001\n");
  for (const char* method : {"lu", "cg"}) {
    const cli::Outcome outcome = solve(std::string("a.csv --method ") + method);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, "a.csv is nearly singular", outcome.err);
  }
}

TEST_F(SolveCommand, TriesTheConditionOfALargeMatrix) {
  // This `b` has no share of the constant vector, which the matrix all but loses.
  write("b.mtx", banner + "1600 1 2\n1 1 1\n2 1 -1\n");
  write_chain([](int i) { return (i == 1 || i == 1600 ? 1 : 2) + 1e-12; });
  expect_noted("chain.mtx b.mtx", "nearly singular: its condition number is at least");
  write_chain([](int i) { return (i == 1 || i == 1600 ? 1 : 2) + 1e-9; });
  expect_noted("chain.mtx b.mtx --tolerance 1e-2",
               "no digit of the solution is sure: the error bound");

  write_chain([](int) { return 2; });
  write_first_of_b(1);
  expect_noted("chain.mtx b.mtx --tolerance 1e-2", "sure: the condition number times the residual");
  const Json sound = report("chain.mtx b.mtx");
  EXPECT_FALSE(sound.contains("warning"));
  EXPECT_EQ(sound["condition_checked"], true);
  // The inverse has a maximum norm of n^2 / 8, and the rows one of 4.
  EXPECT_GT(sound["condition_at_least"].get<double>(), 1600 * 1600 / 20);
  EXPECT_LT(sound["condition_at_least"].get<double>(), 1600 * 1600 / 2);
}

TEST_F(SolveCommand, SaysWhenTheConditionWasNotChecked) {
  // Sweeps solve for the first unknown at once, but need millions for the chain beside it.
  std::string text = banner + "1600 1600 4796\n1 1 1\n";
  for (int i = 2; i <= 1600; ++i) {
    text += fmt::format("{0} {0} 2\n", i);
    if (i > 2) text += fmt::format("{0} {1} -1.001\n{1} {0} -0.999\n", i, i - 1);
  }
  write("a.mtx", text);
  write_first_of_b(1);
  expect_noted("a.mtx b.mtx --method jacobi", "the condition of a.mtx was not checked");
}

TEST_F(SolveCommand, SolvesRowsOfUnlikeScale) {
  write("a.csv", "4e14,1e14,0\n1,4,1\n0,1,4\n");
  write("b.csv", "0\n2\n3\n");
  for (const char* method : {"jacobi", "gauss-seidel"}) {
    const Json got = report(std::string("a.csv b.csv --method ") + method);
    EXPECT_NEAR(got["x"][1].get<double>(), 5.0 / 14, 1e-7) << method;
  }
  write("a.csv", "4.1e9,1.1e9,1e8\n1.1,4.1,1.1\n0.1,1.1,4.1\n");
  expect_noted("a.csv b.csv --type f32", "only rounding in badly scaled rows");

  // A penalty holds the first unknown at 1, and the others fall in a line.
  write_chain([](int i) { return i == 1 ? 1e12 : 2; });
  write_first_of_b(1e12);
  EXPECT_NEAR(report("chain.mtx b.mtx")["x"][800].get<double>(), 0.5, 1e-5);
}

TEST_F(SolveCommand, GoesOnToAnotherMethod) {
  std::string text = banner + "1600 1600 3199\n1 1 1\n";
  for (int i = 2; i <= 1600; ++i) text += fmt::format("{0} {0} 1\n{0} {1} -1\n", i, i - 1);
  write("a.mtx", text);
  const Json got = report("a.mtx");
  EXPECT_EQ(got["attempts"][0]["method"], "bicgstab");
  EXPECT_NEAR(got["x"][1599].get<double>(), 1600, 1e-3);
  expect_noted("a.mtx", "so sor took over");
  expect_failure(solve("a.mtx --method bicgstab"), 1, "a.mtx: bicgstab ");
}

TEST_F(SolveCommand, DoesNotBlameRoundingForASingularMatrix) {
  write_chain([](int i) { return i == 1 || i == 1600 ? 1 : 2; }, 1);
  write_first_of_b(1);
  for (const char* words : {"--iterations 5000", "--method bicgstab --type f32"}) {
    const cli::Outcome outcome = solve(std::string("chain.mtx b.mtx ") + words);
    expect_failure(outcome, 1, "singular");
    EXPECT_PRED_FORMAT2(::testing::IsNotSubstring, "--tolerance", outcome.err);
  }
}

TEST_F(SolveCommand, BoundsTheDigitsThatItPrints) {
  for (const int a : {3, 7, 11, 13}) {
    write("a.csv", fmt::format("{}\n", a));
    const Json got = report("a.csv --type f32");
    const auto bound = got["error_bound"].get<double>();
    EXPECT_LE(std::abs(got["x"][0].get<double>() - 1.0 / a), bound);
    const std::string text = solve("a.csv --type f32").err;
    EXPECT_GE(std::stod(text.substr(text.find("more than ") + 10)), bound);
  }
}

TEST_F(SolveCommand, NamesTheRangeAsTheCauseAtExtremeScales) {
  for (const std::string method : {"--method lu", "--method cg", "--method sor"}) {
    write("a.csv", "1.6e308,4e307\n4e307,1.6e308\n");
    write("b.csv", "2e307\n2e307\n");
    EXPECT_NEAR(report("a.csv b.csv " + method)["x"][0].get<double>(), 0.1, 1e-8);
    write("b.csv", "1e-300\n2e-300\n");
    expect_refused("4e300,1e300\n1e300,4e300\n", "b.csv " + method, "underflows: the solution");
    write("b.csv", "1e300\n2e300\n");
    expect_refused("4e-300,1e-300\n1e-300,4e-300\n", "b.csv " + method, "overflows: the solution");
    expect_refused("1,0\n0,1e-60\n", "--type f32 " + method, "row 2 is too small for f32");
  }
  expect_refused("1,1e-60\n1,0\n", "--type f32", "column 2 is too small for f32");
}

TEST_F(SolveCommand, ChoosesAMethodForALargeMatrix) {
  write_chain([](int) { return 2.5; });
  const Json definite = report("chain.mtx");
  EXPECT_EQ(definite["method"], "cg");
  EXPECT_EQ(definite["format"], "band");
  write_chain([](int i) { return i % 2 == 0 ? 3 : -3; });
  EXPECT_EQ(report("chain.mtx")["method"], "bicgstab");
  write_chain([](int i) { return i == 1 || i == 1600 ? 1 : 2; });
  expect_failure(solve("chain.mtx"), 1, "every row sums to zero");
  write_chain([](int i) { return i == 1 || i == 1600 ? 1 : 2; }, 1);
  write_first_of_b(1);
  expect_failure(solve("chain.mtx b.mtx --method cg --iterations 5000"), 1, "singular");
}

TEST_F(SolveCommand, PlotsTheSampleAndAFailure) {
  EXPECT_EQ(report("--demo").size(), 5);
  EXPECT_TRUE(read("solve-demo.png").starts_with("\x89PNG"));
  write("a.csv", "1,2\n3,1\n");
  const cli::Outcome outcome = solve("a.csv --method jacobi --plot p.png --json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(Json::parse(outcome.out)["status"], "diverged");
  EXPECT_FALSE(Json::parse(outcome.out).contains("x"));
  EXPECT_NE(read("p.png"), read("solve-demo.png"));
}

TEST_F(SolveCommand, RefusesWrongUsage) {
  write("a.csv", "1\n");
  expect_failure(solve(""), 2, "give either a matrix");
  expect_failure(solve("a.csv --method qr"), 2, "`qr` is none of jacobi,");
  expect_failure(solve("a.csv --tolerance nan"), 2, "is not between 0 and 1");
  expect_failure(solve("a.csv --method sor --omega 2"), 2, "is not between 0 and 2");
  expect_failure(solve("a.csv --omega 1.5"), 2, "--omega needs --method sor");
  expect_failure(solve("a.csv --method lu --plot p.png"), 2, "lu does not iterate");
  expect_failure(solve("a.csv -o a.csv"), 1, "would replace the input");
}

}  // namespace
}  // namespace treadle::testing
