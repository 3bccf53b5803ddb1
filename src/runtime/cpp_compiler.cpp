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

/// Runs a command with its output going to `log`, and gives its status as `waitpid` does.
int run(std::vector<std::string> command, const std::string& log) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int fault = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (fault != 0) throw Error(fmt::format("cannot run {}: {}", command[0], std::strerror(fault)));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

std::string compile(std::vector<std::string> command, const std::string& source) {
  const ScratchFolder folder("to compile in");
  write_file(folder / "code.cpp", source);
  command.insert(command.end(), {folder / "code.cpp", "-o", folder / "code.so", "-lgcc"});
  const int status = run(command, folder / "log");
  if (WIFSIGNALED(status)) {
    throw Error(fmt::format("{} was ended by signal {} ({})", command[0], WTERMSIG(status),
                            strsignal(WTERMSIG(status))));
  }
  std::error_code absent;
  // The status is lost in a process that ignores SIGCHLD.
  if (status != 0 || !fs::exists(folder / "code.so", absent)) {
    throw Error(fmt::format(
        "{} failed on generated code. Unless it is older than g++ 12, or short of memory or disk, "
        "this is a bug in Treadle:\n{:.4000}",
        command[0], read_file(folder / "log", max_output_bytes)));
  }
  return read_file(folder / "code.so", max_output_bytes);
}

Library load_copy(const std::string& code) {
  const ScratchFolder folder("to compile in");
  write_file(folder / "code.so", code);
  try {
    return Library(folder / "code.so");
  } catch (const Error& cause) {
    throw Error(
        fmt::format("cannot load compiled code: {}. Unless memory is short, set XDG_CACHE_HOME or "
                    "TMPDIR to a folder from which programs may run",
                    cause.what()));
  }
}

}  // namespace

fs::path find_compiler() {
  const char* chosen = std::getenv("TREADLE_CXX");
  const std::string name = chosen != nullptr && *chosen != 0 ? chosen : "g++";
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
      "cannot find the C++ compiler `{}`: install g++ 12 or later, or name it in TREADLE_CXX{}",
      name, name.find(' ') != std::string::npos ? ", which is one program without arguments" : ""));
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
  try {
    if (!entry.path.empty()) return Library(entry.path);
  } catch (const Error&) {
    // The cache has just been deleted, or is mounted `noexec`. A copy is the same code.
  }
  return load_copy(entry.code);
}

}  // namespace treadle::runtime
