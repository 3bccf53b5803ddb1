#include <nlohmann/json.hpp>

#include "reports/reports.hpp"
#include "reports/samples.hpp"
#include "support/files.hpp"
#include "treadle/error.hpp"

namespace treadle::reports {
namespace {

using Json = nlohmann::json;

profile::Profile read(const std::string& text) {
  return read_profile(testing::TemporaryFolder().write("run.json", text));
}

std::string refusal(const std::string& text) {
  try {
    read(text);
  } catch (const Error& error) {
    EXPECT_HAS(error.what(), "run.json");
    return error.what();
  }
  return "it was read";
}

std::string changed(const char* pointer, const Json& value) {
  Json json = Json::parse(to_json(solver()));
  json[Json::json_pointer(pointer)] = value;
  return json.dump();
}

TEST(SavedProfile, ComesBackWhole) {
  for (const profile::Profile& profile : {solver(), launches(200'000)})
    EXPECT_TRUE(to_json(read(to_json(profile))) == to_json(profile));
  EXPECT_EQ(table(read(to_json(solver()))), table(solver()));
}

TEST(SavedProfile, OfVersion1StaysReadable) {
  const std::string path = testing::source_path("tests/reports/version1.json");
  EXPECT_EQ(to_json(read_profile(path)), to_json(solver()));
}

TEST(SavedProfile, HoldsTotalsAndLimits) {
  const Json sites = Json::parse(to_json(solver()))["sites"];
  EXPECT_EQ(sites[2]["totals"]["transferred_bytes"], 16'000'000);
  EXPECT_DOUBLE_EQ(sites[3]["limit"]["seconds"], 32e6 / 4e9);
}

TEST(SavedProfile, MayBeSavedAgainByAnEditor) {
  std::string text = "\uFEFF";
  for (const char letter : Json::parse(changed("/sites/3/calls", 4.0)).dump(2))
    text += letter == '\n' ? "\r\n" : std::string(1, letter);
  EXPECT_EQ(to_json(read(text)), to_json(solver()));
  EXPECT_EQ(to_json(read(changed("/comment", "mine"))), to_json(solver()));
}

TEST(SavedProfile, ReplacesBytesThatAreNotText) {
  profile::Profile profile = solver();
  profile.sites[2].name = "caf\xE9 \"x\"";
  profile.sources["\xFF.cu"] = "// \xC3";
  const profile::Profile again = read(to_json(profile));
  EXPECT_EQ(again.sites[2].name, "caf\uFFFD \"x\"");
  EXPECT_EQ(again.sources.at("\uFFFD.cu"), "// \uFFFD");
}

TEST(SavedProfile, IsToldFromOtherFiles) {
  EXPECT_HAS(refusal(""), "is empty");
  EXPECT_HAS(refusal(table(solver())), "not a profile");
  EXPECT_HAS(refusal("[1, 2]"), "not a profile");
  EXPECT_HAS(refusal(std::string(100'000, '[') + std::string(100'000, ']')), "not a profile");
  EXPECT_HAS(refusal(trace(solver())), "a trace for Perfetto");
  EXPECT_HAS(refusal(changed("/version", 2)), "of version 2");
}

TEST(SavedProfile, IsRefusedWhenCutShort) {
  const std::string text = to_json(solver());
  for (std::size_t size = 1; size + 1 < text.size(); size += 37)
    EXPECT_HAS(refusal(text.substr(0, size)), "cut short");
}

TEST(SavedProfile, NamesTheValueThatIsWrong) {
  EXPECT_HAS(refusal(changed("/sites", Json::array())), "`sites` must begin with the whole run");
  EXPECT_HAS(refusal(changed("/sites/2/parent", 2)), "`sites[2].parent` must be an earlier site");
  EXPECT_HAS(refusal(changed("/sites/2/calls", -1)), "`sites[2].calls` must be a whole number");
  EXPECT_HAS(refusal(changed("/sites/2/kind", "loop")), "`sites[2].kind` is not a kind");
  EXPECT_HAS(refusal(changed("/sites/2/name", nullptr)), "`sites[2].name` is missing");
  EXPECT_HAS(refusal(changed("/sites/2/host_seconds", "1")), "must be a number");
  EXPECT_HAS(refusal(changed("/ranks", 3)), "an entry for each rank");
  EXPECT_HAS(refusal(changed("/spans/1/0", 5)), "`spans[1]` names no site");
  EXPECT_HAS(refusal(changed("/spans/1/1", -1)), "`spans[1]` names no track");
  EXPECT_HAS(refusal(changed("/spans/1/2", 9)), "`spans[1]` ends before it begins");
  EXPECT_HAS(refusal(changed("/findings/0/site", 99)), "`findings[0]` names no site");
}

TEST(SavedProfile, HasASizeLimit) {
  const testing::TemporaryFolder folder;
  const std::string path = folder.write("huge.json", "");
  std::filesystem::resize_file(path, (128 << 20) + 1);
  try {
    read_profile(path);
    FAIL();
  } catch (const Error& error) {
    EXPECT_HAS(error.what(), "134217728");
  }
}

}  // namespace
}  // namespace treadle::reports
