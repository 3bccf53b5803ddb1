#include "passes/simplify.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "ir/traverse.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

/// Removes the exits to `target` after which control would get there anyway. A branch that ends in
/// one takes the rest of its region as its other arm.
void drop_final_exits(Function& function, Region& region, Id target, int budget) {
  for (std::size_t i = 0; budget > 0 && i + 1 < region.size(); ++i) {
    Node& node = function[region[i]];
    const auto leaves = [&](const Region& arm) {
      return !arm.empty() && function[arm.back()].op == Op::exit &&
             function[arm.back()].target() == target;
    };
    if (node.op != Op::branch || leaves(node.body) == leaves(node.otherwise)) continue;
    Region& other = leaves(node.body) ? node.otherwise : node.body;
    other.insert(other.end(), region.begin() + static_cast<std::ptrdiff_t>(i) + 1, region.end());
    region.resize(i + 1);
  }
  if (region.empty()) return;
  Node& last = function[region.back()];
  if (last.op == Op::exit && last.target() == target) {
    region.pop_back();
  } else if (last.op == Op::branch || last.op == Op::block) {
    drop_final_exits(function, last.body, target, budget - 1);
    drop_final_exits(function, last.otherwise, target, budget - 1);
  }
}

class Simplifier {
 public:
  Simplifier(Function& function, const Region& whole)
      : function_(function), written_(written_in(function, whole)) {}

  /// What is learnt inside a region is forgotten at its end.
  void region(Region& nodes) {
    const std::size_t shared = shared_log_.size();
    const std::size_t known = known_log_.size();
    const Region old = std::exchange(nodes, {});
    Builder builder(function_, nodes);
    statements(builder, old);
    for (; shared_log_.size() > shared; shared_log_.pop_back()) shared_.erase(shared_log_.back());
    for (; known_log_.size() > known; known_log_.pop_back())
      known_[known_log_.back().first] = known_log_.back().second;
  }

 private:
  using Key = std::tuple<Op, Scalar, bool, bool, bool, Ids>;
  static constexpr int max_speculated = 10;

  /// False when control cannot get past them.
  bool statements(Builder& builder, const Region& nodes) {
    return std::all_of(nodes.begin(), nodes.end(), [&](Id id) { return statement(builder, id); });
  }

  bool statement(Builder& builder, Id id) {
    Node& node = function_[id];
    for (Id& operand : node.operands) {
      while (replaced_[operand] != Id::none) operand = replaced_[operand];
    }
    if (is_arithmetic(node.op)) node.is_vector = function_.has_vector_operand(node);
    if (node.op == Op::branch) return branch(builder, id);
    if (node.op == Op::block) return block(builder, id);
    if (node.is_loop()) {
      loop(builder, id);
    } else if (const Id same = earlier_equal(id); same != Id::none) {
      replaced_[id] = same;
      if (function_[same].name.empty() && function_[same].op != Op::constant)
        function_[same].name = node.name;
    } else {
      builder.place(id);
      note_storage(id);
    }
    return node.op != Op::exit;
  }

  Id earlier_equal(Id id) {
    Node& node = function_[id];
    const Id first = node.operands.empty() ? Id::none : node.operands[0];
    if (node.op == Op::load && function_[first].op == Op::variable) return known_[first];
    if (node.op == Op::load && function_[first].op == Op::table) {
      if (const Id element = table_element(node); element != Id::none) return element;
    }
    if (node.op == Op::store && known_[first] == node.operands[1]) return first;
    if (node.op == Op::check && function_.constant_bits(first) == 1) return first;
    if (node.effect() == Effect::pure) {
      if (const Id folded = fold(function_, node); folded != Id::none) return folded;
      if (const Id folded = refold(node); folded != Id::none) return folded;
    } else if (node.op != Op::check && (node.op != Op::load || written_.contains(first))) {
      return Id::none;
    }
    const bool is_loose =
        node.op == Op::check ? node.is_unchecked : node.is_fast && is_float(node.type);
    const auto [entry, is_new] =
        shared_.emplace(Key{node.op, node.type, is_loose, node.is_vector, node.is_lossless,
                            node.op == Op::check ? Ids{first} : node.operands},
                        id);
    if (!is_new) return entry->second;
    shared_log_.push_back(entry);
    return Id::none;
  }

  /// Unrolling makes subscripts constant. They may be out of bounds in code that never runs.
  Id table_element(const Node& load) {
    const Node& table = function_[load.operands[0]];
    const std::vector<Bits>& elements = function_.tables[table.number];
    Bits position = 0;
    for (std::size_t axis = 0; axis < load.subscripts().size(); ++axis) {
      const auto subscript = function_.constant_bits(load.subscripts()[axis]);
      if (!subscript) return Id::none;
      position = position * function_[table.operands[axis]].number + *subscript;
    }
    if (position >= elements.size() || load.type != table.type) return Id::none;
    return function_.constant(load.type, elements[position]);
  }

  /// The identities that change `node` in place, or that look through several others.
  Id refold(Node& node) {
    if (node.operands.size() < 2) return Id::none;
    const Ids operands = node.operands;
    if (node.op == Op::select && node.type == Scalar::boolean) {
      const bool is_and = function_.constant_bits(operands[2]) == 0;
      if (!is_and && function_.constant_bits(operands[1]) != 1) return Id::none;
      node.op = is_and ? Op::bit_and : Op::bit_or;
      node.operands = {operands[0], operands[is_and ? 1 : 2]};
    }
    // x / d * d + x % d, which is how a reshaped array finds its elements.
    const Node& product = function_[operands[0]];
    const Node& rest = function_[operands[1]];
    if (node.op == Op::add && is_integer(node.type) && product.op == Op::multiply &&
        rest.op == Op::remainder && product.is_generated &&
        function_[product.operands[0]].op == Op::divide &&
        function_[product.operands[0]].operands == rest.operands &&
        product.operands[1] == rest.operands[1]) {
      return rest.operands[0];
    }
    return Id::none;
  }

  void know(Id variable, Id value) {
    known_log_.emplace_back(variable, known_[variable]);
    known_[variable] = value;
  }

  void note_storage(Id id) {
    const Node& node = function_[id];
    if (node.op == Op::variable) {
      owner_[id] = parallel_;
      know(id, node.operands[0]);
    } else if (node.is_access() && function_[node.operands[0]].op == Op::variable) {
      know(node.operands[0], node.op == Op::load    ? id
                             : node.op == Op::store ? node.operands[1]
                                                    : Id::none);
    }
  }

  std::set<Id> forget_written(const Region& nodes) {
    std::set<Id> written = written_in(function_, nodes);
    for (const Id storage : written) know(storage, Id::none);
    return written;
  }

  bool block(Builder& builder, Id id) {
    Node& node = function_[id];
    drop_final_exits(function_, node.body, id, 16);
    const auto leaves = [&](const Node& inner) {
      return inner.op == Op::exit && inner.target() == id;
    };
    if (!contains(function_, node.body, leaves)) return statements(builder, node.body);
    region(node.body);
    forget_written(node.body);
    builder.place(id);
    return true;
  }

  void loop(Builder& builder, Id id) {
    Node& node = function_[id];
    const std::set<Id> written = forget_written(node.body);
    // A variable that the loop only reads is loaded once, before it.
    std::set<Id> declared;
    walk(function_, node.body, [&](Id inner, const Node& use) {
      if (use.op == Op::variable) declared.insert(inner);
      if (use.op != Op::load || function_[use.operands[0]].op != Op::variable) return;
      const Id variable = use.operands[0];
      if (declared.contains(variable) || written.contains(variable) || known_[variable] != Id::none)
        return;
      const Id value = builder.load(variable);
      function_[value].name = function_[variable].name;
      know(variable, value);
    });
    const Id outer = std::exchange(parallel_, node.op == Op::parallel ? id : parallel_);
    region(node.body);
    parallel_ = outer;
    builder.place(id);
  }

  bool branch(Builder& builder, Id id) {
    Node& node = function_[id];
    const Node& condition = function_[node.operands[0]];
    if (condition.op == Op::constant)
      return statements(builder, condition.number != 0 ? node.body : node.otherwise);
    region(node.body);
    region(node.otherwise);
    if (node.body.empty() && condition.op == Op::bit_not) {
      node.operands = condition.operands;
      std::swap(node.body, node.otherwise);
    }
    if (is_cheap(node.body) && is_cheap(node.otherwise))
      return statements(builder, flattened(node));
    for (const Region* arm : {&node.body, &node.otherwise}) {
      if (!always_exits(function_, *arm)) forget_written(*arm);
    }
    builder.place(id);
    return !always_exits(function_, node.body) || !always_exits(function_, node.otherwise);
  }

  /// Whether an arm is a few quick operations on variables that no other iteration sees.
  bool is_cheap(const Region& arm) {
    int cost = 0;
    for (const Id id : arm) {
      const Node& node = function_[id];
      if (node.op == Op::load || node.op == Op::store) {
        const Node& storage = function_[node.operands[0]];
        if (storage.op != Op::variable || storage.is_vector ||
            owner_[node.operands[0]] != parallel_)
          return false;
      } else if (!is_arithmetic(node.op) || node.op == Op::divide || node.op == Op::remainder ||
                 node.op == Op::sqrt) {
        return false;
      }
      cost += node.op == Op::load ? 0 : 1;
    }
    return cost <= max_speculated;
  }

  Region flattened(const Node& branch) {
    Region nodes;
    Builder builder(function_, nodes);
    builder.where = branch.where;
    std::map<Id, std::array<Id, 2>> stored;
    for (const std::size_t arm : {0, 1}) {
      for (const Id id : arm == 0 ? branch.body : branch.otherwise) {
        const Node& node = function_[id];
        if (node.op == Op::store) {
          stored[node.operands[0]][arm] = node.operands[1];
        } else {
          builder.place(id);
        }
      }
    }
    for (auto& [variable, values] : stored) {
      for (Id& value : values) {
        if (value == Id::none) value = builder.load(variable);
      }
      builder.store(variable, builder.select(branch.operands[0], values[0], values[1]));
    }
    return nodes;
  }

  Function& function_;
  std::set<Id> written_;
  SideTable<Id> replaced_;
  SideTable<Id> known_;  ///< the value of each variable
  SideTable<Id> owner_;  ///< the parallel loop that each variable is declared in
  Id parallel_ = Id::none;
  std::map<Key, Id> shared_;
  std::vector<std::map<Key, Id>::iterator> shared_log_;
  std::vector<std::pair<Id, Id>> known_log_;
};

}  // namespace

void simplify(Function& function) { Simplifier(function, function.body).region(function.body); }

void simplify_loop(Function& function, Id loop) {
  Simplifier(function, {loop}).region(function[loop].body);
}

void tidy(Function& function) {
  for (int round = 0; round < 2; ++round) {
    simplify(function);
    remove_dead_code(function);
  }
}

void normalise(Function& function) {
  for (int round = 0; round < 2; ++round) {
    simplify(function);
    remove_dead_code(function, true);
  }
}

}  // namespace treadle::passes
