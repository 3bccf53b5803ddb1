// Choosing the value of each `tune`: the first combination that every `where` allows, among those
// with the values of a tuning.
#include <fmt/core.h>

#include <algorithm>

#include "check/scope.hpp"

namespace treadle::check {
namespace {

using syntax::Declaration;

constexpr int max_trials = 10000;

Knob knob_of(const Module& module, const Declaration& tune) {
  Knob knob{module.name + "." + tune.name};
  for (const syntax::Node& choice : tune.body.children)
    knob.values.emplace_back(choice.where.text());
  return knob;
}

}  // namespace

Constant Checker::tune(Definition definition) {
  if (!choices_.contains(definition.declaration)) choose_tunes(*definition.module);
  Instance context{definition->name, definition->where};
  Scope scope(*this, *definition.module, context, {});
  scope.let_device_be_known();
  const Type all = scope.constant({}, definition->body).type;
  const syntax::Node& chosen = definition->body[choices_.at(definition.declaration)];
  knobs.push_back(knob_of(*definition.module, *definition.declaration));
  knobs.back().chosen = chosen.where.text();
  Constant value = scope.constant({}, chosen);
  // Every choice has the same type, so that none changes what the program means.
  if (value.literal == Literal::no || is_float(all.scalar) != is_float(value.type.scalar)) {
    const bool is_literal = value.literal != Literal::no;
    value = scope.constant_as(all.with_shape({all.shape.begin() + 1, all.shape.end()}), chosen);
    if (is_literal) value.literal = Literal::real;
  }
  return value;
}

void Checker::choose_tunes(const Module& module) {
  if (device.tuned.empty()) return choose_tunes(module, {});
  try {
    choose_tunes(module, device.tuned);
  } catch (const Diagnostic& diagnostic) {
    // The values were found for another version of the source, or are the tuner's guess.
    if (diagnostic.name != "no-choice") throw;
    choose_tunes(module, {});
  }
}

void Checker::choose_tunes(const Module& module, const Choices& pinned) {
  std::vector<const Declaration*> tunes;
  std::map<const Declaration*, std::size_t> choices = choices_;
  // The first and the last choice that each may have.
  std::map<const Declaration*, std::pair<std::size_t, std::size_t>> ranges;
  for (const Declaration& declaration : module.declarations) {
    if (declaration.kind != Declaration::Kind::tune) continue;
    const Knob knob = knob_of(module, declaration);
    const auto pin = pinned.find(knob.name);
    const auto found =
        pin == pinned.end() ? knob.values.end() : std::ranges::find(knob.values, pin->second);
    const std::size_t place = found - knob.values.begin();
    ranges[&declaration] =
        found == knob.values.end() ? std::pair(std::size_t{0}, place - 1) : std::pair(place, place);
    choices[tunes.emplace_back(&declaration)] = ranges[&declaration].first;
  }
  const auto restart = [&](const Declaration* tune) { choices[tune] = ranges[tune].first; };
  // How many tunes there are up to the last one that a failed `where` depends on; 0 if it holds.
  const auto blame = [&](const Declaration& tune) -> std::size_t {
    Checker trial(modules, evaluate, device);
    trial.choices_ = choices;
    trial.depth = depth;
    trial.constant({&module, &tune});
    Instance context{tune.name, tune.where};
    Scope scope(trial, module, context, {});
    scope.let_device_be_known();
    const bool holds =
        scope.constant_as(Type::of(Scalar::boolean), tune.condition).value.as<bool>();
    has_asked_device = has_asked_device || trial.has_asked_device;
    std::size_t count = holds ? 0 : tunes.size();
    while (count > 0 && !trial.constants_.contains(tunes[count - 1])) --count;
    return count;
  };
  int trials = 0;
  for (std::size_t next = 0; next < tunes.size();) {
    const Declaration& tune = *tunes[next++];
    std::size_t count = tune.condition ? blame(tune) : 0;
    if (count == 0) continue;
    for (std::size_t later = count; later < tunes.size(); ++later) restart(tunes[later]);
    for (; count > 0 && ++choices[tunes[count - 1]] > ranges[tunes[count - 1]].second; --count)
      restart(tunes[count - 1]);
    if (count == 0 || ++trials == max_trials) {
      throw Diagnostic("no-choice", tune.condition.where,
                       count == 0
                           ? "no combination of choices meets this condition and the others"
                           : fmt::format("none of the first {} combinations of choices meets this "
                                         "condition and the others",
                                         max_trials),
                       "each device needs one, the interpreter too: it is no GPU and has 1 lane");
    }
    next = 0;
  }
  choices_ = std::move(choices);
}

}  // namespace treadle::check
