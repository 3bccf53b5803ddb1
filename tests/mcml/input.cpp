#include "mcml/input.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "support/expectations.hpp"
#include "support/files.hpp"

namespace treadle::mcml {
namespace {

const std::vector<std::string> plain_lines{
    "1.0", "1", "out.mco A",         "1000",           "0.01 0.02", "10 20 30",
    "2",   "1", "1.4 1 100 0.9 0.1", "1.3 2 50 0 1e8", "1.33"};

std::string joined(const std::vector<std::string>& lines, const std::string& ending = "\n") {
  std::string text;
  for (const std::string& line : lines) text += line + ending;
  return text;
}

std::string with_line(int number, const std::string& line) {
  std::vector<std::string> lines = plain_lines;
  lines[number - 1] = line;
  return joined(lines);
}

Input read(const std::string& text) { return parse_input(text, "in.mci"); }
Run first_run(const std::string& text) { return read(text).runs.at(0); }
std::string refusal(const std::string& text) {
  return testing::error_of([&] { read(text); });
}

void expect_plain(const std::string& text, std::size_t warnings = 0) {
  SCOPED_TRACE(text.substr(0, 200));
  const Input input = read(text);
  ASSERT_EQ(input.runs.size(), 1);
  const Run& run = input.runs[0];
  EXPECT_EQ(run.output, "out.mco");
  EXPECT_FALSE(run.marked_binary);
  EXPECT_EQ(run.photons, 1000);
  EXPECT_EQ(run.grid, (Grid{0.01, 0.02, 10, 20, 30}));
  EXPECT_EQ(run.n_above, 1);
  EXPECT_EQ(run.layers, (std::vector<Layer>{{1.4, 1, 100, 0.9, 0.1}, {1.3, 2, 50, 0, 1e8}}));
  EXPECT_EQ(run.n_below, 1.33);
  EXPECT_EQ(input.warnings.size(), warnings);
}

TEST(Input, TakesAnyLineEndingBlankLinesAndComments) {
  for (const std::string ending : {"\n", "\r\n", "\r", "\r\n\r\n", "\r\r\n", " \t\n \n", "#x\n",
                                   "\t# 5 \u00B5m, 2\n# 1\n", " # Latin-1: \xB5\n", "\u00A0\n"}) {
    expect_plain(joined(plain_lines, ending));
  }
  const std::string plain = joined(plain_lines);
  expect_plain(plain.substr(0, plain.size() - 1));
  expect_plain(plain + "\x1A");
  expect_plain("\uFEFF" + plain);
  expect_plain("\uFEFF# a comment first\n" + plain);
  expect_plain("# " + std::string(100'000, '7') + "\n" + plain);
  expect_plain(with_line(5, "0.01" + std::string(1000, ' ') + "0.02"));
  expect_plain(with_line(9, "\t1.4\u00A01\t\t100 0.9 0.1"));
  expect_plain(with_line(1, "version one"));
}

TEST(Input, TakesAnySpellingOfANumber) {
  for (const char* photons : {"1e3", "1E+03", "1.0e3", "+01000", "1000.", "1000.000"}) {
    expect_plain(with_line(4, photons));
  }
  expect_plain(with_line(6, "10.0 2e1 030"));
  expect_plain(with_line(9, "+1.4 1. 1E2 .9 100e-3"));
  EXPECT_EQ(first_run(with_line(4, "1e6")).photons, 1'000'000);
  EXPECT_EQ(first_run(with_line(4, "2.5e3")).photons, 2500);
  EXPECT_EQ(first_run(with_line(4, "5000000001")).photons, 5'000'000'001);
  EXPECT_EQ(first_run(with_line(6, "65546 1 1")).grid.nz, 65546);
  EXPECT_EQ(first_run(with_line(9, "1 0 0 -1 0")).layers[0], (Layer{1, 0, 0, -1, 0}));
  EXPECT_EQ(first_run(with_line(9, "1 1 1 \u22120.5 1")).layers[0].g, -0.5);
  EXPECT_TRUE(std::isinf(first_run(with_line(10, "1 1 1 1 inf")).layers[1].thickness));
}

TEST(Input, KeepsTheOutputsName) {
  for (const std::string name : {"0012", "a#b.mco", "peau_\u00E9.mco", "{}%s,1e5", "../x/y"}) {
    EXPECT_EQ(first_run(with_line(3, name + " A")).output, name);
  }
}

TEST(Input, AMissingFlagIsThatOfTheRunBefore) {
  const std::string rest = joined({plain_lines.begin() + 3, plain_lines.end()});
  const Input input =
      read("1.0\n4\na\n" + rest + "b b\n" + rest + "c # x\n" + rest + "d ASCII\n" + rest);
  std::string flags;
  for (const mcml::Run& run : input.runs) flags += run.marked_binary ? 'B' : 'A';
  EXPECT_EQ(flags, "ABBA");
  EXPECT_EQ(input.runs[3].place, "in.mci:30");
}

TEST(Input, WarnsOfWhatItIgnores) {
  expect_plain(with_line(4, "1000 photons"), 1);
  expect_plain(with_line(9, "1.4 1 100 0.9 0.1 cm epidermis"), 1);
  EXPECT_EQ(read(with_line(5, "0.01 0.02 7# x")).warnings.at(0),
            "in.mci:5: warning: `7` is ignored after dz and dr; start a comment with #");
  EXPECT_EQ(read(joined(plain_lines) + "\nnext.mco A\n").warnings.at(0),
            "in.mci:13: warning: the rest is ignored, as the number of runs is 1");
}

TEST(Input, WarnsOfAWalkWithoutEnd) {
  EXPECT_TRUE(read(with_line(10, "1.3 0 50 0 10")).warnings.empty());
  EXPECT_TRUE(read(with_line(10, "1.3 0 50 0 1e8"))
                  .warnings.at(0)
                  .starts_with("in.mci:10: warning: this layer is very thick and hardly absorbs"));
}

TEST(Input, RefusesWithTheLineAndTheCause) {
  struct Case {
    int line;
    std::string text;
    std::string cause;
  };
  const std::vector<Case> cases{
      {1, "mcmli2.0", "this is the format of MCML 2"},
      {2, "0", "the number of runs (after the file version) is `0`, but must be from 1 to 32767"},
      {3, "my run.mco A", "expected A or B after the output's name `my`, not `run.mco`"},
      {4, "0", "the number of photons is `0`, but must be from 1 to 1e+12"},
      {4, "-5", "the number of photons is `-5`, but must be from 1 to 1e+12"},
      {4, "1e13", "the number of photons is `1e13`, but must be from 1 to 1e+12"},
      {4, "2.5", "the number of photons is `2.5`, but must be a whole number"},
      {4, "1,000", "the number of photons is `1,000`, which has a comma"},
      {4, "100.000", "the number of photons is `100.000`, which could mean 100 or 100000"},
      {4, "1 000 000", "the number of photons must be one number without spaces"},
      {4, "10^6", "the number of photons is `10^6`, which is not a number"},
      {4, "1 million", "`million` is not read"},
      {4, "1 e6", "`e6` is not read"},
      {4, "5 x 10^6", "`x 10^6` is not read"},
      {5, "0.01", "the line ends before dr: expected dz and dr"},
      {5, "0,01 0,02", "dz is `0,01`, which has a comma"},
      {5, "0 0.02", "dz is `0`, but must be from 1e-12 to 1e+12"},
      {5, "0.01 20 \u00B5m", "`\u00B5m` is not read: write plain numbers, and lengths in cm"},
      {6, "10 20.5 30", "nr is `20.5`, but must be a whole number"},
      {6, "10 20 0", "na is `0`, but must be from 1 to 1e+06"},
      {6, "30000 30000 30", "the grid is too large"},
      {6, "1e6 1e6 1e6", "the grid is too large"},
      {7, "0", "the number of layers is `0`, but must be from 1 to 1e+06"},
      {8, "0", "n of the medium above is `0`, but must be from 0.001 to 1000"},
      {8, "1.4 1 100 0.9 0.1", "expected n of the medium above, but this looks like a layer"},
      {9, "1.4 1 100 0.9 # 0.1",
       "the line ends before d: expected n, mua, mus, g and d of layer 1"},
      {9, "1.4, 1, 100, 0.9, 0.1", "n is `1.4,`, which has a comma"},
      {9, "1.4 -1 100 0.9 0.1", "mua is `-1`, but must be from 0 to 1e+12"},
      {9, "1.4 nan 100 0.9 0.1", "mua is `nan`, which is not a number"},
      {9, "1.4 1 inf 0.9 0.1", "mus is `inf`, but must be from 0 to 1e+12"},
      {9, "1.4 1 1OO 0.9 0.1", "mus is `1OO`, which is not a number"},
      {9, "1.4 1 100 1.01 0.1", "g is `1.01`, but must be from -1 to 1"},
      {9, "1.4 1 100 0.9 -0.1", "d is `-0.1`, but must be 0 or more"},
      {9, "1.4 1 100 0.9 1mm", "d is `1mm`, which is not a number"},
      {9, "1.4 1 100 0.9 1 mm", "`mm` is not read"},
      {11, "1.4 1 100 0.9 0.1",
       "expected n of the medium below, but this looks like a layer: the number of layers was "
       "given as 2"},
      {11, "# gone", "the file ends before n of the medium below"},
  };
  for (const Case& bad : cases) {
    const std::string wanted = "in.mci:" + std::to_string(bad.line) + ": error: " + bad.cause;
    EXPECT_EQ(refusal(with_line(bad.line, bad.text)).substr(0, wanted.size()), wanted);
  }
}

TEST(Input, RefusesAFileThatEndsEarlyOrIsNotText) {
  EXPECT_EQ(refusal(""), "in.mci:1: error: the file ends before the file version");
  EXPECT_EQ(refusal("1.0\r\n\r\n# runs\r\n1\r\n"),
            "in.mci:4: error: the file ends before the name of the output");
  EXPECT_EQ(refusal(with_line(2, "2")),
            "in.mci:11: error: the file ends before the name of the output of run 2 of 2");
  EXPECT_EQ(refusal(std::string("\xFF\xFE#\0\n\0", 6)),
            "in.mci: this is not UTF-8 text; save it as UTF-8");
}

}  // namespace
}  // namespace treadle::mcml
