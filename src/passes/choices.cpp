#include "passes/choices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "ir/traverse.hpp"
#include "passes/levels.hpp"
#include "passes/schedule.hpp"

namespace treadle::passes {
namespace {

using namespace ir;
using Words = std::vector<std::string>;

constexpr int threads_at_full_occupancy = 2048;

/// As against a `fn` in a comment or a message.
bool starts_function(std::string_view text, std::size_t keyword) {
  const std::string_view line = text.substr(0, keyword).substr(text.rfind('\n', keyword) + 1);
  return (line.empty() || line.ends_with(' ')) && line.find("//") == std::string_view::npos &&
         line.find("/*") == std::string_view::npos && std::ranges::count(line, '"') % 2 == 0;
}

/// `module.function+lines`, which edits outside that function leave as it is.
std::string lasting_name(const Location& loop) {
  const std::string_view before = std::string_view(loop.file->text).substr(0, loop.begin);
  const auto is_in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::size_t keyword = before.rfind("fn ");
  while (keyword != std::string_view::npos && !starts_function(before, keyword))
    keyword = before.rfind("fn ", keyword - 1);
  const std::string_view rest =
      keyword == std::string_view::npos ? before : before.substr(keyword + 3);
  const std::string_view function(rest.begin(), std::ranges::find_if_not(rest, is_in_name));
  return fmt::format("{}.{}+{}", std::filesystem::path(loop.file->name).stem().string(), function,
                     std::ranges::count(rest, '\n'));
}

Words powers_of_two(int first, int last) {
  Words values;
  for (int value = first; value <= last; value *= 2) values.push_back(std::to_string(value));
  return values;
}

Words with_no(Words values) {
  values.insert(values.begin(), "no");
  return values;
}

Ids outermost_parallel_loops(const Function& function) {
  SideTable<Levels> levels = levels_of(function);
  Ids loops;
  walk(function, function.body, [&](Id id, const Node& node) {
    if (node.op == Op::parallel && levels[id].kernel == Id::none) loops.push_back(id);
  });
  return loops;
}

}  // namespace

std::optional<std::string> Chooser::choose(const Location& loop, std::string_view word,
                                           Words values) {
  if (loop.file == nullptr || values.empty()) return std::nullopt;
  const std::string name = fmt::format("{} {}", lasting_name(loop), word);
  const auto given = choices_.find(name);
  const bool is_chosen = given != choices_.end() && std::ranges::count(values, given->second) > 0;
  // One loop can become several kernels, which then share their knobs.
  auto knob = std::ranges::find(knobs, name, &Knob::name);
  if (knob == knobs.end()) knob = knobs.insert(knob, {name, {"auto"}, "auto", loop.place()});
  for (std::string& value : values) {
    if (std::ranges::count(knob->values, value) == 0) knob->values.push_back(std::move(value));
  }
  if (!is_chosen) return std::nullopt;
  return knob->chosen = given->second;
}

void Chooser::levels(Function& function, const Target& target) {
  if (!is_active_) return;
  for (const Id id : outermost_parallel_loops(function)) {
    Node& loop = function[id];
    const auto is_pinned = [](const Node& node) { return node.pins.lanes; };
    if (!has_parallel(function, loop.body) || loop.pins.team > 0 ||
        contains(function, {id}, is_pinned)) {
      continue;
    }
    const bool has_sizes = target.has_groups() && target.max_team_size >= 32;
    const auto team =
        choose(loop.where, "team",
               with_no(has_sizes ? powers_of_two(32, target.max_team_size) : Words{"yes"}));
    if (!team) continue;
    loop.pins.lanes = *team == "no";
    if (!loop.pins.lanes) loop.pins.team = has_sizes ? std::stoi(*team) : 256;
  }
}

void Chooser::ranges(Function& function) {
  if (!is_active_) return;
  for (const Id id : outermost_parallel_loops(function)) {
    Node& loop = function[id];
    loop.pins.unstaged = choose(loop.where, "staging", {"no"}).has_value();
    const auto needs_order = [](const Node& node) {
      return node.op == Op::parallel || node.op == Op::prefix;
    };
    if (loop.number < 2 || contains(function, loop.body, needs_order)) continue;
    Words names;
    for (const Id index : loop.indices()) {
      const std::string& name = function[index].name;
      const bool is_clear = !name.empty() && name != "auto" && std::ranges::count(names, name) == 0;
      names.push_back(is_clear ? name : std::to_string(names.size()));
    }
    const auto last = choose(loop.where, "lanes", names);
    if (!last) continue;
    const auto index = loop.body.begin() + (std::ranges::find(names, *last) - names.begin());
    std::rotate(index, index + 1, loop.body.begin() + std::ssize(names));
    loop.pins.keeps_order = true;
  }
}

void Chooser::schedule(Kernel& kernel, const Target& target) {
  if (!is_active_) return;
  const Node& loop = kernel.function[kernel.loop];
  const auto offer = [&](const char* word, Words values) {
    if (const auto value = choose(loop.where, word, std::move(values)))
      kernel.overrides[word] = *value;
  };
  const bool is_flat = !kernel.descriptor.has_teams;
  const bool refills = choose_schedule(kernel, target).refilled_loop != Id::none;
  if (refills) offer("refill", with_no(powers_of_two(1, target.has_groups() ? 16 : target.lanes)));
  if (target.has_groups()) {
    if (is_flat && loop.pins.team == 0) offer("group", powers_of_two(64, target.max_group_size));
    if (is_flat && !refills) offer("work", powers_of_two(1, 16));
    if (target.dialect == Target::Dialect::cuda) offer("occupancy", {"25", "50", "75", "100"});
  } else {
    if (is_flat && !loop.pins.lanes) offer("simd", {"no", "yes"});
    offer("jam", powers_of_two(1, 8));
  }
  offer("unroll", powers_of_two(1, 8));
}

Schedule overridden(Schedule schedule, const Choices& overrides) {
  const auto take = [&](const char* word, int& number) {
    const auto found = overrides.find(word);
    if (found != overrides.end()) number = found->second == "no" ? 0 : std::stoi(found->second);
  };
  if (overrides.contains("simd")) schedule.is_scalar = overrides.at("simd") == "no";
  take("refill", schedule.refill_batch);
  if (schedule.refill_batch == 0 || schedule.is_scalar) schedule.refilled_loop = Id::none;
  take("group", schedule.group_size);
  if (schedule.refilled_loop == Id::none) take("work", schedule.work_per_thread);
  take("jam", schedule.jammed_packets);
  take("unroll", schedule.unrolled_rounds);
  int percent = 0;
  take("occupancy", percent);
  if (percent > 0) {
    schedule.resident_groups =
        std::clamp(threads_at_full_occupancy * percent / 100 / schedule.group_size, 1, 16);
  }
  return schedule;
}

void ask_for_unrolling(Function& function, int rounds) {
  for (const Id id : nodes_in(function, function.body)) {
    Node& node = function[id];
    if (node.op == Op::counted && !node.pins.unroll &&
        !contains(function, node.body, [](const Node& inner) { return inner.is_loop(); })) {
      node.pins.rounds_at_once = rounds;
    }
  }
}

}  // namespace treadle::passes
