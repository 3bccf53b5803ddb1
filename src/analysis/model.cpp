#include "analysis/model.hpp"

#include <algorithm>

#include "base/buffer.hpp"
#include "ir/traverse.hpp"

namespace treadle::analysis {
namespace {

using ir::Id;
using ir::Node;
using ir::Op;

constexpr int max_depth = 48;
constexpr std::size_t max_cases = 8;
/// Wider bounds say little, and overflow in the solver.
constexpr std::int64_t useful_bound = std::int64_t{1} << 20;

/// The one fact that says as much as all of `facts`, or less if it would have too many cases.
Fact as_one(const std::vector<Fact>& facts) {
  Fact all{{}};
  for (const Fact& fact : facts) {
    if (all.size() * fact.size() > max_cases) continue;
    Fact product;
    for (const Case& left : all) {
      for (const Case& right : fact) {
        product.push_back(left);
        product.back().insert(product.back().end(), right.begin(), right.end());
      }
    }
    all = std::move(product);
  }
  return all;
}

Fact either(Fact a, const Fact& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

}  // namespace

void Model::tell_iterations_apart(Id loop, std::set<Id> counters) {
  loop_ = loop;
  counters_ = std::move(counters);
  in_loop_ = ir::nodes_in(function_, function_[loop].body);
  written_ = ir::written_in(function_, function_[loop].body);
  for (const Id index : function_[loop].indices()) {
    for (const int iteration : {0, 1})
      loop_atoms_.insert(value(index, iteration).terms().begin()->first.at(0));
  }
}

Polynomial Model::value(Id id, int iteration) {
  if (!in_loop_.contains(id)) iteration = 0;
  if (const auto known = values_.find({id, iteration}); known != values_.end())
    return known->second;
  std::optional<Polynomial> result;
  const int depth = depth_++;
  try {
    if (depth < max_depth && is_integer(function_[id].type)) result = derived(id, iteration);
  } catch (const TooComplex&) {
    result.reset();
  }
  if (!result) result = unknown(id, iteration);
  depth_ = depth;
  return values_[{id, iteration}] = *result;
}

Polynomial Model::atom(const Key& key, const std::function<Facts(const Polynomial&)>& define) {
  const auto [entry, is_new] = atoms_.emplace(key, static_cast<Atom>(definitions_.size()));
  Polynomial self = Polynomial::of({entry->second});
  if (is_new) {
    Facts& definition = definitions_.emplace_back();
    definition = define(self);
  }
  return self;
}

Polynomial Model::unknown(Id id, int iteration) {
  const Node& node = function_[id];
  Key key{Op::constant, id, iteration, {}};
  const bool is_steady_load = node.op == Op::load && in_loop_.contains(id) &&
                              !written_.contains(node.operands[0]) &&
                              !in_loop_.contains(node.operands[0]);
  if (in_loop_.contains(id) && depth_ < max_depth &&
      (is_steady_load || node.effect() == ir::Effect::pure)) {
    key = {node.op, Id::none, static_cast<int>(node.type), {}};
    for (const Id operand : node.operands) {
      std::get<3>(key).push_back(value(operand, iteration));
      std::get<3>(key).emplace_back(static_cast<int>(function_[operand].type));
    }
  }
  return atom(key, [&](const Polynomial& self) {
    Case bounds;
    const Range range = ranges_[id];
    const auto clamped = [](__int128 end) {
      return static_cast<std::int64_t>(std::clamp<__int128>(end, -useful_bound, useful_bound));
    };
    if (range.low > -useful_bound) bounds.push_back(at_most(clamped(range.low), self));
    if (range.high < useful_bound) bounds.push_back(at_most(self, clamped(range.high)));
    return Facts{{bounds}};
  });
}

Polynomial Model::wrapped(Id id, const Polynomial& exact) {
  const Scalar type = function_[id].type;
  const Range limits = Range::of(type);
  const Range reach = ranges_.unwrapped(id);
  // A nearer limit is still a true one, and keeps the solver's numbers small.
  const auto near = [](__int128 limit) {
    return static_cast<std::int64_t>(
        std::clamp<__int128>(limit, -(max_elements << 2), max_elements << 2));
  };
  return atom({Op::convert,
               Id::none,
               static_cast<int>(type),
               {exact, reach.low<limits.low, reach.high> limits.high}},
              [&](const Polynomial& self) {
                Fact cases{{equals(self, exact)}};
                if (reach.low < limits.low) cases.push_back({below(exact, near(limits.low))});
                if (reach.high > limits.high) cases.push_back({below(near(limits.high), exact)});
                Case bounds;
                if (limits.low > -useful_bound) bounds.push_back(at_most(near(limits.low), self));
                if (limits.high < useful_bound) bounds.push_back(at_most(self, near(limits.high)));
                return Facts{cases, {bounds}};
              });
}

Polynomial Model::divided(const Polynomial& dividend, const Polynomial& divisor, bool rounds_down,
                          bool wants_remainder) {
  const int mode = rounds_down ? 1 : 0;
  const Polynomial quotient = atom({Op::divide, Id::none, mode, {dividend, divisor}},
                                   [](const Polynomial&) { return Facts(); });
  const Polynomial remainder =
      atom({Op::remainder, Id::none, mode, {dividend, divisor}}, [&](const Polynomial& rest) {
        const Constraint exact = equals(dividend, quotient * divisor + rest);
        if (rounds_down) return Facts{{{exact, at_most(0, rest), below(rest, divisor)}}};
        const Case upward{exact,
                          below(0, divisor),
                          at_most(0, dividend),
                          at_most(0, quotient),
                          at_most(0, rest),
                          below(rest, divisor)};
        const Case downward{exact,
                            below(0, divisor),
                            below(dividend, 0),
                            at_most(quotient, 0),
                            at_most(rest, 0),
                            below(0, rest + divisor)};
        const Case mirrored{exact,
                            below(divisor, 0),
                            at_most(0, dividend),
                            at_most(quotient, 0),
                            at_most(0, rest),
                            below(rest + divisor, 0)};
        return Facts{{upward,
                      downward,
                      mirrored,
                      {below(divisor, 0), below(dividend, 0)},
                      {equals(divisor, 0)}}};
      });
  // The quotient is defined with the remainder; this trivial fact leads there.
  definitions_[quotient.terms().begin()->first[0]] = {{{at_most(remainder, 0)}, {}}};
  return wants_remainder ? remainder : quotient;
}

Polynomial Model::power_of_two(const Polynomial& count, Scalar type) {
  return atom({Op::shift_left, Id::none, width_of(type), {count}}, [&](const Polynomial& self) {
    powers_.insert(self);
    return Facts{{{at_most(1, self)}}};
  });
}

Polynomial Model::choice(Id condition, int iteration, const Polynomial& chosen,
                         const Polynomial& other) {
  return atom({Op::select, Id::none, 0, {value(condition, iteration), chosen, other}},
              [&](const Polynomial& self) {
                const auto arm = [&](bool holds) {
                  Facts facts = facts_of({condition, holds}, iteration);
                  facts.insert(facts.begin(), {{equals(self, holds ? chosen : other)}});
                  return as_one(facts);
                };
                return Facts{either(arm(true), arm(false))};
              });
}

std::optional<Polynomial> Model::derived(Id id, int iteration) {
  const Node& node = function_[id];
  const auto operand = [&](std::size_t i) { return value(node.operands[i], iteration); };
  const auto exact = [&](const Polynomial& result) -> std::optional<Polynomial> {
    if (!ranges_.may_wrap(id)) return result;
    const bool goes_below_zero =
        is_unsigned(node.type) && (node.op == Op::subtract || node.op == Op::negate);
    if (wrapping_ == Wrapping::respected || width_of(node.type) < 32 || goes_below_zero)
      return wrapped(id, result);
    // A stride this large wraps within a few iterations.
    const std::int64_t limit = std::int64_t{1} << (width_of(node.type) * 3 / 4);
    for (const auto& [monomial, coefficient] : result.terms()) {
      if (!monomial.empty() && (coefficient >= limit || coefficient <= -limit)) return std::nullopt;
    }
    return result;
  };
  const std::int64_t constant =
      node.operands.size() == 2 ? function_.integer(node.operands[1]).value_or(-1) : -1;
  const bool is_plain_shift = constant >= 0 && constant < std::min(width_of(node.type), 62);
  switch (node.op) {
    case Op::constant: return function_.integer(id);
    case Op::index:
      return atom({Op::index, id, iteration, {}}, [&](const Polynomial& self) {
        return Facts{{{at_most(operand(0), self), below(self, operand(1))}}};
      });
    case Op::add: return exact(operand(0) + operand(1));
    case Op::subtract: return exact(operand(0) - operand(1));
    case Op::multiply:
      for (const std::size_t side : {0, 1}) {
        const auto varies = [&](std::size_t i) {
          return !(value(node.operands[i], 0) == value(node.operands[i], 1));
        };
        if (in_loop_.contains(id) && operand(side).terms().size() > 1 && !varies(side) &&
            varies(1 - side)) {
          strides_.insert(operand(side));
        }
      }
      return exact(operand(0) * operand(1));
    case Op::negate: return exact(operand(0) * -1);
    case Op::convert:
      if (is_float(function_[node.operands[0]].type)) return std::nullopt;
      if (function_[node.operands[0]].type == Scalar::boolean)
        return choice(node.operands[0], iteration, 1, 0);
      return ranges_.may_wrap(id) ? wrapped(id, operand(0)) : operand(0);
    case Op::shift_left:
    case Op::shift_right: {
      if (!is_plain_shift && (wrapping_ == Wrapping::respected || constant >= 0))
        return std::nullopt;
      const Polynomial factor =
          is_plain_shift ? std::int64_t{1} << constant : power_of_two(operand(1), node.type);
      if (node.op == Op::shift_left) return exact(operand(0) * factor);
      return divided(operand(0), factor, true, false);
    }
    case Op::bit_and:
      if (constant > 0 && constant < INT64_MAX && (constant & (constant + 1)) == 0)
        return divided(operand(0), constant + 1, true, true);
      if (wrapping_ == Wrapping::respected) return std::nullopt;
      if (const Polynomial modulus = operand(1) + 1; powers_.contains(modulus))
        return divided(operand(0), modulus, true, true);
      return std::nullopt;
    case Op::bit_xor:
      if (constant != 1) return std::nullopt;
      return operand(0) + 1 - divided(operand(0), 2, true, true) * 2;
    case Op::divide:
    case Op::remainder: {
      const bool rounds_down = constant > 0 && ranges_[node.operands[0]].low >= 0;
      return divided(operand(0), operand(1), rounds_down, node.op == Op::remainder);
    }
    case Op::min:
    case Op::max:
      return atom({node.op, Id::none, 0, {operand(0), operand(1)}}, [&](const Polynomial& self) {
        const std::int64_t sign = node.op == Op::min ? 1 : -1;
        return Facts{{{{(operand(0) - self) * sign}, {(operand(1) - self) * sign}}},
                     {{equals(self, operand(0))}, {equals(self, operand(1))}}};
      });
    case Op::select: return choice(node.operands[0], iteration, operand(1), operand(2));
    default: return std::nullopt;
  }
}

Model::Facts Model::facts_of(const Guard& guard, int iteration, int depth) {
  const Node& node = function_[guard.subject];
  const auto operand = [&](std::size_t i) { return value(node.operands[i], iteration); };
  const auto part = [&](std::size_t i, bool holds) {
    return facts_of({node.operands[i], holds}, iteration, depth + 1);
  };
  if (node.op == Op::index)
    return {{{at_most(operand(0), value(guard.subject, iteration)),
              below(value(guard.subject, iteration), operand(1))}}};
  if (node.op == Op::constant) return (node.number != 0) == guard.holds ? Facts() : Facts{Fact()};
  if (depth > 8) return {};
  if (node.op == Op::bit_not) return part(0, !guard.holds);
  if (node.op == Op::bit_and || node.op == Op::bit_or) {
    Facts left = part(0, guard.holds);
    const Facts right = part(1, guard.holds);
    if (guard.holds != (node.op == Op::bit_and)) return {either(as_one(left), as_one(right))};
    left.insert(left.end(), right.begin(), right.end());
    return left;
  }
  if (info(node.op).typing != ir::Typing::compares ||
      !is_integer(function_[node.operands[0]].type)) {
    return {{{equals(value(guard.subject, iteration), guard.holds ? 1 : 0)}}};
  }
  try {
    const Polynomial a = operand(0);
    const Polynomial b = operand(1);
    switch (node.op) {
      case Op::less: return {{{guard.holds ? below(a, b) : at_most(b, a)}}};
      case Op::less_equal: return {{{guard.holds ? at_most(a, b) : below(b, a)}}};
      case Op::in_range:
        return {guard.holds ? Fact{{at_most(0, a), below(a, b)}}
                            : Fact{{below(a, 0)}, {at_most(b, a)}}};
      default:
        return {guard.holds == (node.op == Op::equal) ? Fact{{equals(a, b)}}
                                                      : Fact{{below(a, b)}, {below(b, a)}}};
    }
  } catch (const TooComplex&) {
    return {};
  }
}

const Model::Facts& Model::known_from(const Guard& guard, int iteration) {
  const std::tuple key{guard.subject, guard.holds, iteration};
  if (const auto found = guard_facts_.find(key); found != guard_facts_.end()) return found->second;
  Facts facts = facts_of(guard, iteration);
  return guard_facts_[key] = std::move(facts);
}

}  // namespace treadle::analysis
