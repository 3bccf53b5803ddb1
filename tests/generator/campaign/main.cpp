// Holds one device to the interpreter on many generated programs, and shrinks those that fail.
// With `--races`, it holds the race prover to the interpreter instead.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <sstream>

#include "base/files.hpp"
#include "generator/programs/compare.hpp"
#include "generator/programs/draft.hpp"
#include "generator/programs/mutants.hpp"

namespace treadle::generator {
namespace {

constexpr const char* usage =
    R"(usage: generator_campaign DEVICE FIRST_SEED COUNT [SIZE [--no-shrink]]
       generator_campaign --races FIRST_SEED COUNT
       generator_campaign --print SEED [SIZE]
SIZE is 1 for the small programs of the tests, and 3 or more for large ones.
Each program that fails is written to seed-SEED.tdl in the current folder, and then shrunk there.
With --races, a mutant that is accepted and races is written to race-SEED.tdl.
)";
constexpr unsigned seconds_for_a_trial = 120;

[[noreturn]] void report_from_child(const Sample& sample, const std::string& device, int pipe) {
  alarm(seconds_for_a_trial);
  std::string report;
  try {
    const auto found = compare(sample, Device::open(device));
    if (found) report = fmt::format("{} {}", found->input, found->symptom);
  } catch (const std::exception& error) {
    report = fmt::format("0 is refused: {}", error.what());
  }
  _exit(write(pipe, report.data(), report.size()) < 0 ? 1 : 0);
}

/// Compares in a process of its own, so that a crash or a hang is one more symptom.
std::optional<Disagreement> trial(const Sample& sample, const std::string& device) {
  std::array<int, 2> ends{};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) report_from_child(sample, device, ends[1]);
  close(ends[1]);
  std::string report;
  std::array<char, 4096> bytes{};
  for (ssize_t count = 0; (count = read(ends[0], bytes.data(), bytes.size())) > 0;) {
    report.append(bytes.data(), count);
  }
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (status != 0) {
    const char* cause = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "an early exit";
    return Disagreement{0, fmt::format("dies: {}", cause)};
  }
  if (report.empty()) return std::nullopt;
  return Disagreement{std::stoul(report), report.substr(report.find(' ') + 1)};
}

std::string kind_of(const std::string& symptom) { return symptom.substr(0, symptom.find(':')); }

void investigate(Sample sample, const Disagreement& first, const std::string& device,
                 const std::string& path, bool shrinks) {
  const auto save = [&](const Sample& failing, const std::string& symptom) {
    std::string heading;
    std::istringstream lines(device + " " + symptom);
    for (std::string line; std::getline(lines, line);) heading += "// " + line + "\n";
    write_file(path, heading + failing.source());
  };
  const auto still_fails = [&](const Sample& candidate) {
    const auto found = trial(candidate, device);
    const bool is_alike = found && kind_of(found->symptom) == kind_of(first.symptom);
    if (is_alike) save(candidate, found->symptom);
    return is_alike;
  };
  save(sample, first.symptom);
  for (std::size_t i = first.input; i < sample.inputs.size(); ++i) {
    if (still_fails({sample.draft, {sample.inputs[i]}, sample.choices}))
      sample.inputs = {sample.inputs[i]};
  }
  // Any fault in the source counts as a refusal, so shrinking one would lose it.
  if (!shrinks || kind_of(first.symptom) == "is refused") return;
  shrink(sample.draft, [&](const std::string& draft) {
    return still_fails({draft, sample.inputs, sample.choices});
  });
}

int race_campaign(std::uint64_t first, std::uint64_t count) {
  std::uint64_t accepted = 0;
  std::uint64_t refused = 0;
  std::uint64_t racing = 0;
  std::uint64_t failures = 0;
  for (std::uint64_t seed = first; seed - first < count; ++seed) {
    if (seed != first && (seed - first) % 1000 == 0) fmt::print(stderr, "at seed {}\n", seed);
    const Sample sample = mutant(seed);
    const Verdict verdict = judge(sample);
    if (verdict.is_well_formed) ++(verdict.is_accepted ? accepted : refused);
    if (verdict.race.empty()) continue;
    ++(verdict.is_accepted ? failures : racing);
    if (!verdict.is_accepted) continue;
    fmt::print(stderr, "mutant {} is accepted, but {}\n", seed, verdict.race);
    write_file(fmt::format("race-{}.tdl", seed), sample.source());
  }
  fmt::print("{} of {} accepted mutants raced, and {} of {} refused ones\n", failures, accepted,
             racing, refused);
  return failures == 0 ? 0 : 1;
}

int campaign(const std::vector<std::string>& words) {
  const auto is_number = [&](std::size_t i) {
    return i < words.size() && !words[i].empty() &&
           words[i].find_first_not_of("0123456789") == std::string::npos;
  };
  const auto size_at = [&](std::size_t i) {
    return i >= words.size() ? 1 : is_number(i) ? std::stoi(words[i]) : 0;
  };
  if (words.size() <= 3 && is_number(1) && words[0] == "--print" && size_at(2) > 0) {
    fmt::print("{}", generate(std::stoull(words[1]), size_at(2)).source());
    return 0;
  }
  if (words.size() == 3 && words[0] == "--races" && is_number(1) && is_number(2))
    return race_campaign(std::stoull(words[1]), std::stoull(words[2]));
  const bool shrinks = words.size() <= 4;
  if ((!shrinks && (words.size() != 5 || words[4] != "--no-shrink")) || !is_number(1) ||
      !is_number(2) || size_at(3) == 0 || !Device::is_name(words[0])) {
    fmt::print(stderr, "{}", usage);
    return 2;
  }
  const std::string& device = words[0];
  const Sample empty{"pub fn main(seed: u64, n: i64, m: i64) {}", {{0, 0, 0}}};
  if (const auto found = trial(empty, device)) throw Error("an empty program " + found->symptom);

  const std::uint64_t first = std::stoull(words[1]);
  const std::uint64_t count = std::stoull(words[2]);
  std::uint64_t failures = 0;
  for (std::uint64_t seed = first; seed - first < count; ++seed) {
    if (seed != first && (seed - first) % 10 == 0) fmt::print(stderr, "at seed {}\n", seed);
    const Sample sample = generate(seed, size_at(3));
    const auto found = trial(sample, device);
    if (!found) continue;
    ++failures;
    fmt::print(stderr, "seed {} {}\n", seed, found->symptom.substr(0, found->symptom.find('\n')));
    investigate(sample, *found, device, fmt::format("seed-{}.tdl", seed), shrinks);
  }
  fmt::print("{} of {} programs failed on {}\n", failures, count, device);
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace treadle::generator

int main(int count, char** words) {
  try {
    return treadle::generator::campaign({words + 1, words + count});
  } catch (const std::exception& error) {
    fmt::print(stderr, "generator_campaign: {}\n", error.what());
    return 1;
  }
}
