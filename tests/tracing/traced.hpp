// Builds programs with `treadle cc`, and reads what `treadle profile` says of them.
#pragma once

#include <algorithm>
#include <map>

#include "cli/shell.hpp"
#include "reports/reports.hpp"

namespace treadle::cli {

using Calls = std::map<std::string, std::uint64_t>;

#define EXPECT_HAS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
#define PROGRAMS "'" TREADLE_SOURCE_DIR "/tests/tracing/programs'"

class Traced : public Shell {
 protected:
  static bool has(const std::string& program) {
    return std::system(("command -v " + program + " >/dev/null").c_str()) == 0;
  }

  /// Runs shell text in the test's folder.
  Outcome shell(const std::string& text) const { return treadle("", text + " && :"); }

  /// Makes `./program`.
  void build(const std::string& source, const std::string& flags = "") const {
    write("program.cpp", source);
    expect_output(treadle("cc g++ -Wall -Wextra -Wshadow -Wpedantic -Werror program.cpp " + flags +
                          " -o program"),
                  "");
  }

  Outcome trace(const std::string& command = "./program", const std::string& before = "") {
    const Outcome outcome = treadle("profile --report run.json -- " + command, before);
    read_report();
    return outcome;
  }

  void read_report() {
    profile_ = reports::read_profile(path("run.json"));
    std::filesystem::remove(path("run.json"));
  }

  /// As in `outer/inner`.
  std::string chain(const profile::Site& site) const {
    return site.parent <= 0 ? site.name : chain(profile_.sites[site.parent]) + '/' + site.name;
  }

  Calls calls() const {
    Calls calls;
    for (const profile::Site& site : profile_.sites) {
      if (site.parent >= 0) calls[chain(site)] += site.calls;
    }
    return calls;
  }

  const profile::Site& site(const std::string& name) const {
    for (const profile::Site& site : profile_.sites) {
      if (chain(site) == name) return site;
    }
    throw std::out_of_range("no site " + name + " in\n" + reports::table(profile_));
  }

  std::vector<std::string> tracks() const {
    std::vector<std::string> names;
    for (const profile::Track& track : profile_.tracks) names.push_back(track.name);
    std::ranges::sort(names);
    return names;
  }

  std::string notes() const {
    std::string all;
    for (const std::string& note : profile_.notes) all += note + '\n';
    return all;
  }

  profile::Profile profile_;
};

}  // namespace treadle::cli
