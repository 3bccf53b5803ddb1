// A subcommand of `treadle`. The folder apps/NAME adds one by defining
//
//   std::unique_ptr<treadle::harness::Command> treadle::NAME::make_command();
//
// usually to return a subclass of Application (application.hpp).
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "harness/options.hpp"

namespace treadle::harness {

class Command {
 public:
  virtual ~Command() = default;

  /// One line for `treadle --help`.
  virtual std::string summary() const = 0;
  /// Binds options to members of this object. Every command is asked at every start: keep it cheap.
  virtual void declare(Options& options) = 0;
  /// Fails by throwing: an Error ends with exit status 1, and a UsageError with 2.
  virtual void run() = 0;
  /// Follows a `run` that has succeeded.
  virtual void conclude() {}
  /// Is offered the words after the command's name. Gives how many of them are for its options,
  /// and keeps the rest, which are another program's.
  virtual std::size_t keep_foreign_words(std::span<char*> words) { return words.size(); }
  /// The answer to `--help`, given the text that was made from the options.
  virtual std::string help(const std::string& usage) const { return usage; }
};

struct NamedCommand {
  const char* name;
  std::unique_ptr<Command> (*make)();
};

/// One for each folder of apps/.
std::vector<NamedCommand> applications();

}  // namespace treadle::harness
