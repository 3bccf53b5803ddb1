// `treadle tune`, and the runs that use what it has saved. No test depends on which form is faster.
#include <fmt/core.h>

#include "cli/shell.hpp"
#include "driver/tuning.hpp"

namespace treadle::cli {
namespace {

class Tune : public Shell {
 protected:
  /// Its result shows the choice, which a real program's must not.
  void SetUp() override {
    Shell::SetUp();
    write("p.tdl", R"(tune A in [1, 2, 3, 4];
        tune B in [10, 20] where A < 3 || B == 20;
        pub fn f(n: i64, seed: i64 = 0) -> i64 {
            var x: [n]i64;
            parallel i in 0..n { x[i] = A + B + seed; }
            return x[0];
        })");
  }

  static driver::Tuned result(double n, Choices choices) {
    return {"f", Device::open("cpu").description(), "avx2", {{"n", n}}, std::move(choices)};
  }
  void save(double n, Choices choices) const {
    driver::Tuning::save(path("p.tuning.json"), result(n, std::move(choices)));
  }
  Outcome run(const std::string& words, const std::string& before = "") const {
    return treadle("run p.tdl --device cpu " + words, before);
  }
};

void expect_part(const std::string& text, const std::string& part) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text);
}

TEST_F(Tune, RejectsFormsThatDifferOrFailAndLeavesTheInputs) {
  write("p.tdl", R"(tune STEP in [1, 2, 0];
      tune UNUSED in [1, 2];
      pub fn f(inout x: [n]i32) { for i in 0..n by STEP + x[0] * 0 { x[i] += 1; } })");
  write("x.json", "[5, 6, 7]");
  const Outcome outcome = treadle("tune p.tdl x=x.json --device cpu --ablate --seconds 600");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  expect_part(outcome.out, "Function  f for x[0] = 3\n");
  expect_part(outcome.out, "Tried     3 forms in ");
  expect_part(outcome.out, "Rejected  p.STEP = 2: `x[1]` is 6, not 7\n");
  expect_part(outcome.out, "Rejected  p.STEP = 0: p.tdl:3:");
  expect_part(outcome.out, "p.STEP = 1  2: differs, 0: fails\n");
  EXPECT_EQ(read("x.json"), "[5, 6, 7]");
  const driver::Tuning saved = driver::Tuning::read(path("p.tuning.json"));
  ASSERT_EQ(saved.results().size(), 1);
  EXPECT_EQ(saved.results()[0].choices, Choices());
}

TEST_F(Tune, SavesASizeButNoSeed) {
  const Outcome outcome = treadle("tune p.tdl n=100 seed=7 --device cpu --seconds 0 --json");
  expect_part(outcome.out, "\"is_finished\": false");
  EXPECT_EQ(driver::Tuning::read(path("p.tuning.json")).results().at(0).sizes,
            (runtime::Sizes{{"n", 100}}));
}

TEST_F(Tune, RunsUseTheNearestSizeClassOfTheirDevice) {
  save(1000, {{"p.A", "4"}});
  save(1100, {{"p.A", "2"}});  // replaces that
  save(2000, {{"p.A", "3"}});
  EXPECT_EQ(driver::Tuning::read(path("p.tuning.json")).results().size(), 2);
  for (const auto& [n, out] : {std::pair{100, "11\n"},
                               {500, "12\n"},
                               {1000, "12\n"},
                               {1800, "23\n"},
                               {4000, "23\n"},
                               {9000, "11\n"}}) {
    expect_output(run(fmt::format("n={}", n)), out);
  }
  expect_output(run("n=1000", "TREADLE_NO_TUNING=1"), "11\n");
  expect_output(treadle("run p.tdl n=1000 --device ref"), "11\n");
  expect_output(run("n=1000 --threads 61"), "11\n");
  expect_output(run("n=1000 --no-vendor"), "11\n");
}

TEST_F(Tune, AChoiceThatIsNoLongerOnOfferGetsAWarning) {
  save(10, {{"p.A", "9"}, {"p.B", "20"}, {"p.GONE", "1"}, {"p.f+2 jam", "; rm"}});
  const Outcome outcome = run("n=10");
  EXPECT_EQ(outcome.out, "21\n");
  EXPECT_EQ(outcome.err,
            "warning: p.tuning.json has `p.A = 9`, which is not on offer; tune again\n");
  expect_part(treadle("explain p.tdl n=10 --device cpu").out,
              "  p.B = 20\n  p.GONE = 1, which is not on offer\n");
  save(10, {{"p.A", "4"}, {"p.B", "10"}});
  EXPECT_EQ(run("n=10").out, "11\n");
}

TEST_F(Tune, ACommentDoesNotRenameALoop) {
  write("p.tdl",
        "pub fn f(n: i64) { // as in fn g\n var x: [n]i64;\n parallel i in 0..n { assert(i >= "
        "x[i]); } }");
  save(10, {{"p.f+2 simd", "no"}});
  expect_output(run("n=10"), "");
}

TEST_F(Tune, ASearchThatIsCutShortKeepsAnEarlierResult) {
  save(10, {{"p.A", "2"}});
  const std::string before = read("p.tuning.json");
  expect_part(treadle("tune p.tdl n=10 --device cpu --seconds 0").out, "Kept      p.tuning.json");
  EXPECT_EQ(read("p.tuning.json"), before);
}

TEST_F(Tune, ExplainShowsTheChoices) {
  save(10, {{"p.f+2 simd", "no"}});
  const std::string used = treadle("explain p.tdl n=10 --device cpu").out;
  expect_part(used, "tuned for n = 10 on ");
  expect_part(used, "  p.f+2 simd = no\n");
  expect_part(used, "on threads without lanes\n");
  expect_part(treadle("explain p.tdl n=99 --device cpu").out, "not used: the tuning for n = 10");
}

TEST_F(Tune, AFileOfVersion1StillApplies) {
  write("p.tdl", R"(tune A in [1, 2];
      pub fn f<T>(inout x: [n]T, const count: i64) {
          parallel i in 0..n { x[i] *= T(A * count); }
      })");
  std::string text = read_file(TREADLE_SOURCE_DIR "/tests/tune/version1.tuning.json", 1 << 20);
  write("p.tuning.json", text.replace(text.find("DEVICE"), 6, Device::open("cpu").description()));
  const Outcome outcome = treadle("explain p.tdl T=f32 'x=[1, 2, 3]' count=2 --device cpu");
  EXPECT_EQ(outcome.err, "");
  for (const char* part : {"tuned for x[0] = 3 on ", "  p.A = 2\n", "on threads without lanes\n"})
    expect_part(outcome.out, part);
}

TEST_F(Tune, ReadsVersion1AsAnEditorSavesIt) {
  write("p.tuning.json", fmt::format("\xEF\xBB\xBF{{\"version\": 1, \"results\": [{{\r\n"
                                     R"("function": "f", "device": "{}", "kind": "avx2",)"
                                     R"("sizes": {{"n": 8}}, "choices": {{"p.A": 2}}}}]}})"
                                     "\r\n",
                                     Device::open("cpu").description()));
  expect_output(run("n=8"), "12\n");
}

TEST_F(Tune, ADamagedFileIsNamedAndKept) {
  for (const auto& [text, part] :
       {std::pair{"{\n<<<<<<<", "p.tuning.json is not a tuning: parse error at line 2"},
        {R"({"version": 1, "results": [{}]})", "in result 1, key 'function' not found"},
        {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "it nests over 32 deep"},
        {R"({"version": 2})", "is a tuning of version 2, and this Treadle reads version 1"}}) {
    write("p.tuning.json", text);
    expect_failure(run("n=1"), 1, part);
    expect_failure(treadle("tune p.tdl n=1 --device cpu", "TREADLE_NO_TUNING=1"), 1, part);
    expect_output(treadle("check p.tdl"), "");
    EXPECT_EQ(read("p.tuning.json"), text);
  }
}

TEST_F(Tune, RefusesWhatItCannotTune) {
  expect_failure(treadle("tune p.tdl n=1 --device ref"), 1, "interpreter has nothing to tune");
  expect_failure(treadle("tune p.tdl n=0 --device cpu"), 1, "is out of bounds");
  expect_failure(treadle("tune p.tdl n=1 --device cpu --all-devices"), 2, "not both");
  write("p.tdl", R"(extern "libc.so.6" fn rand() -> i32; pub fn f() -> i32 { return rand(); })");
  expect_failure(treadle("tune p.tdl --device cpu"), 1, "two calls of the same code differ");
  EXPECT_FALSE(std::filesystem::exists(path("p.tuning.json")));
}

TEST_F(Tune, AnApplicationKeepsItsTuningAndUsesIt) {
  const std::string own_data = "XDG_DATA_HOME=\"$PWD\"";
  const std::string mcml = "mcml --demo --photons 100 --device cpu";
  const Outcome tuned = treadle(mcml + " --tune --tune-seconds 0", own_data);
  EXPECT_EQ(tuned.status, 0);
  expect_part(tuned.err, "photons = 100");
  const std::string file = path("treadle/mcml.tuning.json");
  driver::Tuned result = driver::Tuning::read(file).results().at(0);
  // Only a tuning that changes something needs a compiler.
  const std::string without_compiler = own_data + " TREADLE_CXX=absent";
  EXPECT_EQ(treadle(mcml, without_compiler).status, 0);
  result.choices = {{"mcml.simulate+0 jam", "1"}};
  driver::Tuning::save(file, result);
  const Outcome untuned = treadle(mcml, without_compiler);
  EXPECT_EQ(untuned.status, 0);
  expect_part(untuned.err, "mcml.tuning.json is not used: cannot find the C++ compiler");
  expect_part(treadle(mcml, own_data).err, "`mcml.simulate+0 jam = 1`, which is not on offer");
  // A run with checkpoints calls another function, on any number of photons.
  result.choices = {{"mcml.trace+19 refill", "2"}};
  driver::Tuning::save(file, result);
  EXPECT_EQ(treadle(mcml + " --tune --tune-seconds 0", own_data).status, 0);
  expect_part(
      treadle("mcml --demo --photons 5000 --device cpu --checkpoint saved", without_compiler).err,
      "mcml.tuning.json is not used: cannot find the C++ compiler");
  expect_failure(treadle(mcml + " --tune --profile"), 2, "tune in one run");
}

}  // namespace
}  // namespace treadle::cli
