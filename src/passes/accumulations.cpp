#include "passes/accumulations.hpp"

#include <algorithm>
#include <utility>

#include "ir/traverse.hpp"
#include "passes/levels.hpp"

namespace treadle::passes {
namespace {

using namespace ir;
using analysis::Accumulation;

constexpr std::int64_t max_unrolled_elements = 16;

bool is_extreme(Op combine) { return combine == Op::min || combine == Op::max; }

Scalar shadow_type(Scalar type, Op combine) {
  if (is_float(type)) return is_extreme(combine) ? integer_type(width_of(type), true) : Scalar::f64;
  return size_of(type) >= 4 ? type : is_signed(type) ? Scalar::i32 : Scalar::u32;
}

/// Maps the bits of a float to an integer in the same order, and back.
Id flip_negative(Builder& b, Id bits) {
  const Scalar type = b.type_of(bits);
  const Id sign = b.apply(Op::shift_right, {bits, b.number(type, width_of(type) - 1)});
  return b.apply(Op::bit_xor, {bits, b.both(sign, b.constant(type, highest(type)))});
}

class Shadow {
 public:
  Shadow(Function& function, const Accumulation& accumulation)
      : function_(function),
        accumulation_(accumulation),
        target_(function[accumulation.storage]),
        type_(shadow_type(target_.type, accumulation.combine)),
        neutral_(function.constant(type_, identity(accumulation.combine, type_))) {
    const Region& body = function[accumulation.loop].body;
    const std::set<Id> inside = nodes_in(function, body);
    walk(function, body, [&](Id id, const Node& node) {
      if (!is_mine(node)) return;
      if (!has_updates()) fixed_.assign(node.subscripts().begin(), node.subscripts().end());
      first_update_ = has_updates() ? first_update_ : id;
      for (std::size_t axis = 0; axis < fixed_.size(); ++axis) {
        if (fixed_[axis] != node.subscripts()[axis] || inside.contains(fixed_[axis]))
          fixed_[axis] = Id::none;
      }
    });
    for (std::size_t axis = 0; axis < fixed_.size(); ++axis) {
      if (fixed_[axis] == Id::none) shape_.push_back(target_.operands[axis]);
    }
  }

  bool has_updates() const { return first_update_ != Id::none; }
  bool is_needed() const {
    if (type_ != target_.type) return true;
    if (is_prefix()) return shape_.empty() || shape_.size() < fixed_.size();
    return target_.is_array() && shape_.empty();
  }

  /// With `b` standing before the loop, declares the shadow and redirects the updates.
  Id open(Builder& b) {
    b.is_fast = false;
    if (shape_.empty()) {
      storage_ = b.variable(neutral_, target_.name);
    } else {
      storage_ =
          b.append({.op = Op::array, .type = type_, .operands = shape_, .name = target_.name});
      if (function_[neutral_].number != 0)
        each_element(b, [&](const Ids& at) { b.store(storage_, neutral_, at); });
    }
    rewrite(function_, function_[accumulation_.loop].body, [&](Builder& inner, Id id, Node& node) {
      if (!is_mine(node)) return id;
      Ids operands{storage_, encoded(inner, node.operands[1])};
      for (std::size_t axis = 0; axis < fixed_.size(); ++axis) {
        if (fixed_[axis] == Id::none) operands.push_back(node.subscripts()[axis]);
      }
      if (is_prefix()) {
        const Id old = inner.load(accumulation_.storage, node.subscripts());
        const Id gain = inner.append({.op = Op::prefix, .type = type_, .operands = operands});
        return joined(inner, old, gain);
      }
      node.operands = std::move(operands);
      node.type = type_;
      return id;
    });
    return storage_;
  }

  /// With `b` standing after the loop, folds it in. An element that the loop left alone is not
  /// touched: it may be out of bounds, or another iteration's.
  void close(Builder& b) {
    each_element(b, [&](const Ids& at) {
      const Id total = b.load(storage_, at);
      b.branch(b.not_equal(total, neutral_), [&] {
        Ids subscripts = fixed_;
        auto next = at.begin();
        for (Id& subscript : subscripts) subscript = subscript == Id::none ? *next++ : subscript;
        const Id old = b.load(accumulation_.storage, subscripts);
        b.store(accumulation_.storage, joined(b, old, total), subscripts);
      });
    });
  }

 private:
  bool is_prefix() const { return accumulation_.combine == Op::prefix; }
  bool is_mine(const Node& node) const {
    const bool is_alike = is_prefix()
                              ? node.op == Op::prefix
                              : node.op == Op::update && node.combine == accumulation_.combine;
    return is_alike && node.operands[0] == accumulation_.storage;
  }
  bool is_ordered() const { return is_float(target_.type) && !is_float(type_); }

  Id encoded(Builder& b, Id value) const {
    if (!is_ordered()) return b.convert(type_, value);
    return b.select(b.equal(value, value), flip_negative(b, b.bitcast(type_, value)), neutral_);
  }

  /// The target's value `old` with a `total` of the shadow folded in.
  Id joined(Builder& b, Id old, Id total) const {
    const Op combine = is_prefix() ? Op::add : accumulation_.combine;
    if (is_ordered())
      return b.apply(combine, {old, b.bitcast(target_.type, flip_negative(b, total))});
    return b.convert(target_.type, b.apply(combine, {b.convert(type_, old), total}));
  }

  void each_element(Builder& b, const std::function<void(const Ids&)>& visit) const {
    if (shape_.empty()) return visit({});
    const std::int64_t count = function_.constant_count(storage_).value_or(INT64_MAX);
    if (count > max_unrolled_elements) {
      b.over(shape_, visit);
      return;
    }
    for (std::int64_t i = 0; i < count; ++i) visit(b.delinearise(b.i64(i), shape_));
  }

  Function& function_;
  Accumulation accumulation_;
  const Node& target_;
  Scalar type_;
  Id neutral_;
  Id first_update_ = Id::none;
  Ids fixed_;  ///< by axis, the subscript that every update has, or none
  Ids shape_;  ///< of the other axes
  Id storage_ = Id::none;
};

/// Offers each parallel loop, outer ones first, the chance to wrap itself in shadows.
void add_shadows(Function& function, Region& region,
                 const std::function<std::vector<Accumulation*>(Id loop)>& wanted) {
  Builder builder(function, region);
  for (const Id id : std::exchange(region, {})) {
    std::vector<Shadow> shadows;
    builder.where = function[id].where;
    for (Accumulation* accumulation :
         function[id].op == Op::parallel ? wanted(id) : std::vector<Accumulation*>()) {
      Shadow shadow(function, *accumulation);
      if (!shadow.has_updates() || !shadow.is_needed()) continue;
      accumulation->storage = shadow.open(builder);
      shadows.push_back(std::move(shadow));
    }
    builder.place(id);
    for (Shadow& shadow : shadows) shadow.close(builder);
    add_shadows(function, function[id].body, wanted);
    add_shadows(function, function[id].otherwise, wanted);
  }
}

/// Shadows the accumulations that `is_wanted`, which then name their shadows.
void shadow_some(Function& function, std::vector<Accumulation>& accumulations,
                 const std::function<bool(const Accumulation&)>& is_wanted) {
  const std::vector<Accumulation> before = accumulations;
  add_shadows(function, function.body, [&](Id loop) {
    std::vector<Accumulation*> wanted;
    for (Accumulation& accumulation : accumulations) {
      if (accumulation.loop == loop && is_wanted(accumulation)) wanted.push_back(&accumulation);
    }
    return wanted;
  });
  // An inner loop's accumulation goes wherever that of the loop around it went.
  for (std::size_t outer = 0; outer < before.size(); ++outer) {
    if (accumulations[outer].storage == before[outer].storage) continue;
    const std::set<Id> inside = nodes_in(function, function[before[outer].loop].body);
    for (Accumulation& inner : accumulations) {
      if (inner.storage == before[outer].storage && inside.contains(inner.loop))
        inner.storage = accumulations[outer].storage;
    }
  }
}

}  // namespace

void widen_float_sums(Function& function, std::vector<Accumulation>& accumulations) {
  shadow_some(function, accumulations, [&](const Accumulation& each) {
    return function[each.storage].type == Scalar::f32 && !is_extreme(each.combine);
  });
}

void localise_prefix_sums(Function& function, std::vector<Accumulation>& accumulations) {
  // Folding a shadow in is a plain store, which a loop around it could not share.
  std::set<std::pair<Id, Id>> shared_outside;
  for (const Accumulation& outer : accumulations) {
    if (outer.combine != Op::prefix) continue;
    walk(function, function[outer.loop].body, [&](Id id, const Node& node) {
      if (node.op == Op::parallel) shared_outside.emplace(id, outer.storage);
    });
  }
  shadow_some(function, accumulations, [&](const Accumulation& each) {
    return each.combine == Op::prefix && !shared_outside.contains({each.loop, each.storage});
  });
}

void regularise_accumulations(Function& function) {
  SideTable<Levels> levels = levels_of(function);
  std::map<Id, Accumulation> by_storage;
  add_shadows(function, function.body, [&](Id loop) {
    by_storage.clear();
    const bool is_inner = levels[loop].kernel != Id::none;
    walk(function, function[loop].body, [&](Id, const Node& node) {
      if (node.op == Op::update && node.is_team_wide == is_inner)
        by_storage[node.operands[0]] = {loop, node.operands[0], node.combine};
    });
    std::vector<Accumulation*> all;
    for (auto& entry : by_storage) all.push_back(&entry.second);
    return all;
  });
}

}  // namespace treadle::passes
