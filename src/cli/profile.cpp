// treadle profile: of a Treadle function, of any program, or of runs that were saved.
#include <algorithm>

#include "cli/commands.hpp"
#include "harness/output.hpp"
#include "harness/report_files.hpp"
#include "profile/findings.hpp"
#include "reports/reports.hpp"
#include "tracing/tracing.hpp"

namespace treadle::cli {
namespace {

class Profile final : public harness::Command {
 public:
  std::string summary() const override { return "Find where the time goes, and what to change"; }

  void declare(harness::Options& options) override {
    options.texts("ARGUMENTS", "", "", words_);
    options.flag("--diff", "Compare two saved profiles", diff_);
    options.flag("--json", "Print the profile as JSON", json_);
    files_.declare(options);
  }

  std::size_t keep_foreign_words(std::span<char*> words) override {
    const auto dashes = std::ranges::find(words, std::string_view("--"));
    if (dashes != words.end()) command_.emplace(dashes + 1, words.end());
    return dashes - words.begin();
  }

  void run() override {
    if (command_) {
      tracing::Outcome outcome = tracing::trace(*command_, json_);
      if (outcome.profile) {
        outcome.profile->findings = profile::find_faults(*outcome.profile);
        files_.write(*outcome.profile);
        json_ ? harness::print(reports::to_json(*outcome.profile))
              : harness::note(reports::table(*outcome.profile));
      }
      throw AlreadyReported{outcome.status};
    }
    const profile::Profile saved = reports::read_profile(words_.at(0));
    if (diff_)
      return harness::print(reports::difference(saved, reports::read_profile(words_.at(1))));
    files_.write(saved);
    harness::print(json_ ? reports::to_json(saved) : reports::table(saved));
  }

 private:
  std::vector<std::string> words_;
  std::optional<std::vector<std::string>> command_;
  bool diff_ = false;
  bool json_ = false;
  harness::ReportFiles files_;
};

}  // namespace

std::unique_ptr<harness::Command> make_profile() { return std::make_unique<Profile>(); }

}  // namespace treadle::cli
