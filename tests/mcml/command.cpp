// `treadle mcml` as a user runs it.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <set>

#include "cli/shell.hpp"
#include "mcml/fixtures.hpp"

namespace treadle::mcml {
namespace {

namespace fs = std::filesystem;

std::string run_text(const std::string& output, const std::string& photons = "1000") {
  return output + " A\n" + photons + "\n0.01 0.01\n20 20 5\n1\n1\n1.5 10 90 0.75 0.05\n1\n";
}

class McmlCommand : public cli::Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    write("in.mci", "1.0\n1\n" + run_text("a.mco"));
  }
  /// Returns the exit status.
  int mcml(const std::string& words, const std::string& before = "") {
    const cli::Outcome outcome = treadle("mcml --device cpu " + words, before);
    out = outcome.out;
    err = outcome.err;
    return outcome.status;
  }
  std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator(path("")))
      names.insert(entry.path().filename());
    for (const char* stream : {"out", "err"}) names.erase(stream);
    return names;
  }

  std::string out;
  std::string err;
};

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

TEST_F(McmlCommand, WritesEachRunAndPrintsItsTotals) {
  write("in.mci", "1.0\n2\n" + run_text("a.mco") + run_text("b.mco"));
  ASSERT_EQ(mcml("in.mci --plot fluence.png"), 0) << err;
  EXPECT_EQ(err, "");
  EXPECT_EQ(files(), (std::set<std::string>{"a.mco", "b.mco", "fluence.png", "in.mci"}));
  EXPECT_TRUE(read("fluence.png").starts_with("\x89PNG"));
  EXPECT_TRUE(out.starts_with("a.mco: 1000 photons in ")) << out;
  EXPECT_TRUE(has(out, "\nb.mco: 1000 photons in ")) << out;
  EXPECT_TRUE(has(out, "specular reflectance  0.040000\n")) << out;
  const std::vector<double> totals = sections_of(read("b.mco"))["RAT"];
  EXPECT_TRUE(has(out, fmt::format("transmittance         {:.6f} +/- 0.0", totals[3]))) << out;
  EXPECT_NE(sections_of(read("a.mco"))["RAT"], totals);
}

TEST_F(McmlCommand, JsonHasTheFilesTotals) {
  ASSERT_EQ(mcml("in.mci --json --photons 2e4 --seed 18446744073709551615"), 0) << err;
  const nlohmann::json report = nlohmann::json::parse(out);
  EXPECT_EQ(report["seed"].get<std::uint64_t>(), UINT64_MAX);
  const nlohmann::json& run = report["runs"].at(0);
  EXPECT_EQ(run["output"], "a.mco");
  EXPECT_EQ(run["photons"], 20'000);
  EXPECT_NEAR(run["photons_per_second"].get<double>() * run["seconds"].get<double>(), 20'000, 1e-6);
  EXPECT_TRUE(has(read("a.mco"), "\n20000 \t"));
  const std::vector<double> totals = sections_of(read("a.mco"))["RAT"];
  EXPECT_NEAR(run["specular"], totals[0], 1e-6);
  EXPECT_NEAR(run["diffuse"]["value"], totals[1], 1e-6);
  EXPECT_NEAR(run["absorbed"]["value"], totals[2], 1e-6);
  EXPECT_NEAR(run["absorbed_by_layer"][0], totals[2], 1e-6);
  EXPECT_NEAR(run["transmitted"]["value"], totals[3], 1e-6);
}

TEST_F(McmlCommand, TheSeedDecidesTheNumbers) {
  const auto numbers = [&](const std::string& options) {
    EXPECT_EQ(mcml("in.mci " + options), 0) << err;
    return sections_of(read("a.mco"));
  };
  EXPECT_EQ(numbers(""), numbers("--seed 1 --threads 3"));
  EXPECT_NE(numbers(""), numbers("--seed 2"));
}

TEST_F(McmlCommand, TheDemoIsTheSkin) {
  ASSERT_EQ(mcml("--demo --photons 1e5"), 0) << err;
  const std::vector<double> totals = sections_of(read_file(path("mcml-demo.mco"), 2 << 20))["RAT"];
  EXPECT_NEAR(totals[1], 0.2408, 0.005);
  EXPECT_NEAR(totals[3], 0.0215, 0.002);
}

TEST_F(McmlCommand, RefusesBeforeAnyRun) {
  fs::create_directory(path("folder"));
  fs::create_symlink("a.mco", path("link.mco"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {run_text("b.mco", "1,5"), "in.mci:12: error: the number of photons is `1,5`"},
      {run_text("a.mco"),
       "in.mci:11: error: cannot write a.mco: it is already the output of in.mci:3"},
      {run_text("folder/../a.mco"),
       "in.mci:11: error: cannot write folder/../a.mco: it is already"},
      {run_text("link.mco"), "in.mci:11: error: cannot write link.mco: it is already"},
      {run_text("./in.mci"), "in.mci:11: error: cannot write ./in.mci: it would replace the input"},
      {run_text("absent/b.mco"), "in.mci:11: error: cannot write absent/b.mco: No such file"},
      {run_text("folder"), "in.mci:11: error: cannot write folder: Is a directory"},
      {run_text("b.png"),
       "treadle: error: cannot write b.png: it is already the output of in.mci:11"},
  };
  for (const auto& [second_run, message] : cases) {
    write("in.mci", "1.0\n2\n" + run_text("a.mco") + second_run);
    EXPECT_EQ(mcml("in.mci --plot b.png"), 1);
    EXPECT_EQ(err.substr(0, message.size()), message);
    EXPECT_EQ(out, "");
    EXPECT_EQ(files(), (std::set<std::string>{"folder", "in.mci", "link.mco"}));
  }
  EXPECT_EQ(mcml("absent.mci"), 1);
  EXPECT_TRUE(has(err, "cannot read absent.mci: No such file")) << err;
}

TEST_F(McmlCommand, WrongUsageIsStatus2) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "give either an input file"},
      {"in.mci --demo", "give either an input file"},
      {"in.mci --photons 0", "must be from 1 to 1e+12"},
      {"in.mci --photons 1.5", "must be a whole number"},
      {"in.mci --seed x", "`x` is not a whole number"},
      {"in.mci --plot a.jpg", "`a.jpg` does not end in .png"},
  };
  for (const auto& [arguments, cause] : cases) {
    EXPECT_EQ(mcml(arguments), 2) << arguments;
    EXPECT_TRUE(has(err, cause)) << err;
  }
}

TEST_F(McmlCommand, ResumesFromACheckpointOfVersion1) {
  write("in.mci", read_file(TREADLE_SOURCE_DIR "/tests/mcml/data/version1.mci", 1 << 20));
  write("saved", read_file(TREADLE_SOURCE_DIR "/tests/mcml/data/version1.checkpoint", 1 << 20));
  ASSERT_EQ(mcml("in.mci --checkpoint saved"), 0) << err;
  EXPECT_TRUE(has(err, "which has 1000 of 1000 photons")) << err;
  Sections found = sections_of(read("a.mco"));
  const Sections wanted{{"RAT", {0.04, 0.114639, 0.406395, 0.438966}},
                        {"A_l", {0.2267, 0.1797}},
                        {"A_rz", {35083, 12374, 7647.6, 12363, 5506.7, 6882}},
                        {"Rd_ra", {24.761, 17.614, 28.28, 29.136}},
                        {"Tt_ra", {476.78, 41.614, 43.592, 57.55}}};
  for (const auto& [name, numbers] : wanted) EXPECT_EQ(found[name], numbers) << name;
}

TEST_F(McmlCommand, AFailedWriteKeepsTheOlderFile) {
  ASSERT_EQ(mcml("in.mci"), 0) << err;
  const std::string older = read("a.mco");
  // A limit on the size of files fails a write halfway, as a full disk does.
  EXPECT_EQ(mcml("in.mci --seed 2", "ulimit -f 4;"), 1);
  EXPECT_TRUE(has(err, "cannot write a.mco: File too large")) << err;
  EXPECT_EQ(read("a.mco"), older);
  EXPECT_EQ(files(), (std::set<std::string>{"a.mco", "in.mci"}));
}

TEST_F(McmlCommand, AnInterruptKeepsFinishedRunsAndTheOlderFile) {
  write("in.mci", "1.0\n2\n" + run_text("a.mco") + run_text("b.mco", "1e12"));
  write("b.mco", "older");
  write("interrupt.sh",
        "(while kill -0 $$ && [ ! -e a.mco ]; do sleep 0.05; done; sleep 0.2; kill -INT $$) &\n"
        "exec env --default-signal=INT \"$@\"\n");
  EXPECT_EQ(mcml("in.mci; exit $?", "sh interrupt.sh"), 130) << err;
  EXPECT_EQ(sections_of(read("a.mco"))["Tt_ra"].size(), 100);
  EXPECT_EQ(read("b.mco"), "older");
  EXPECT_EQ(files(), (std::set<std::string>{"a.mco", "b.mco", "in.mci", "interrupt.sh"}));
}

}  // namespace
}  // namespace treadle::mcml
