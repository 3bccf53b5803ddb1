#include "cli/shell.hpp"

namespace treadle::cli {
namespace {

constexpr std::string_view program = R"(
struct Point { x: f32, y: f32 }

/// Multiplies each element.
pub fn scale(x: [n]f32, factor: f32 = 2) -> [n]f32 { return factor * x; }
pub fn ends(x: [n]i32) -> (first: i32, last: i32) { return (x[0], x[n - 1]); }
pub fn pair(a: u64, b: bool) -> (u64, bool) { return (a, b); }
pub fn same(points: [n]Point) -> [n]Point { return points; }
pub fn divide<T>(x: [n]T, divisor: T) -> [n]T { return x / divisor; }
pub fn bump(inout x: [n]i32) { parallel i in 0..n { x[i] += 1; } }
pub fn zeros(n: i64) -> [n]u8 { var x: [n]u8; return x; }
pub fn scaled<C>(z: [n]C, factor: C.Real, shift: C) -> [n]C { return z * factor + shift; }
pub fn apply(f: fn(i32) -> i32) -> i32 { return f(1); }
pub fn noisy() -> i32 { print("working"); return 7; }
)";

class RunCommand : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    write("p.tdl", program);
  }

  Outcome run(const std::string& words, const std::string& before = "") const {
    return treadle("run --device ref p.tdl " + words, before);
  }
};

TEST_F(RunCommand, TakesComplexNumbersAndNoFunctions) {
  expect_output(run("scaled C=c32 'z=[[1, 2], 3]' factor=2 shift=1-1i -o z.npy"), "");
  expect_output(run("scaled z=z.npy factor=0.1 shift=0"), "[0.3+0.3i, 0.7-0.1i]\n");
  expect_failure(run("apply f=1"), 1, "is a function, which only Treadle code can pass");
}

TEST_F(RunCommand, AFaultInTheLibraryNamesTheUsersCall) {
  write("calls.tdl", R"(import array;

pub fn top(x: [n]f32) -> i64 { return array.argmax(x); }
pub fn kept(x: [n]i32) -> [_]i32 { return array.filter(x, |v| 6 / v > 1); }
pub fn rows(x: [m, n]f32) -> [m]f32 { return array.max_rows(x); }
)");
  const auto call = [&](const std::string& words) {
    return treadle("run --device ref calls.tdl " + words);
  };
  expect_failure(call("top 'x=[]'"), 1, "calls.tdl:3:39: note: in this call");
  expect_failure(call("rows 'x=[[]]'"), 1, "calls.tdl:5:46: note: in this call");
  const Outcome own = call("kept 'x=[0]'");
  expect_failure(own, 1, "calls.tdl:4:63: error: division by zero");
  EXPECT_EQ(own.err.find("note:"), std::string::npos) << own.err;

  write("nested.tdl", R"(import fft;
pub fn f(inout x: [m, n]c32) { parallel i in 0..m { x[i] = fft.forward(x[i]); } }
)");
  expect_failure(treadle("check nested.tdl"), 1,
                 "nested.tdl:2:60: note: in this call of `forward`");
}

TEST_F(RunCommand, PrintsResults) {
  expect_output(run("scale 'x=[1, 2]'"), "[2.0, 4.0]\n");
  expect_output(run("scale 'x=[1]' factor=-inf"), "[-inf]\n");
  expect_output(run("ends 'x=[4, 5, 6]'"), "first = 4\nlast = 6\n");
  expect_output(run("bump 'x=[1]'"), "x = [2]\n");
  expect_output(run("zeros n=1e3"), "[1000]u8 =\n[0, 0, 0, ..., 0, 0, 0]\n");
  expect_output(run("noisy"), "working\n7\n");
}

TEST_F(RunCommand, JsonIsAllThatIsOnStandardOutput) {
  expect_output(run("--json scale 'x=[1, \"nan\"]'"), "[2.0, \"nan\"]\n");
  expect_output(run("ends 'x=[4, 6]' --json"), "{\"first\": 4, \"last\": 6}\n");
  expect_output(run("pair a=18446744073709551615 b=true --json"), "[18446744073709551615, true]\n");
  expect_output(run("bump 'x=[1]' --json"), "{\"x\": [2]}\n");
  const Outcome noisy = run("noisy --json");
  EXPECT_EQ(noisy.out, "7\n");
  EXPECT_EQ(noisy.err, "working\n");
}

TEST_F(RunCommand, TheOnlyFunctionNeedsNoNameAndAutoSaysWhatItChose) {
  write("one.tdl", "pub fn twice(x: i32) -> i32 { return 2 * x; }");
  const Outcome outcome = treadle("run one.tdl x=21");
  EXPECT_EQ(outcome.out, "42\n");
  EXPECT_TRUE(outcome.err.starts_with("device: ")) << outcome.err;
}

TEST_F(RunCommand, AFileSettlesATypeParameterBeforeLiteralsDo) {
  expect_output(run("divide 'x=[1]' divisor=3"), "[0]\n");
  expect_output(run("divide 'x=[1]' divisor=3.0"), "[0.3333333333333333]\n");
  expect_output(run("divide 'x=[1]' divisor=3 T=f32"), "[0.33333334]\n");
  expect_output(run("scale 'x=[0.5]' -o floats.npy"), "");
  expect_output(run("divide x=floats.npy divisor=3.0"), "[0.33333334]\n");
  expect_output(run("zeros n=1 -o bytes.npy"), "");
  expect_failure(run("divide x=bytes.npy divisor=300"), 1, "`300` is outside the range of u8");
}

TEST_F(RunCommand, WritesResultsAndTheirParts) {
  expect_output(run("-o first=a.json ends 'x=[4, 6]'"), "last = 6\n");
  EXPECT_EQ(read("a.json"), "4\n");
  write("in.CSV", "y,x\n2,1\n");
  expect_output(run("same points=in.CSV -o all.csv -o y=y.json -o ./n=1.json"), "");
  EXPECT_EQ(read("all.csv"), "x,y\n1.0,2.0\n");
  EXPECT_EQ(read("y.json"), "[2.0]\n");
  EXPECT_EQ(read("n=1.json"), "[{\"x\": 1.0, \"y\": 2.0}]\n");
}

TEST_F(RunCommand, AnInoutFileChangesOnlyWhenItIsNamedAsAnOutput) {
  write("x.csv", "1\n2\n");
  expect_output(run("bump x=x.csv"), "x = [2, 3]\n");
  EXPECT_EQ(read("x.csv"), "1\n2\n");
  expect_output(run("bump x=x.csv -o x=x.csv"), "");
  EXPECT_EQ(read("x.csv"), "2\n3\n");
}

TEST_F(RunCommand, RefusesBadOutputsBeforeRunning) {
  expect_failure(run("noisy -o absent/a.npy"), 1, "cannot write absent/a.npy: No such file");
  expect_failure(run("noisy -o a.txt"), 2, "`i32` needs a .npy, .csv or .json file");
  expect_failure(run("noisy -o a.npy -o ./a.npy"), 1, "another output goes to a.npy");
  expect_failure(run("ends 'x=[1]' -o a.npy"), 2, "where name is one of: first, last");
  expect_failure(run("ends 'x=[1]' -o middle=a.npy"), 2, "has no result named `middle`");
}

TEST_F(RunCommand, AFailureLeavesAnOlderOutputWhole) {
  write("a.json", "older");
  expect_failure(run("ends 'x=[]' -o a.json"), 1, "p.tdl:6:");
  expect_failure(run("zeros n=1e5 -o a.json", "ulimit -f 8;"), 1, "a.json: File too large");
  EXPECT_EQ(read("a.json"), "older");
  expect_failure(run("zeros n=1 >/dev/full"), 1, "cannot write to standard output");
}

TEST_F(RunCommand, WrongUsageEndsWithTwo) {
  expect_failure(run(""), 2, "p.tdl has several functions; name one of: scale, ends,");
  expect_failure(run("scael"), 2, "p.tdl has no `pub fn scael`");
  expect_failure(run("scale"), 2, "`scale` needs the argument `x: [n]f32`");
  expect_failure(run("scale y=1"), 2, "`scale` has no parameter `y`; it has x, factor");
  expect_failure(run("zeros n=1 n=2"), 2, "`n` is given twice");
  expect_failure(run("zeros 5"), 2, "expected name=value, but found `5`");
  expect_failure(run("noisy --threads 0"), 2, "--threads: `0` is not a whole number from 1 to");
  expect_failure(run("noisy --fast"), 2, "--fast");
  expect_failure(treadle("run p.tdl noisy --device gpu"), 2, "--device: `gpu` is none of auto,");
}

TEST_F(RunCommand, AFaultInTheInputEndsWithOne) {
  expect_failure(run("zeros n=1.5"), 1, "the argument `n`: `1.5` is not a whole number");
  expect_failure(run("scale 'x=[1]' factor=0,5"), 1, "write a decimal point");
  expect_failure(run("scale x=absent.npy"), 1, "cannot read absent.npy: No such file");
  expect_failure(run("scale x=a.txt"), 1,
                 "needs JSON or a .npy, .csv, .json or .mtx file, not `a.txt`");
  expect_failure(run("zeros n=2e14"), 1, "memory");
  expect_failure(treadle("run p.tdl noisy --device cuda:999"), 1, "cuda:999");
}

TEST_F(RunCommand, HelpComesFromTheSignature) {
  const Outcome outcome = run("scale --help");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_PRED_FORMAT2(testing::IsSubstring,
                      "Usage: treadle run p.tdl scale x=VALUE [factor=2] [OPTIONS]\n\n"
                      "scale(x: [n]f32, factor: f32 = 2) -> [n]f32\n"
                      "    Multiplies each element.\n",
                      outcome.out);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "\ndivide<T>(x: [n]T, divisor: T) -> [n]T\n",
                      run("--help").out);
}

}  // namespace
}  // namespace treadle::cli
