// Choosing the value of each `tune`: the first combination that every `where` allows.
#include <fmt/core.h>

#include "check/scope.hpp"

namespace treadle::check {
namespace {

using syntax::Declaration;

constexpr int max_trials = 10000;

}  // namespace

Constant Checker::tune(Definition definition) {
  if (!choices_.contains(definition.declaration)) choose_tunes(*definition.module);
  Instance context{definition->name, definition->where};
  Scope scope(*this, *definition.module, context, {});
  scope.let_device_be_known();
  const Type all = scope.constant({}, definition->body).type;
  const syntax::Node& chosen = definition->body[choices_.at(definition.declaration)];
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
  std::vector<const Declaration*> tunes;
  std::map<const Declaration*, std::size_t> choices = choices_;
  for (const Declaration& declaration : module.declarations) {
    if (declaration.kind == Declaration::Kind::tune) choices[tunes.emplace_back(&declaration)] = 0;
  }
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
    for (std::size_t later = count; later < tunes.size(); ++later) choices[tunes[later]] = 0;
    for (; count > 0 && ++choices[tunes[count - 1]] == tunes[count - 1]->body.children.size();
         --count)
      choices[tunes[count - 1]] = 0;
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
