#include "generator/programs/compare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/scratch_folder.hpp"
#include "driver/entry.hpp"
#include "driver/tuning.hpp"

namespace treadle::generator {
namespace {

/// A knob's value depends on its last word alone, so it stays as a program is shrunk.
Choices random_choices(const driver::Home& home, const Target& target, std::uint64_t seed) {
  driver::FrontEnd front_end;
  front_end.open(home.read);
  std::vector<Value> values;
  driver::Entry entry(front_end.instance_for("main", {}, values, true, driver::facts_of(target)),
                      passes::Chooser({}, true));
  Choices choices;
  for (const Knob& knob : entry.split_for(target).knobs) {
    const std::string key = fmt::format("{}{}", seed, knob.name.substr(knob.name.rfind(' ')));
    choices[knob.name] = knob.values[std::hash<std::string>()(key) % knob.values.size()];
  }
  return choices;
}

Program program_of(const Sample& sample, const Device& device, std::set<std::string>& chosen) {
  Program plain = Program::compile(sample.source(), "generated.tdl");
  if (sample.choices == 0 || !device.backend()) return plain;
  const ScratchFolder folder("for a generated program");
  const std::string path = folder / "generated.tdl";
  write_file(path, sample.source());
  const driver::Home home = driver::Home::of_file(path);
  const Choices choices = random_choices(home, device.backend()->target, sample.choices);
  for (const auto& [name, value] : choices)
    chosen.insert(name.substr(name.rfind(' ')) + "=" + value);
  driver::Tuning::save(home.tuning_path, {"main", device.description(), "", {}, choices});
  return Program::load(path);
}

}  // namespace

bool Outcome::failed_a_check() const {
  const std::string heading = error.substr(0, error.find('\n'));
  const auto says = [&](const char* text) { return heading.find(text) != std::string::npos; };
  return says("generated.tdl:") &&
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
  std::set<std::string> chosen;
  const Program program = program_of(sample, device, chosen);
  const Device reference = Device::open("ref");
  for (std::size_t i = 0; i < sample.inputs.size(); ++i) {
    const Outcome expected = run(program, sample.inputs[i], reference);
    std::string symptom = difference(expected, run(program, sample.inputs[i], device));
    if (symptom.empty()) continue;
    if (!chosen.empty()) symptom += fmt::format("\nwith the choices{}", fmt::join(chosen, ","));
    return Disagreement{i, std::move(symptom)};
  }
  return std::nullopt;
}

}  // namespace treadle::generator
