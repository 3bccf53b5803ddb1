#include <fmt/core.h>

#include <cstdlib>

#include "reports/reports.hpp"
#include "reports/samples.hpp"
#include "support/files.hpp"

namespace treadle::reports {
namespace {

const std::string hostile =
    "</script><!--<script><img src=x onerror=\"faults.push(1)\">&amp;'${x}\\";

TEST(Page, HoldsNoMarkupOfItsUser) {
  const std::string text = page(named(hostile + "\xFF"));
  for (const char* part : {"<img", "<!--", "\xFF", "://"}) EXPECT_LACKS(text, part);
}

class Browser : public ::testing::Test {
 protected:
  void SetUp() override {
    for (const char* name : {"chromium", "google-chrome"}) {
      browser_ = name;
      if (std::system(fmt::format("command -v {} >/dev/null", name).c_str()) == 0) return;
    }
    GTEST_SKIP() << "neither chromium nor google-chrome is installed";
  }

  /// Opens the page, runs the body of a function in it, and joins the array that this returns.
  std::string visit(const profile::Profile& profile, const std::string& steps) const {
    std::string text = page(profile);
    text.insert(text.find("<style>"),
                "<script>const faults = []; onerror = (fault) => faults.push(fault);</script>");
    text += fmt::format("<script>{}report(() => {{{}}});</script>",
                        testing::text_of(testing::source_path("tests/reports/browser.js")), steps);
    const testing::TemporaryFolder folder;
    const std::filesystem::path path = folder.write("page.html", text);
    // The sandbox cannot start under root, as in a container.
    const std::string command = fmt::format(
        "cd '{}' && HOME=$PWD timeout 200 {} --headless --no-sandbox --disable-gpu "
        "--disable-dev-shm-usage --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=data "
        "--window-size=1280,900 --dump-dom page.html >out 2>err",
        path.parent_path().string(), browser_);
    EXPECT_EQ(std::system(command.c_str()), 0) << testing::text_of(path.parent_path() / "err");
    const std::string out = testing::text_of(path.parent_path() / "out");
    const std::size_t begin = out.find("RESULT ") + 7;
    return out.substr(begin, out.rfind(" END") - begin);
  }

 private:
  std::string browser_;
};

TEST_F(Browser, ZoomsAndPansTheTimeline) {
  EXPECT_EQ(visit(solver(), R"(
    const whole = picture();
    const seen = [range()];
    click("#zoom-in");
    seen.push(range(), picture() !== whole);
    point("mousedown", 0.6, 0), point("mousemove", 0.3, 0), point("mouseup", 0.3, 0);
    seen.push(range());
    point("wheel", 0.4, 0, {deltaY: -100});
    seen.push(range());
    point("wheel", 0.4, 0, {deltaY: -100, ctrlKey: true});
    seen.push(range());
    click("#zoom-fit");
    seen.push(picture() === whole);
    point("dblclick", 0.3, 1);
    return [...seen, range()];)"),
            "100 ms from the start|50 ms from 25 ms|true|50 ms from 40 ms|50 ms from 40 ms|"
            "25 ms from 50 ms|true|60 ms from the start");
}

TEST_F(Browser, ShowsAChoiceInEveryView) {
  EXPECT_EQ(visit(solver(), R"(
    point("mousemove", 0.12, 2.4);
    const seen = [text("#tip")];
    point("mousedown", 0.12, 2.4), point("mouseup", 0.12, 2.4);
    seen.push(count("circle.chosen"), text("#source .chosen .code"), text("#kernels .chosen"));
    click("#findings li");
    seen.push(text("#source .chosen + tr"), text('[data-line="5"]').slice(0, 15), count("#sites tr"));
    click('#sites [data-site="2"] button');
    return [...seen, count("#sites tr")];)"),
            "relaxkernel heat.tdl:45.00 ms from 10.0 ms|1|    parallel i in 1..n - 1 {|"
            "relaxheat.tdl:45.00 ms~19.0 Mop950 Mop/s32.0 MB1.60 GB/s75%40%memory3275%16 B2562.05 "
            "kB|▲ transfer, likely gain 30.0 ms|19.0 Mop80.0 MB|6|4");
}

TEST_F(Browser, CountsNoWaitForALinesKernelTwice) {
  profile::Profile profile = solver();
  profile.sites.push_back({2, profile::Kind::wait, "", profile.sites[3].place, 1, {0.015, 0}});
  EXPECT_EQ(visit(profile, R"(return [text('[data-line="4"] td')];)"), "20.0 ms");
}

TEST_F(Browser, KeepsNamesAndSourceAsText) {
  EXPECT_EQ(visit(named(hostile), R"js(
    point("mousemove", 0.5, 0);
    const name = `<\/script><\!--<script><img src=x onerror="faults.push(1)">&amp;'\${x}\\`;
    const views = ["#command", "#device", "#findings", "#tip", "#source option", "#source .code",
                   "#sites", "#notes"];
    const altered = views.filter((view) => !text(view).includes(name));
    return [count("img"), count("script"), ...altered];)js"),
            "0|5");
}

TEST_F(Browser, ShowsAMillionLaunches) {
  EXPECT_EQ(visit(launches(1'000'000), R"(
    for (let i = 0; i < 14; ++i) click("#zoom-in");
    point("mousemove", 0.5, 2.4);
    return [text("#totals").includes("Launches1,000,000"), /\d+ calls folded/.test(text("#tip")),
            ...["#timeline", "#roofline", "#source", "#findings"].map(isShown)];)"),
            "true|true|true|false|false|false");
}

TEST_F(Browser, ShowsARunInWhichNothingHappened) {
  EXPECT_EQ(visit({.sites = {{.name = "whole run"}}},
                  R"(return [isShown("#timeline"), count("#sites [data-site]")];)"),
            "false|1");
}

}  // namespace
}  // namespace treadle::reports
