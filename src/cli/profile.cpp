// treadle profile: of a Treadle function, of any program, or of runs that were saved.
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/function_call.hpp"
#include "formats/numbers.hpp"
#include "harness/output.hpp"
#include "harness/ranks.hpp"
#include "profile/findings.hpp"
#include "reports/reports.hpp"
#include "tracing/tracing.hpp"

namespace treadle::cli {
namespace {

using harness::UsageError;

constexpr std::string_view forms =
    "Usage: treadle profile FILE.tdl [FUNCTION] name=value ... [OPTIONS]\n"
    "       treadle profile [--json] [--report FILE] -- PROGRAM ARGUMENTS ...\n"
    "       treadle profile SAVED.json [--json] [--report FILE]\n"
    "       treadle profile --diff BEFORE.json AFTER.json\n";

class Profile final : public harness::Command, public harness::RankAware {
 public:
  std::string summary() const override { return "Find where the time goes, and what to change"; }

  void declare(harness::Options& options) override {
    options.text("FILE", "", "A Treadle program, or a saved profile", call_.path);
    call_.declare(options);
    profiling_.declare(options);
    options.flag("--diff", "Compare two saved profiles", diff_);
    options.flag("--json", "Print the profile as JSON, and nothing else on standard output", json_);
  }

  std::size_t keep_foreign_words(std::span<char*> words) override {
    const auto dashes = std::ranges::find(words, std::string_view("--"));
    if (dashes != words.end()) command_.emplace(dashes + 1, words.end());
    return dashes - words.begin();
  }

  std::string help(const std::string& usage) const override {
    if (!call_.path.empty() && !is_saved() && !diff_) return call_.help("profile", usage);
    return summary() + "\n" + std::string(forms) + usage.substr(usage.find("\nOptions:"));
  }

  harness::Ranks ranks() const override {
    using enum harness::Ranks;
    return command_ ? apart : diff_ || is_saved() ? first_alone : together;
  }

  void run() override {
    if (!command_ && call_.path.empty()) refuse("give something to profile");
    if (!command_ && !diff_ && !is_saved()) return of_function();
    if (!call_.outputs.empty() || call_.device.was_chosen() || profiling_.has_count())
      refuse(
          "-o, --device, --threads, --no-vendor and --count are for a Treadle program; --report "
          "saves a "
          "profile");
    if (command_) return of_command();
    diff_ ? compare() : show_saved();
  }

 private:
  [[noreturn]] static void refuse(const std::string& fault) {
    throw UsageError(fault + "\n" + std::string(forms.substr(0, forms.size() - 1)));
  }

  bool is_saved() const { return formats::lower_case(call_.path).ends_with(".json"); }

  void show(const profile::Profile& profile) const {
    harness::print(json_ ? reports::to_json(profile) : reports::table(profile));
  }

  void of_function() {
    std::vector<std::string> inputs{call_.path};
    for (const std::string& word : call_.words) inputs.push_back(word.substr(word.find('=') + 1));
    harness::require_outputs({}, inputs);
    call_.run(json_ ? FunctionCall::Shown::nothing : FunctionCall::Shown::abridged,
              [&](const Device& device) { profiling_.start(device); });
    show(profiling_.finish());
  }

  void of_command() const {
    if (command_->empty()) refuse("a program must follow `--`");
    if (diff_ || !call_.path.empty()) refuse("only --json and --report may stand before `--`");
    harness::require_outputs({}, *command_);
    tracing::Outcome outcome = tracing::trace(*command_, json_);
    if (outcome.profile) {
      outcome.profile->findings = profile::find_faults(*outcome.profile);
      profiling_.files.write(*outcome.profile);
      // Standard output is the program's.
      json_ ? show(*outcome.profile) : harness::note(reports::table(*outcome.profile));
    }
    throw AlreadyReported{outcome.status};
  }

  void compare() const {
    if (call_.words.size() != 1) refuse("--diff takes two saved profiles");
    if (json_ || profiling_.is_wanted()) refuse("--diff gives a table only");
    const profile::Profile before = reports::read_profile(call_.path);
    harness::print(reports::difference(before, reports::read_profile(call_.words[0])));
  }

  void show_saved() const {
    if (!call_.words.empty()) refuse("a saved profile takes no arguments");
    harness::require_outputs({}, {call_.path});
    const profile::Profile saved = reports::read_profile(call_.path);
    profiling_.files.write(saved);
    show(saved);
  }

  FunctionCall call_;
  harness::Profiling profiling_;
  std::optional<std::vector<std::string>> command_;
  bool diff_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<harness::Command> make_profile() { return std::make_unique<Profile>(); }

}  // namespace treadle::cli
