// `treadle profile` on Treadle programs, and `--profile` on applications.
#include "cli/shell.hpp"
#include "reports/reports.hpp"

namespace treadle::cli {
namespace {

class ProfileCommand : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    write("twice.tdl", R"(pub fn twice(x: [n]f32) -> [n]f32 {
    print("hello");
    @profile("doubling")
    return x * 2;
})");
  }
};

TEST_F(ProfileCommand, PrintsTheResultAndThenATableWithCeilings) {
  const Outcome outcome =
      treadle("profile twice.tdl x=[1,2] --device cpu --report p.json --report p.html");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(outcome.out.starts_with("hello\n[2.0, 4.0]\n")) << outcome.out;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "doubling", read("p.html"));
  const profile::Profile saved = reports::read_profile(path("p.json"));
  EXPECT_TRUE(outcome.out.ends_with(reports::table(saved)));
  EXPECT_TRUE(saved.command.starts_with("treadle profile twice.tdl x=[1,2]"));
  EXPECT_GT(saved.ceilings.value().f32, 0);
  EXPECT_GT(saved.ceilings->bandwidths.at(0).rate, 0);
  expect_output(treadle("profile p.json"), reports::table(saved));
  EXPECT_EQ(treadle("profile --diff p.json p.json").status, 0);
}

TEST_F(ProfileCommand, KeepsStandardOutputForJson) {
  const Outcome outcome =
      treadle("profile twice.tdl x=[1,2] --device cpu --count none --json -o y.csv");
  EXPECT_EQ(outcome.err, "hello\n");
  EXPECT_EQ(read("y.csv"), "2.0\n4.0\n");
  write("printed.json", outcome.out);
  EXPECT_FALSE(reports::read_profile(path("printed.json")).ceilings);
}

TEST_F(ProfileCommand, RefusesWhatMakesNoSense) {
  write("x.json", "[1]");
  expect_failure(treadle("profile"), 2, "give something to profile");
  expect_failure(treadle("profile --"), 2, "a program must follow");
  expect_failure(treadle("profile --diff x.json"), 2, "two saved profiles");
  expect_failure(treadle("profile -o p.json -- true"), 2, "--report saves a profile");
  expect_failure(treadle("profile twice.tdl x=[1] --count some"), 2, "not none, sample or all");
  expect_failure(treadle("profile twice.tdl x=[1] --report p.pdf"), 2, "does not end in");
  expect_failure(treadle("profile twice.tdl x=[1] --device ref"), 1, "cannot be profiled");
  expect_failure(treadle("profile twice.tdl x=x.json --report x.json"), 1,
                 "would replace the input");
  expect_failure(treadle("profile twice.tdl x=[1] -o p.json --report p.json"), 1, "another output");
  EXPECT_EQ(read("x.json"), "[1]");
}

TEST_F(ProfileCommand, WorksOnAnApplication) {
  const std::string words = "mcml --demo --photons 1000 --device cpu";
  const auto physics = [](const Outcome& outcome) {
    return outcome.out.substr(outcome.out.find('\n'));
  };
  const Outcome outcome = treadle(words + " --profile --count none");
  EXPECT_EQ(physics(outcome), physics(treadle(words)));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "mcml.tdl:", outcome.err);
}

}  // namespace
}  // namespace treadle::cli
