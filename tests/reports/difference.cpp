#include "reports/reports.hpp"
#include "reports/samples.hpp"

namespace treadle::reports {
namespace {

/// Kernels of one name, each at a line and with its milliseconds.
profile::Profile loops(const std::string& source, const std::map<int, double>& times) {
  profile::Profile profile = launches(0);
  profile.sources["a.tdl"] = source;
  for (const auto& [line, time] : times)
    profile.sites.push_back({1, profile::Kind::kernel, "f", {"a.tdl", line}, 1, {0, time / 1000}});
  return profile;
}

TEST(Difference, ShowsWhatChanged) {
  profile::Profile after = solver();
  after.sites.pop_back();
  after.sites[3].times.device /= 2;
  after.sites[3].calls = 2;
  after.sites[3].resources->registers = 64;
  after.findings = {{"spills", 3}};
  const std::string text = cells(difference(solver(), after));
  EXPECT_HAS(text, "|relax|heat.tdl:4|4 → 2|20.0 ms|10.0 ms|-10.0 ms|-50.0%\n");
  EXPECT_HAS(text, "|download grid|heat.tdl:7|4|40.0 ms|-40.0 ms|gone\n");
  EXPECT_HAS(text, "relax|heat.tdl:4|registers|32|64\n");
  EXPECT_HAS(text, "solve|heat.tdl:2|transferred|16.0 MB|0 B\n");
  EXPECT_HAS(text, "New|spills in relax\n");
  EXPECT_HAS(text, "Gone|demo/heat.tdl:7: transfer");
}

TEST(Difference, OfARunWithItselfIsNone) {
  const std::string text = cells(difference(solver(), solver()));
  EXPECT_HAS(text, "|relax|heat.tdl:4|4|20.0 ms|20.0 ms|+0.0%\n");
  EXPECT_HAS(text, "Still|demo/heat.tdl:7");
  EXPECT_LACKS(text, "Also changed");
}

TEST(Difference, FollowsLoopsPastOneThatWasPutBeforeThem) {
  const std::string source = "parallel i {\n  a\n}\nparallel i {\n  b\n}\n";
  const std::string text =
      cells(difference(loops(source, {{1, 1}, {4, 2}}),
                       loops("parallel i {\n  c\n}\n" + source, {{1, 7}, {4, 1}, {7, 3}})));
  EXPECT_HAS(text, "a.tdl:1|1|7.00 ms|+7.00 ms|new\n");
  EXPECT_HAS(text, "a.tdl:4|1|1.00 ms|1.00 ms|+0.0%\n");
  EXPECT_HAS(text, "a.tdl:7|1|2.00 ms|3.00 ms|+1.00 ms|+50.0%\n");
}

TEST(Difference, FollowsMovedLinesWithoutTheirSource) {
  const std::string text =
      cells(difference(loops("", {{1, 1}, {4, 2}}), loops("", {{4, 1}, {7, 3}})));
  EXPECT_HAS(text, "a.tdl:4|1|1.00 ms|1.00 ms|+0.0%\n");
  EXPECT_HAS(text, "a.tdl:7|1|2.00 ms|3.00 ms|");
}

TEST(Difference, FollowsARenamedRegionInAnotherFile) {
  profile::Profile after = solver();
  after.sites[2].name = "fast";
  after.sites[3].name = "edited";
  for (profile::Site& site : after.sites) site.place = {"fixed.tdl", site.place.line + 9};
  const std::string text = cells(difference(solver(), after));
  EXPECT_HAS(text, "|solve → fast|fixed.tdl:11|2|120 ms|120 ms|");
  EXPECT_HAS(text, "|relax → edited|fixed.tdl:13|4|");
  EXPECT_LACKS(text, "gone");
}

}  // namespace
}  // namespace treadle::reports
