// The only file that includes the option parser, which is slow to compile.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/commands.hpp"
#include "harness/output.hpp"
#include "harness/ranks.hpp"

namespace treadle::cli {
namespace {

using harness::Option;
using harness::UsageError;

/// A command with the parser's view of its options.
class Subcommand {
 public:
  Subcommand(CLI::App& program, const harness::NamedCommand& named)
      : command_(named.make()), parser_(program.add_subcommand(named.name, command_->summary())) {
    command_->declare(options_);
    for (const Option& option : options_.all()) parsed_.push_back(add(option));
  }

  bool was_chosen() const { return parser_->parsed(); }

  /// How many of the program's words are left to parse.
  int own_words(std::span<char*> words) const {
    if (words.size() < 2 || words[1] != parser_->get_name()) return static_cast<int>(words.size());
    return static_cast<int>(2 + command_->keep_foreign_words(words.subspan(2)));
  }

  /// Hands the values that were parsed to the command.
  harness::Command& prepared() const {
    for (std::size_t i = 0; i < parsed_.size(); ++i) {
      try {
        for (const std::string& value : parsed_[i]->results()) options_.all()[i].take(value);
      } catch (const Error& error) {
        throw UsageError(parsed_[i]->get_name() + ": " + error.what());
      }
    }
    return *command_;
  }

 private:
  CLI::Option* add(const Option& option) {
    using Count = Option::Count;
    if (option.count == Count::flag) {
      return parser_->add_flag(option.names, option.help)->disable_flag_override();
    }
    CLI::Option* added = parser_->add_option(option.names, CLI::callback_t(), option.help);
    added->type_name(option.placeholder);
    added->required(option.count == Count::required || option.count == Count::one_or_more);
    if (option.count == Count::any || option.count == Count::one_or_more) {
      // A repeated option takes one word each time, so that it cannot swallow an argument.
      added->take_all();
      if (added->get_positional()) added->expected(1, -1)->allow_extra_args();
    }
    return added;
  }

  std::unique_ptr<harness::Command> command_;
  CLI::App* parser_;
  harness::Options options_;
  std::vector<CLI::Option*> parsed_;
};

}  // namespace

void dispatch(const std::vector<harness::NamedCommand>& commands, int count, char** words) {
  CLI::App program("Treadle runs one source on CUDA, OpenCL and SIMD CPUs.", "treadle");
  program.set_version_flag("--version", "treadle " TREADLE_VERSION);
  program.require_subcommand(0, 1);
  std::vector<Subcommand> subcommands;
  subcommands.reserve(commands.size());
  for (const harness::NamedCommand& command : commands) subcommands.emplace_back(program, command);

  for (const Subcommand& subcommand : subcommands)
    count = subcommand.own_words({words, static_cast<std::size_t>(count)});

  bool wants_help = false;
  try {
    program.parse(count, words);
  } catch (const CLI::CallForHelp&) {
    wants_help = true;
  } catch (const CLI::CallForVersion& version) {
    return harness::print(version.what() + std::string("\n"));
  } catch (const CLI::ParseError& error) {
    std::string command = "treadle";
    for (const CLI::App* chosen : program.get_subcommands()) command += " " + chosen->get_name();
    throw UsageError(error.what() + ("\nSee `" + command + " --help`."));
  }
  for (const Subcommand& subcommand : subcommands) {
    if (!subcommand.was_chosen()) continue;
    harness::Command& command = subcommand.prepared();
    if (wants_help) return harness::print(command.help(program.help()));
    const auto* aware = dynamic_cast<const harness::RankAware*>(&command);
    if (!harness::take_part(aware != nullptr ? aware->ranks() : harness::Ranks::first_alone, words))
      return;
    command.run();
    return command.conclude();
  }
  if (!wants_help) throw UsageError("a command is needed\n\n" + program.help());
  harness::print(program.help());
}

}  // namespace treadle::cli
