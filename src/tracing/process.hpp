// Running another program with one of Treadle's libraries loaded into it.
#pragma once

#include <string>
#include <vector>

namespace treadle::tracing {

/// The path of a file that is installed with this command. Throws an Error if it is missing.
std::string companion(const std::string& name);

/// Puts `value` first in a variable of the environment that is a list with colons.
void prepend(const char* variable, const std::string& value);

/// Has the library loaded into every program that is started from now on.
void preload(const std::string& library);

struct Ending {
  int status = 0;  ///< as a shell gives it
  int signal = 0;  ///< that ended the program, if one did
};

/// Waits for the command, and passes on the signals that are sent to this process meanwhile.
Ending run_to_end(std::vector<std::string> command, bool sends_output_to_errors = false);

}  // namespace treadle::tracing
