#include <regex>

#include "reports/reports.hpp"
#include "reports/samples.hpp"
#include "reports/text.hpp"
#include "support/files.hpp"

namespace treadle::reports {
namespace {

using profile::Kind;

void expect_fits(const std::string& text) {
  for (const std::string& line : testing::lines_of(text)) EXPECT_LE(width_of(line), 100) << line;
}

TEST(Table, ShowsEveryMeasure) {
  const std::string text = cells(table(solver()));
  EXPECT_HAS(text, "\n|solve|heat.tdl:2|2|120 ms|60.0 ms|67%\n");
  EXPECT_HAS(text, "\n|download grid|heat.tdl:7|4|40.0 ms|22%|16.0 MB\n");
  EXPECT_HAS(text, "\nwhole run|20.0 ms|4|16.0 MB|40.0 ms\n");
  EXPECT_HAS(text, "\n|solve|heat.tdl:2|4|16.0 MB|40.0 ms|8.00 MB\n");
  EXPECT_HAS(text, "\nrelax|heat.tdl:4|~19.0 Mop|950 Mop/s|32.0 MB|1.60 GB/s|75%|40% memory\n");
  EXPECT_HAS(text, "\nrelax|heat.tdl:4|32|75%|16 B|256|2.05 kB\n");
  EXPECT_HAS(text, "\n|solve|heat.tdl:2|40.0 ms|0|60.0 ms|80.0 ms|1|1.33\n");
  EXPECT_HAS(text, "demo/heat.tdl:7: transfer in download grid, likely gain 30.0 ms (17% of");
  EXPECT_HAS(text, "print(grid[0])\n|Keep `grid` on the device.\n");
  EXPECT_HAS(text, "Note: Page faults were not measured.");
}

TEST(Table, LeavesOutWhatWasNotMeasured) {
  const std::string text = table(launches(3));
  for (const char* heading : {"Line", "Bytes", "Registers", "Rank", "Ceilings", "Findings"})
    EXPECT_LACKS(text, heading);
}

TEST(Table, SumsTheShortestOfManySites) {
  profile::Profile profile = launches(0);
  for (int i = 1; i <= 100; ++i)
    profile.sites.push_back({1, Kind::kernel, "k" + std::to_string(i), {}, 1, {0, i * 1e-3}});
  profile.findings = {{"spills", 2}};
  const std::string text = cells(table(profile));
  for (const char* row : {"|k1|", "|k63|", "|k100|", "|(61 more)|61|1.95 s|"})
    EXPECT_HAS(text, row);
  EXPECT_LACKS(text, "|k62|");
}

TEST(Table, FitsLongNamesInATerminal) {
  profile::Profile profile = solver();
  profile.sites[3].name = "void thrust::detail::for_each<float, policy<3, 4>>(float*, int)";
  profile.sites[3].place.file = "heat.cu";
  for (int i = 0; i < 100; ++i) profile.sites[2].name += "解";
  for (int i = 0; i < 100; ++i) profile.findings[0].text += " and so on";
  const std::string text = table(profile);
  EXPECT_HAS(text, "thrust::detail::for_each<…>");
  expect_fits(text);
}

TEST(Table, TakesNoLoopForACppName) {
  profile::Profile profile = solver();
  profile.sites[3].name = "parallel i in 0..(n - 1), column in 0..len(x)";
  EXPECT_HAS(table(profile), "parallel i in 0..(n - 1), col");
}

TEST(Table, GivesEachBandwidthOnce) {
  profile::Profile profile = solver();
  profile.ceilings->bandwidths = {{1e3, 9e9}, {1e6, 9e9}, {1e9, 2e9}};
  EXPECT_HAS(cells(table(profile)), "launch\n|9.00 GB/s over 1.00 MB, 2.00 GB/s over 1.00 GB\n");
}

TEST(Table, CannotDriveATerminal) {
  const profile::Profile profile = named("a\x1B[2J\r\n\x07\xC2\x9B\xE2\x80\xAE\xFFz");
  for (const std::string& text : {table(profile), difference(solver(), profile)}) {
    EXPECT_HAS(text, "a\uFFFD[2J  \uFFFD\uFFFD\uFFFD\uFFFDz");
    for (const char* part : {"\x1B", "\r", "\x07", "\xC2\x9B", "\xE2\x80\xAE", "\xFF"})
      EXPECT_LACKS(text, part);
  }
}

TEST(Table, QuotesASourceFromWindows) {
  profile::Profile profile = solver();
  std::string& source = profile.sources.begin()->second;
  source = "\uFEFF" + std::regex_replace(source, std::regex("\n"), "\r\n");
  EXPECT_EQ(table(profile), table(solver()));
}

}  // namespace
}  // namespace treadle::reports
