#include "analysis/races.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/model.hpp"
#include "ir/traverse.hpp"

namespace treadle::analysis {
namespace {

using ir::Id;
using ir::Node;
using ir::Op;

using Conflict = std::pair<const Access*, const Access*>;

/// An accumulation by its places in the source.
using Sharing = std::tuple<const SourceFile*, std::uint32_t, std::string>;

Sharing sharing_of(const ir::Function& function, const Accumulation& accumulation) {
  const Location& loop = function[accumulation.loop].where;
  return {loop.file, loop.begin, function[accumulation.storage].name};
}

/// The common case, which needs no solver: each index of the loop is a subscript of both.
bool share_indices(const Node& loop, const Node& a, const Node& b) {
  return std::all_of(loop.indices().begin(), loop.indices().end(), [&](Id index) {
    for (std::size_t axis = 0; axis < a.subscripts().size(); ++axis) {
      if (a.subscripts()[axis] == index && b.subscripts()[axis] == index) return true;
    }
    return false;
  });
}

/// Whether the two are parts of one accumulation or of one prefix sum.
bool accumulate_alike(const Node& a, const Node& b) {
  return (a.op == Op::update || a.op == Op::prefix) && a.op == b.op && a.combine == b.combine;
}

const char* verb_of(const Node& access) {
  switch (access.op) {
    case Op::load: return "reads";
    case Op::store: return "writes";
    case Op::update: return "accumulates into";
    case Op::prefix: return "takes a prefix sum of";
    default: return "atomically uses";
  }
}

std::string ways_out(const Node& storage, const Node& write, const Node& other) {
  if (write.is_atomic() || other.is_atomic()) {
    return "make every use in the loop atomic (`atomic_load` reads and `atomic_exchange` writes), "
           "move the other use out of the loop, or use `for`";
  }
  if (write.op == Op::prefix || other.op == Op::prefix) {
    return "use only `prefix_add` on it in the loop (adding 0 reads the sum so far), move the "
           "other use out of the loop, or use `for`";
  }
  if (!storage.is_array() && storage.type == Scalar::boolean)
    return "declare it inside the loop, only accumulate into it (as with `found |= c` or `&=`), or "
           "use `for`";
  if (!storage.is_array()) {
    return "declare it inside the loop, only accumulate into it (as with `+=` or "
           "`x = max(x, v)`), take running totals with `prefix_add`, or use `for`";
  }
  return fmt::format(
      "give each iteration its own elements, write into a second array, only accumulate (as with "
      "`+=`), or use `for`; if no two iterations can meet, say so with `@disjoint({})`",
      storage.name);
}

[[noreturn]] void report(const ir::Function& function, Id loop, Id storage, const Node& write,
                         const Node& other) {
  const std::string subject = fmt::format(
      "{}`{}`", function[storage].is_array() ? "an element of " : "", function[storage].name);
  const bool mixes_operators = write.op == Op::update && other.op == Op::update;
  Diagnostic diagnostic(
      "race", write.where,
      &write == &other
          ? fmt::format("two iterations may both write {}", subject)
          : fmt::format("one iteration {} {} while another {} it{}", verb_of(write), subject,
                        verb_of(other), mixes_operators ? " with a different operator" : ""),
      ways_out(function[storage], write, other));
  if (&write != &other) {
    diagnostic.notes.push_back({other.where, fmt::format("the other {} it here", verb_of(other))});
  }
  diagnostic.notes.push_back({function[loop].where, "the iterations of this loop run at once"});
  throw diagnostic;
}

class RaceCheck {
 public:
  /// With `shared`, all other storage is known to be owned.
  RaceCheck(const ir::Function& function, const std::set<Sharing>* shared)
      : function_(function), shared_(shared), ranges_(function) {}

  std::vector<Accumulation> run() {
    Guards none;
    walk_guarded(function_, function_.body, none, [&](Id loop, const Guards& guards) {
      if (function_[loop].op != Op::parallel) return;
      const auto accesses = accesses_of(function_, loop, guards);
      find_counters(loop, accesses);
      for (const auto& [storage, uses] : accesses) check(loop, storage, uses);
    });
    return std::move(accumulations_);
  }

 private:
  /// Whether the access adds a number that is never negative, and gives the old value.
  bool counts_up(const Access& access) {
    const Node& node = function_[access.node];
    if (node.op != Op::prefix && (node.op != Op::atomic || node.combine != Op::add)) return false;
    // A narrow counter wraps, and so does one with a very large step.
    const int width = width_of(node.type);
    if (!is_integer(node.type) || width < 32) return false;
    const Range addend = ranges_[node.operands[1]];
    if (addend.low >= 0) return addend.low < std::int64_t{1} << (width * 3 / 4);
    return Model(function_, ranges_, Model::Wrapping::respected)
        .is_never_negative(access.guards, node.operands[1]);
  }

  void find_counters(Id loop, const std::map<Id, std::vector<Access>>& accesses) {
    counters_.clear();
    for (const auto& [storage, uses] : accesses) {
      if (std::all_of(uses.begin(), uses.end(), [&](const Access& a) { return counts_up(a); })) {
        if (!lowered_elsewhere_[loop].contains(storage)) counters_.insert(storage);
        continue;
      }
      // Another iteration of this loop could wind the counter back under a loop inside it.
      const auto is_atomic = [&](const Access& a) { return function_[a.node].is_atomic(); };
      if (std::none_of(uses.begin(), uses.end(), is_atomic)) continue;
      ir::walk(function_, function_[loop].body, [&, wound = storage](Id id, const Node& node) {
        if (node.op == Op::parallel) lowered_elsewhere_[id].insert(wound);
      });
    }
  }

  std::optional<Conflict> find_conflict(Id loop, const std::vector<Access>& accesses) {
    std::optional<Model> model;
    for (const Access& write : accesses) {
      const Node& first = function_[write.node];
      if (first.op == Op::load) continue;
      for (const Access& other : accesses) {
        const Node& second = function_[other.node];
        const bool is_done = second.op != Op::load && &other < &write;
        if (is_done || (first.is_atomic() && second.is_atomic()) ||
            share_indices(function_[loop], first, second)) {
          continue;
        }
        if (!model) {
          model.emplace(function_, ranges_, Model::Wrapping::ignored);
          model->tell_iterations_apart(loop, counters_);
        }
        if (!model->never_meet(write, other)) return Conflict{&write, &other};
      }
    }
    return std::nullopt;
  }

  void check(Id loop, Id storage, const std::vector<Access>& accesses) {
    const ir::Ids& promised = function_[loop].pins.disjoint;
    if (std::count(promised.begin(), promised.end(), storage) > 0) return;
    const Node& first = function_[accesses[0].node];
    const auto outsider = std::find_if(accesses.begin(), accesses.end(), [&](const Access& access) {
      return !accumulate_alike(first, function_[access.node]);
    });
    const bool only_accumulates = outsider == accesses.end();
    const Accumulation shared{loop, storage, first.op == Op::prefix ? Op::prefix : first.combine};
    if (only_accumulates && !function_[storage].is_array()) return accumulations_.push_back(shared);
    if (function_[loop].is_generated) return;
    if (shared_ != nullptr &&
        !(only_accumulates && shared_->contains(sharing_of(function_, shared))))
      return;
    const auto conflict = find_conflict(loop, accesses);
    if (!conflict) return;
    if (only_accumulates) return accumulations_.push_back(shared);
    const Node& write = function_[conflict->first->node];
    const Node* other = &function_[conflict->second->node];
    // An update does not clash with its own kind: blame the use that is no accumulation.
    if (accumulate_alike(write, *other))
      other = accumulate_alike(write, first) ? &function_[outsider->node] : &first;
    report(function_, loop, storage, write, *other);
  }

  const ir::Function& function_;
  const std::set<Sharing>* shared_;
  Ranges ranges_;
  std::vector<Accumulation> accumulations_;
  std::set<Id> counters_;  ///< of the loop being checked
  std::map<Id, std::set<Id>> lowered_elsewhere_;
};

}  // namespace

std::vector<Accumulation> check_races(const ir::Function& function) {
  return RaceCheck(function, nullptr).run();
}

std::vector<Accumulation> same_accumulations(const ir::Function& function,
                                             const ir::Function& proved,
                                             const std::vector<Accumulation>& known) {
  std::set<Sharing> shared;
  for (const Accumulation& accumulation : known) shared.insert(sharing_of(proved, accumulation));
  return RaceCheck(function, &shared).run();
}

}  // namespace treadle::analysis
