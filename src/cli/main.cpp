#include <fmt/core.h>

#include <new>
#include <system_error>

#include "cli/commands.hpp"
#include "harness/output.hpp"
#include "harness/ranks.hpp"

namespace treadle::cli {
namespace {

std::string worded(const std::string& message) {
  const bool has_place = message.find(": error: ") < message.find('\n');
  return has_place ? message : "treadle: error: " + message;
}

enum ExitStatus { done = 0, fault = 1, wrong_usage = 2 };

std::optional<cluster::Failure> attempt(int count, char** words, bool& is_interrupted) {
  using cluster::Failure;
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
    return {};
  } catch (const AlreadyReported& failure) {
    return Failure{failure.status};
  } catch (const harness::UsageError& error) {
    return Failure{wrong_usage, worded(error.what())};
  } catch (const Error& error) {
    is_interrupted = dynamic_cast<const cluster::Interrupted*>(&error) != nullptr;
    return Failure{fault, worded(error.what())};
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::resource_unavailable_try_again)
      return Failure{fault, worded("cannot start a thread: memory or processes are used up")};
    return Failure{fault, worded(error.what())};
  } catch (const std::bad_alloc&) {
    return Failure{fault, worded("out of memory: this machine cannot hold the program's data")};
  } catch (const std::exception& error) {
    return Failure{fault, fmt::format("treadle: internal error: {}\n"
                                      "This is a bug in Treadle. Please report it with the command "
                                      "and the files that it read.",
                                      error.what())};
  }
}

int run(int count, char** words) {
  bool is_interrupted = false;
  const std::optional<cluster::Failure> own = attempt(count, words, is_interrupted);
  const std::optional<cluster::Failure> failure = harness::end_ranks(own, is_interrupted);
  if (!failure) return done;
  if (!failure->message.empty()) harness::note(failure->message);
  return failure->status;
}

}  // namespace

void report(const std::string& message) { harness::note(worded(message)); }

}  // namespace treadle::cli

int main(int count, char** words) { return treadle::cli::run(count, words); }
