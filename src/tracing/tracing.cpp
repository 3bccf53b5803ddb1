#include "tracing/tracing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/scratch_folder.hpp"
#include "tracing/merge.hpp"
#include "tracing/process.hpp"
#include "tracing/ranks.hpp"
#include "treadle/error.hpp"

namespace treadle::tracing {
namespace {

void attach_tracer(const std::string& journals) {
  const std::string library = companion("libtreadle_tracer.so");
  preload(library);
  setenv("CUDA_INJECTION64_PATH", library.c_str(), 1);
  setenv(tracer::folder_variable, journals.c_str(), 1);
}

/// As it could be typed again.
std::string command_line(std::vector<std::string> words) {
  for (std::string& word : words) {
    if (!word.empty() && word.find_first_of(" \t\n'\"\\$`&|;<>()*?[]{}#~!") == word.npos) continue;
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    word = quoted + '\'';
  }
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace

Outcome trace(const std::vector<std::string>& command, bool keeps_output_free) {
  std::optional<Meeting> meeting;
  std::optional<ScratchFolder> own_folder;
  const tracer::Rank rank = tracer::own_rank();
  const std::string folder = rank.count > 1 ? meeting.emplace(rank).folder()
                                            : own_folder.emplace("for the profile").path();
  attach_tracer(folder);

  const tracer::Time begin = wall_clock();
  Ending ending;
  try {
    ending = run_to_end(command, keeps_output_free);
  } catch (const Error&) {
    if (meeting) meeting->is_chosen_to_report(true);  // So that one rank removes the folder.
    throw;
  }
  if (meeting && !meeting->is_chosen_to_report(ending.status != 0)) return {{}, ending.status};

  profile::Profile profile = merge_journals(folder, begin, wall_clock());
  profile.command = command_line(command);
  if (ending.signal != 0) {
    profile.notes.push_back(fmt::format("The program was ended by signal {} ({}).", ending.signal,
                                        strsignal(ending.signal)));
  }
  if (profile.sites.size() == 1) {
    profile.notes.emplace_back(
        "No region was entered and no GPU work was seen. Directives are active in a dynamically "
        "linked program that `treadle cc` has built.");
  }
  return {std::move(profile), ending.status};
}

}  // namespace treadle::tracing
