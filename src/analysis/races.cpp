#include "analysis/races.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/model.hpp"

namespace treadle::analysis {
namespace {

using ir::Id;
using ir::Node;
using ir::Op;

using Conflict = std::pair<const Access*, const Access*>;

/// The common case, which needs no solver: each index of the loop is a subscript of both.
bool share_indices(const Node& loop, const Node& a, const Node& b) {
  return std::all_of(loop.indices().begin(), loop.indices().end(), [&](Id index) {
    for (std::size_t axis = 0; axis < a.subscripts().size(); ++axis) {
      if (a.subscripts()[axis] == index && b.subscripts()[axis] == index) return true;
    }
    return false;
  });
}

std::optional<Conflict> find_conflict(const ir::Function& function, Ranges& ranges, Id loop,
                                      const std::vector<Access>& accesses) {
  std::optional<Model> model;
  for (const Access& write : accesses) {
    if (function[write.node].op == Op::load) continue;
    for (const Access& other : accesses) {
      const bool is_done = function[other.node].op != Op::load && &other < &write;
      if (is_done || share_indices(function[loop], function[write.node], function[other.node]))
        continue;
      if (!model)
        model.emplace(function, ranges, Model::Wrapping::ignored).tell_iterations_apart(loop);
      if (!model->never_meet(write, other)) return Conflict{&write, &other};
    }
  }
  return std::nullopt;
}

[[noreturn]] void report(const ir::Function& function, Id loop, Id storage, const Node& write,
                         const Node& other) {
  const bool is_array = function[storage].is_array();
  const std::string subject =
      fmt::format("{}`{}`", is_array ? "an element of " : "", function[storage].name);
  const char* first_verb = write.op == Op::update ? "accumulates into" : "writes";
  const char* second_verb = other.op == Op::load    ? "reads"
                            : other.op == Op::store ? "writes"
                                                    : "accumulates into";
  const bool mixes_operators = write.op == Op::update && other.op == Op::update;
  Diagnostic diagnostic(
      "race", write.where,
      &write == &other
          ? fmt::format("two iterations may both write {}", subject)
          : fmt::format("one iteration {} {} while another {} it{}", first_verb, subject,
                        second_verb, mixes_operators ? " with a different operator" : ""),
      is_array ? "give each iteration its own elements, write into a second array, only accumulate "
                 "(as with `+=`), or use `for`"
               : "declare it inside the loop, only accumulate into it (as with `+=` or "
                 "`x = max(x, v)`), or use `for`");
  if (&write != &other) {
    diagnostic.notes.push_back({other.where, fmt::format("the other {} it here", second_verb)});
  }
  diagnostic.notes.push_back({function[loop].where, "the iterations of this loop run at once"});
  throw diagnostic;
}

}  // namespace

std::vector<Accumulation> check_races(const ir::Function& function) {
  std::vector<Accumulation> accumulations;
  Ranges ranges(function);
  Guards none;
  walk_guarded(function, function.body, none, [&](Id loop, const Guards& guards) {
    if (function[loop].op != Op::parallel) return;
    for (const auto& [storage, accesses] : accesses_of(function, loop, guards)) {
      const Node& first = function[accesses[0].node];
      const auto outsider =
          std::find_if(accesses.begin(), accesses.end(), [&](const Access& access) {
            return function[access.node].op != Op::update ||
                   function[access.node].combine != first.combine;
          });
      const bool only_accumulates = outsider == accesses.end();
      if (only_accumulates && !function[storage].is_array()) {
        accumulations.push_back({loop, storage, first.combine});
        continue;
      }
      if (function[loop].is_generated) continue;
      const auto conflict = find_conflict(function, ranges, loop, accesses);
      if (!conflict) continue;
      if (only_accumulates) {
        accumulations.push_back({loop, storage, first.combine});
        continue;
      }
      const Node& write = function[conflict->first->node];
      const Node* other = &function[conflict->second->node];
      // An update does not clash with its own kind: blame the use that is no accumulation.
      if (write.op == Op::update && other->op == Op::update && write.combine == other->combine) {
        other = first.op == Op::update && first.combine == write.combine ? &function[outsider->node]
                                                                         : &first;
      }
      report(function, loop, storage, write, *other);
    }
  });
  return accumulations;
}

}  // namespace treadle::analysis
