#include <fmt/core.h>

#include <new>
#include <system_error>

#include "cli/commands.hpp"
#include "harness/output.hpp"

namespace treadle::cli {

void report(const std::string& message) {
  const bool has_place = message.find(": error: ") < message.find('\n');
  harness::note(has_place ? message : "treadle: error: " + message);
}

namespace {

enum ExitStatus { done = 0, fault = 1, wrong_usage = 2 };

int run(int count, char** words) {
  try {
    std::vector<harness::NamedCommand> commands{
        {"run", make_run},         {"check", make_check},     {"test", make_test},
        {"emit", make_emit},       {"explain", make_explain}, {"devices", make_devices},
        {"fmt", make_fmt},         {"lsp", make_lsp},         {"export", make_export},
        {"profile", make_profile}, {"cc", make_cc},           {"tune", make_tune}};
    for (const harness::NamedCommand& application : harness::applications()) {
      commands.push_back(application);
    }
    dispatch(commands, count, words);
    return done;
  } catch (const AlreadyReported& failure) {
    return failure.status;
  } catch (const harness::UsageError& error) {
    report(error.what());
    return wrong_usage;
  } catch (const Error& error) {
    report(error.what());
  } catch (const std::system_error& error) {
    report(error.what());
  } catch (const std::bad_alloc&) {
    report("out of memory: this machine cannot hold the program's data");
  } catch (const std::exception& error) {
    harness::note(fmt::format(
        "treadle: internal error: {}\n"
        "This is a bug in Treadle. Please report it with the command and the files that it read.",
        error.what()));
  }
  return fault;
}

}  // namespace
}  // namespace treadle::cli

int main(int count, char** words) { return treadle::cli::run(count, words); }
