#include "passes/sides.hpp"

#include <algorithm>

#include "passes/levels.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

/// A statement of a host region in which kernels start. What it holds moves or stays with it.
struct Statement {
  enum class Side { undecided, host, device, kernel };

  Side side = Side::undecided;
  bool repeats = false;
  std::set<Id> values;  ///< from other statements
  std::set<Id> read;
  std::set<Id> written;
};
using Side = Statement::Side;

/// Decides the side of each statement.
class Sides {
 public:
  explicit Sides(const Function& function) : function_(function) {
    survey(function.body, false);
    while (spread_needs()) {
    }
    while (spread_residence()) {
    }
  }

  std::set<Id> on_device() const {
    std::set<Id> chosen;
    for (const auto& [id, statement] : statements_) {
      if (statement.side == Side::device) chosen.insert(id);
    }
    return chosen;
  }

 private:
  bool can_move(Id id, const std::set<Id>& inside) const {
    return !contains(function_, {id}, [&](const Node& node) {
      if (node.op == Op::exit) return !inside.contains(node.target());
      return node.effect() != Effect::pure && node.op != Op::load && node.op != Op::store &&
             node.op != Op::variable && node.op != Op::check && node.op != Op::branch &&
             node.op != Op::block;
    });
  }

  void survey(const Region& region, bool repeats) {
    for (const Id id : region) {
      const Node& node = function_[id];
      Statement& statement = statements_[id];
      statement.repeats = repeats;
      if (node.op != Op::parallel && has_parallel(function_, {id})) {
        statement = {.side = Side::host, .values = {node.operands.begin(), node.operands.end()}};
        survey(node.body, repeats || node.is_loop());
        survey(node.otherwise, repeats);
        continue;
      }
      const std::set<Id> inside = nodes_in(function_, {id});
      for (const Id inner : inside) note_uses(function_[inner], inside, statement);
      if (node.op == Op::variable) statement.written.insert(id);
      if (node.op == Op::parallel) {
        survey_kernel(statement, inside);
      } else if (node.op == Op::swap || node.op == Op::copy) {
        statement.side = Side::host;
        transfers_.push_back(id);
      } else if (!can_move(id, inside)) {
        statement.side = Side::host;
        if (repeats) note_host_arrays(statement);
      }
    }
  }

  void note_uses(const Node& node, const std::set<Id>& inside, Statement& statement) const {
    for (const Id operand : node.operands) {
      if (inside.contains(operand)) continue;
      const bool is_stored = node.op == Op::store;
      if (!is_storage(function_[operand])) {
        statement.values.insert(operand);
      } else if (node.is_access() && node.op != Op::load) {
        statement.written.insert(operand);
        if (!is_stored) statement.read.insert(operand);
      } else {
        statement.read.insert(operand);
      }
    }
  }

  /// These would cross in each round if the device had a part of their work.
  void note_host_arrays(const Statement& statement) {
    for (const auto* storage : {&statement.read, &statement.written}) {
      for (const Id id : *storage) {
        if (function_[id].is_array()) on_host_.insert(id);
      }
    }
  }

  /// The host sizes a kernel's launch and its arrays.
  void survey_kernel(Statement& kernel, const std::set<Id>& inside) {
    kernel.side = Side::kernel;
    from_device_.insert(kernel.written.begin(), kernel.written.end());
    Ids pending;
    for (const Id id : inside) {
      const Node& node = function_[id];
      if (node.op == Op::array) pending.push_back(id);
      if (node.op == Op::parallel)
        pending.insert(pending.end(), node.indices().begin(), node.indices().end());
    }
    for (std::set<Id> seen; !pending.empty();) {
      const Id id = pending.back();
      pending.pop_back();
      if (!seen.insert(id).second || function_[id].op == Op::variable) continue;
      if (!inside.contains(id)) {
        need(id);
      } else if (function_[id].op != Op::load) {
        pending.insert(pending.end(), function_[id].operands.begin(), function_[id].operands.end());
      }
    }
  }

  bool need(Id id) {
    const auto found = statements_.find(id);
    if (found == statements_.end() || found->second.side != Side::undecided) return false;
    found->second.side = Side::host;
    return true;
  }

  bool spread_needs() {
    bool has_grown = false;
    std::set<Id> read_elsewhere;
    for (auto entry = statements_.rbegin(); entry != statements_.rend(); ++entry) {
      const Statement& statement = entry->second;
      if (statement.side == Side::host) {
        for (const Id value : statement.values) has_grown |= need(value);
      } else if (statement.side == Side::undecided) {
        read_elsewhere.insert(statement.read.begin(), statement.read.end());
      }
    }
    const auto is_for_host = [&](Id storage) {
      return function_[storage].is_array() ? on_host_.contains(storage)
                                           : !read_elsewhere.contains(storage);
    };
    for (const auto& [id, statement] : statements_) {
      const bool reads_host_array = std::ranges::any_of(
          statement.read, [&](Id storage) { return on_host_.contains(storage); });
      if (reads_host_array || std::ranges::any_of(statement.written, is_for_host))
        has_grown |= need(id);
    }
    return has_grown;
  }

  bool spread_residence() {
    const std::size_t known = from_device_.size();
    const auto is_from_device = [&](Id id) { return from_device_.contains(id); };
    for (const Id id : transfers_) {
      const Ids& arrays = function_[id].operands;
      if (std::ranges::any_of(arrays, is_from_device))
        from_device_.insert(arrays.begin(), arrays.end());
    }
    for (auto& [id, statement] : statements_) {
      // Outside loops, the host's own values are as likely to go into an array that it holds.
      const auto draws_it = [&, repeats = statement.repeats](Id storage) {
        return is_from_device(storage) && (repeats || !function_[storage].is_array());
      };
      if (statement.side != Side::undecided ||
          !(std::ranges::any_of(statement.values, is_from_device) ||
            std::ranges::any_of(statement.read, is_from_device) ||
            std::ranges::any_of(statement.written, draws_it))) {
        continue;
      }
      statement.side = Side::device;
      from_device_.insert(id);
      from_device_.insert(statement.written.begin(), statement.written.end());
    }
    return from_device_.size() > known;
  }

  const Function& function_;
  std::map<Id, Statement> statements_;
  Ids transfers_;
  std::set<Id> on_host_;
  std::set<Id> from_device_;  ///< values and storage
};

}  // namespace

std::set<Id> statements_for_device(const Function& function) { return Sides(function).on_device(); }

}  // namespace treadle::passes
