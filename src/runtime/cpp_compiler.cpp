#include "runtime/cpp_compiler.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <sstream>

#include "base/files.hpp"
#include "base/scratch_folder.hpp"
#include "runtime/cache.hpp"
#include "treadle/error.hpp"

#ifdef __x86_64__
#define PROCESSOR_HAS(feature) (__builtin_cpu_supports(feature) != 0)
constexpr bool is_x86 = true;
#else
constexpr bool is_x86 = false;
#define PROCESSOR_HAS(feature) false
#endif

namespace treadle::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_output_bytes = std::size_t{1} << 30;

/// Runs a command with its output going to `log`, and says whether it succeeded.
bool run(std::vector<std::string> command, const std::string& log) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int fault = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (fault != 0) throw Error(fmt::format("cannot run {}: {}", command[0], std::strerror(fault)));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

std::string compile(std::vector<std::string> command, const std::string& source) {
  const ScratchFolder folder("to compile in");
  write_file(folder / "code.cpp", source);
  command.insert(command.end(), {folder / "code.cpp", "-o", folder / "code.so", "-lgcc"});
  if (!run(command, folder / "log")) {
    throw Error(fmt::format(
        "{} failed on generated code. Unless it is older than g++ 12, or short of memory or disk, "
        "this is a bug in Treadle:\n{:.4000}",
        command[0], read_file(folder / "log", max_output_bytes)));
  }
  return read_file(folder / "code.so", max_output_bytes);
}

}  // namespace

fs::path find_compiler() {
  const char* chosen = std::getenv("TREADLE_CXX");
  const std::string name = chosen != nullptr ? chosen : "g++";
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(name.find('/') != std::string::npos ? "."
                             : search_path != nullptr            ? search_path
                                                                 : "/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    fs::path candidate = fs::path(folder) / name;
    std::error_code ignored;
    if (fs::is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0)
      return candidate;
  }
  throw Error(fmt::format(
      "cannot find the C++ compiler `{}`: install g++ 12 or later, or name it in TREADLE_CXX",
      name));
}

const std::vector<InstructionSet>& instruction_sets() {
  static const bool has_avx2 =
      PROCESSOR_HAS("avx2") && PROCESSOR_HAS("fma") && PROCESSOR_HAS("bmi2");
  static const bool has_avx512 = has_avx2 && PROCESSOR_HAS("avx512f") &&
                                 PROCESSOR_HAS("avx512cd") && PROCESSOR_HAS("avx512bw") &&
                                 PROCESSOR_HAS("avx512dq") && PROCESSOR_HAS("avx512vl");
  static const std::vector<InstructionSet> sets{
      {"avx512",
       16,
       {"-march=x86-64-v4", "-mtune=icelake-server", "-mprefer-vector-width=512"},
       has_avx512},
      {"avx2", 8, {"-march=x86-64-v3", "-mprefer-vector-width=256"}, has_avx2},
      {"portable", 4, {}, true, !is_x86}};
  return sets;
}

const InstructionSet& best_instruction_set() {
  const auto& sets = instruction_sets();
  return *std::find_if(sets.begin(), sets.end(),
                       [](const InstructionSet& set) { return set.is_present; });
}

Library load_cpp(const std::string& source, const InstructionSet& instructions) {
  const fs::path compiler = find_compiler();
  // cmake/treadle-code.cmake has the same rules, for exports.
  // The few C functions that the code may call are found in this process when it is loaded.
  std::vector<std::string> command{compiler,
                                   "-std=c++17",
                                   "-O2",
                                   "-g1",
                                   "-w",
                                   "-pipe",
                                   "-shared",
                                   "-fPIC",
                                   "-nostdlib",
                                   "-fwrapv",
                                   "-ffp-contract=off",
                                   "-fno-math-errno",
                                   "-fno-trapping-math",
                                   "-fno-exceptions",
                                   "-fno-stack-protector",
                                   "-fno-gnu-unique",
                                   "-Wno-psabi"};
  command.insert(command.end(), instructions.flags.begin(), instructions.flags.end());
  const std::string key =
      fmt::format("{} {} {}\n{}", fmt::join(command, " "), fs::file_size(compiler),
                  fs::last_write_time(compiler).time_since_epoch().count(), source);
  const Cached entry = cached(key, ".so", [&] { return compile(command, source); });
  if (!entry.path.empty()) return Library(entry.path);
  const ScratchFolder folder("to compile in");
  write_file(folder / "code.so", entry.code);
  return Library(folder / "code.so");
}

}  // namespace treadle::runtime
