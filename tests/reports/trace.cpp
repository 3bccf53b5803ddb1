#include <nlohmann/json.hpp>

#include "reports/reports.hpp"
#include "reports/samples.hpp"

namespace treadle::reports {
namespace {

using Json = nlohmann::json;

/// The spans of a trace, after a check that those of each thread nest.
std::vector<Json> spans_of(const profile::Profile& profile) {
  const Json json = Json::parse(trace(profile));
  std::vector<Json> spans;
  std::map<int, std::vector<std::pair<long, long>>> threads;
  for (const Json& event : json["traceEvents"]) {
    if (event["name"] == "thread_name") threads[event["tid"]];
    if (event["ph"] != "X") continue;
    const long begin = std::lround(event["ts"].get<double>() * 1000);
    const long end = begin + std::lround(event["dur"].get<double>() * 1000);
    auto& open = threads.at(event["tid"]);
    EXPECT_GE(begin, open.empty() ? 0 : open.back().first);
    while (!open.empty() && open.back().second <= begin) open.pop_back();
    EXPECT_TRUE(open.empty() || end <= open.back().second) << event;
    open.emplace_back(begin, end);
    spans.push_back(event);
  }
  EXPECT_EQ(spans.size(), profile.spans.size());
  return spans;
}

TEST(Trace, HasAProcessForEachRankAndAThreadForEachTrack) {
  const std::vector<Json> spans = spans_of(solver());
  EXPECT_EQ(spans[2], Json::parse(R"({"ph": "X", "name": "solve", "cat": "region", "pid": 1,
      "tid": 3, "ts": 10000, "dur": 40000, "args": {"calls": 1, "line": "demo/heat.tdl:2"}})"));
  EXPECT_EQ(spans[0]["tid"], 3);
  EXPECT_EQ(spans.back()["pid"], 2);
  EXPECT_EQ(spans.back()["tid"], 6);
}

TEST(Trace, KeepsEveryCallOfFoldedSpans) {
  int calls = 0;
  double busy = 0;
  for (const Json& span : spans_of(launches(1'000'000))) {
    if (span["cat"] != "kernel") continue;
    calls += span["args"]["calls"].get<int>();
    busy += span["args"].value("busy_us", span["dur"].get<double>());
  }
  EXPECT_EQ(calls, 1'000'000);
  EXPECT_NEAR(busy, 3e6, 1);
}

TEST(Trace, SetsApartSpansThatOverlap) {
  profile::Profile profile = launches(3);
  for (int i = 0; i < 500; ++i)
    profile.spans.push_back(
        {i % 5, i % 2, (i * 37 % 101 - 9) * 1e-6, (i * 37 % 101 + i % 50) * 1e-6});
  spans_of(profile);

  // One kernel is never shown as a part of another.
  profile.spans = {{2, 1, 0, 9}, {3, 1, 1, 2}};
  const std::vector<Json> spans = spans_of(profile);
  EXPECT_NE(spans[0]["tid"], spans[1]["tid"]);
}

TEST(Trace, KeepsNamesAsText) {
  EXPECT_EQ(spans_of(named("\"}\\\n\xFF"))[0]["name"], "\"}\\\n\uFFFD");
}

}  // namespace
}  // namespace treadle::reports
