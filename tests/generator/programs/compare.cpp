#include "generator/programs/compare.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace treadle::generator {

bool Outcome::failed_a_check() const {
  const std::string heading = error.substr(0, error.find('\n'));
  const auto says = [&](const char* text) { return heading.find(text) != std::string::npos; };
  return heading.starts_with("generated.tdl:") &&
         (says("is out of bounds") || says("division by zero") || says("assertion failed"));
}

Outcome run(const Program& program, const Input& input, const Device& device) {
  Outcome outcome;
  Arguments arguments{
      {"seed", Value::of(input.seed)}, {"n", Value::of(input.n)}, {"m", Value::of(input.m)}};
  const CallOptions options{
      .print = [&](const std::string& line) { outcome.lines.push_back(line); }};
  try {
    program.call("main", arguments, device, options);
  } catch (const std::exception& error) {
    outcome.error = error.what();
  }
  const auto unordered =
      std::stable_partition(outcome.lines.begin(), outcome.lines.end(),
                            [](const std::string& line) { return !line.starts_with("inside"); });
  std::sort(unordered, outcome.lines.end());
  return outcome;
}

std::string difference(const Outcome& expected, const Outcome& found) {
  if (!expected.error.empty() && !expected.failed_a_check()) return "ref fails: " + expected.error;
  if (expected.failed_a_check() && found.failed_a_check()) return "";
  if (!found.error.empty()) return "fails: " + found.error;
  if (!expected.error.empty()) return "misses: " + expected.error;
  const auto [wanted, given] = std::mismatch(expected.lines.begin(), expected.lines.end(),
                                             found.lines.begin(), found.lines.end());
  if (wanted == expected.lines.end() && given == found.lines.end()) return "";
  return fmt::format("prints: `{}` for `{}`", given == found.lines.end() ? "" : *given,
                     wanted == expected.lines.end() ? "" : *wanted);
}

std::optional<Disagreement> compare(const Sample& sample, const Device& device) {
  const Program program = Program::compile(sample.source(), "generated.tdl");
  const Device reference = Device::open("ref");
  for (std::size_t i = 0; i < sample.inputs.size(); ++i) {
    const Outcome expected = run(program, sample.inputs[i], reference);
    std::string symptom = difference(expected, run(program, sample.inputs[i], device));
    if (!symptom.empty()) return Disagreement{i, std::move(symptom)};
  }
  return std::nullopt;
}

}  // namespace treadle::generator
