// The commands that work on Treadle programs. Applications add theirs from apps/.
#pragma once

#include "harness/command.hpp"

namespace treadle::cli {

std::unique_ptr<harness::Command> make_run();
std::unique_ptr<harness::Command> make_check();
std::unique_ptr<harness::Command> make_test();
std::unique_ptr<harness::Command> make_emit();
std::unique_ptr<harness::Command> make_explain();
std::unique_ptr<harness::Command> make_devices();
std::unique_ptr<harness::Command> make_fmt();
std::unique_ptr<harness::Command> make_export();
std::unique_ptr<harness::Command> make_lsp();
std::unique_ptr<harness::Command> make_profile();
std::unique_ptr<harness::Command> make_cc();
std::unique_ptr<harness::Command> make_tune();

/// Ends a command that has already said what failed.
struct AlreadyReported {
  int status = 1;
};

/// Shows the text of an Error: as it is when it has a place in a file, else as this program's.
void report(const std::string& message);

/// Parses the command line and runs the one of `commands` that it names.
void dispatch(const std::vector<harness::NamedCommand>& commands, int count, char** words);

}  // namespace treadle::cli
