#include "cli/shell.hpp"

namespace treadle::cli {
namespace {

using Commands = Shell;

TEST_F(Commands, CheckReportsEveryFile) {
  write("good.tdl", "pub fn one() -> i32 { return 1; }");
  write("bad.tdl", "fn f() -> i32 {\n    return missing;\n}");
  expect_output(treadle("check good.tdl"), "");
  const Outcome outcome = treadle("check bad.tdl absent.tdl good.tdl");
  EXPECT_TRUE(outcome.err.starts_with("bad.tdl:2:12: error: ")) << outcome.err;
  expect_failure(outcome, 1, "cannot read absent.tdl");
}

TEST_F(Commands, TestGoesOnAfterAFailure) {
  write("a.tdl", R"(test "wrong" { assert(1 > 2, "too small"); } test "right" { assert(true); })");
  write("b.tdl", R"(test "other" { assert(true); })");
  write("broken.tdl", "test {");
  expect_output(treadle("test b.tdl --device ref"), "ok      b.tdl: other\n1 passed, 0 failed\n");
  const Outcome outcome = treadle("test a.tdl broken.tdl b.tdl --device ref");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out,
            "FAILED  a.tdl: wrong\nok      a.tdl: right\nok      b.tdl: other\n"
            "2 passed, 1 failed, 1 file not loaded\n");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "too small", outcome.err);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "broken.tdl:1:", outcome.err);
}

TEST_F(Commands, EmitPrintsTheFunctionsOrElseTheTests) {
  write("p.tdl", "pub fn alpha<T>(x: T) -> T { return x; } pub fn beta() -> i32 { return 1; }");
  write("t.tdl", R"(test "t" { print("here"); })");
  const std::string all = treadle("emit p.tdl --target ir").out;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "alpha", all);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "beta", all);
  const std::string one = treadle("emit p.tdl alpha T=u16 --target ir").out;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "u16", one);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "beta", one);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "function tests",
                      treadle("emit t.tdl --target ir").out);
  expect_failure(treadle("emit p.tdl --target metal"), 2, "`metal` is none of ir, cpu,");
}

TEST_F(Commands, FmtChecksRewritesAndSparesWhatItCannotParse) {
  write("a.tdl", "const A=1;");
  write("broken.tdl", "const  B=;");
  const Outcome checked = treadle("fmt --check a.tdl");
  EXPECT_EQ(checked.status, 1);
  EXPECT_EQ(checked.out, "a.tdl\n");
  expect_output(treadle("fmt -", "cat a.tdl |"), "const A = 1;\n");
  expect_failure(treadle("fmt broken.tdl a.tdl"), 1, "broken.tdl:1:10: error");
  EXPECT_EQ(read("a.tdl") + read("broken.tdl"), "const A = 1;\nconst  B=;");
}

TEST_F(Commands, LspRefusesWhatIsNoRequest) {
  write("in",
        "Content-Length: 1\r\n\r\n{Content-Length: "
        "21\r\n\r\n{\"id\":7,\"method\":\"x\"}oops\r\n\r\n");
  const Outcome outcome = treadle("lsp <in");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "-32700", outcome.out);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "there is no method x", outcome.out);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "Content-Length", outcome.err);
}

TEST_F(Commands, ExplainTellsOfEachFunction) {
  write("p.tdl", "pub fn twice(x: [n]f32) -> [n]f32 { return 2 * x; }");
  EXPECT_TRUE(treadle("explain p.tdl --device cpu").out.starts_with("== twice\np.tdl:1:"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "groups of",
                      treadle("explain p.tdl --target cuda").out);
}

TEST_F(Commands, DescribeTheTool) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "the reference interpreter", treadle("devices").out);
  EXPECT_TRUE(treadle("--version").out.starts_with("treadle 0."));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "--target", treadle("emit --help").out);
  expect_failure(treadle(""), 2, "a command is needed");
  expect_failure(treadle("rnu"), 2, "rnu");
  expect_failure(treadle("check"), 2, "FILE is required");
}

}  // namespace
}  // namespace treadle::cli
