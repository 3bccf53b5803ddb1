#include "analysis/divergence.hpp"

#include <algorithm>
#include <utility>

namespace treadle::analysis {

using ir::Id;
using ir::Node;
using ir::Op;

Divergence::Divergence(const ir::Function& function, Id loop) : function_(function) {
  const Node& node = function[loop];
  int position = 0;
  number(node.body, position);
  ir::Ids loops;
  find_last_reads(node.body, loops);
  facts_[node.indices().back()].spread = Spread::consecutive;
  while (std::exchange(has_changed_, false)) visit(node.body);
}

template <class T>
void Divergence::raise(T& fact, T value) {
  has_changed_ = has_changed_ || fact < value;
  fact = std::max(fact, value);
}

void Divergence::number(const ir::Region& region, int& position) {
  for (const Id id : region) {
    facts_[id].position = ++position;
    number(function_[id].body, position);
    facts_[id].body_end = ++position;
    number(function_[id].otherwise, position);
    facts_[id].end = ++position;
  }
}

/// A read in a loop counts until the end of that loop, if the variable is from outside it.
void Divergence::find_last_reads(const ir::Region& region, ir::Ids& loops) {
  for (const Id id : region) {
    const Node& node = function_[id];
    if (node.op == Op::load) {
      Facts& variable = facts_[node.operands[0]];
      const auto outermost = std::find_if(loops.begin(), loops.end(), [&](Id loop) {
        return facts_[loop].position > variable.position;
      });
      variable.last_read =
          std::max(variable.last_read, facts_[outermost == loops.end() ? id : *outermost].end);
    }
    if (node.is_loop()) loops.push_back(id);
    find_last_reads(node.body, loops);
    find_last_reads(node.otherwise, loops);
    if (node.is_loop()) loops.pop_back();
  }
}

void Divergence::visit(const ir::Region& region) {
  for (const Id id : region) {
    const Node& node = function_[id];
    if (node.effect() == ir::Effect::controls) {
      visit_construct(id);
    } else if (node.op == Op::exit) {
      visit_exit(id);
    } else if (node.op == Op::store && function_[node.operands[0]].op == Op::variable) {
      visit_store(id);
    } else if (node.has_value()) {
      raise(facts_[id].spread, spread_of(node));
    }
  }
}

void Divergence::visit_construct(Id id) {
  const Node& node = function_[id];
  Facts& facts = facts_[id];
  if (node.op == Op::branch) {
    open_.push_back({id, !is_uniform(node.operands[0]), facts.body_end});
    visit(node.body);
    open_.back().resumes_at = facts.end;
    visit(node.otherwise);
    open_.pop_back();
    return;
  }
  if (node.op == Op::counted) {
    const ir::Ids& bounds = function_[node.body[0]].operands;
    raise(facts.parks, !is_uniform(bounds[0]) || !is_uniform(bounds[1]));
  }
  // Lanes that left in an earlier round are parked from the start of this one.
  for (Open& outer : open_) {
    outer.is_parked = outer.is_parked || (node.is_loop() && facts.escapes.contains(outer.id));
  }
  open_.push_back({id, node.is_loop() && facts.parks, facts.end});
  visit(node.body);
  open_.pop_back();
}

void Divergence::visit_exit(Id id) {
  const Id target = function_[id].target();
  const auto scope =
      std::find_if(open_.begin(), open_.end(), [&](const Open& open) { return open.id == target; });
  if (std::none_of(scope + 1, open_.end(), [](const Open& open) { return open.is_parked; })) return;
  raise(facts_[id].is_masked, true);
  raise(facts_[target].parks, true);
  scope->is_parked = true;
  for (auto inner = scope + 1; inner != open_.end(); ++inner) {
    has_changed_ = facts_[inner->id].escapes.insert(target).second || has_changed_;
  }
}

void Divergence::visit_store(Id id) {
  const Node& node = function_[id];
  Facts& variable = facts_[node.operands[0]];
  const bool is_needed_by_parked_lanes =
      std::any_of(open_.begin(), open_.end(), [&](const Open& open) {
        return open.is_parked && facts_[open.id].position > variable.position &&
               variable.last_read > open.resumes_at;
      });
  raise(facts_[id].is_masked, is_needed_by_parked_lanes);
  if (is_needed_by_parked_lanes || !is_uniform(node.operands[1])) {
    raise(variable.spread, Spread::varying);
  }
}

int Divergence::likely_stride(Id id, int depth) {
  constexpr int max_stride = 4;
  constexpr int max_depth = 12;
  const Node& node = function_[id];
  if (spread(id) == Spread::consecutive) return 1;
  if (!ir::is_arithmetic(node.op) || !is_integer(node.type) || depth == max_depth) return 0;
  ir::Ids varying(node.operands.begin() + (node.op == Op::select ? 1 : 0), node.operands.end());
  std::erase_if(varying, [&](Id operand) { return is_uniform(operand); });
  if (varying.size() != 1) return 0;
  const std::int64_t stride = likely_stride(varying[0], depth + 1);
  const bool is_first = varying[0] == node.operands[0];
  const auto other = function_.integer(is_first ? node.operands.back() : node.operands[0]);
  const auto scaled = [&](std::int64_t factor) {
    return factor > 0 && factor <= max_stride && stride * factor <= max_stride ? stride * factor
                                                                               : 0;
  };
  switch (node.op) {
    case Op::multiply: return static_cast<int>(scaled(other.value_or(0)));
    case Op::shift_left:
      return static_cast<int>(is_first && other && *other >= 1 && *other <= 2 ? scaled(*other * 2)
                                                                              : 0);
    case Op::subtract:
    case Op::divide:
    case Op::remainder:
    case Op::shift_right: return static_cast<int>(is_first ? stride : 0);
    case Op::add:
    case Op::min:
    case Op::max:
    case Op::select:
    case Op::convert: return static_cast<int>(stride);
    default: return 0;
  }
}

Spread Divergence::spread_of(const Node& node) {
  if (node.op == Op::ticket || node.op == Op::leads || node.op == Op::prefix || node.is_atomic())
    return Spread::varying;
  if (node.op == Op::any_in_step || node.op == Op::count_in_step) return Spread::uniform;
  if (node.op == Op::index) return spread(node.operands[0]);
  if (node.op == Op::load && function_[node.operands[0]].is_private) return Spread::varying;
  if (std::all_of(node.operands.begin(), node.operands.end(),
                  [&](Id operand) { return is_uniform(operand); })) {
    return Spread::uniform;
  }
  if (!is_integer(node.type)) return Spread::varying;
  const Id first = node.operands[0];
  switch (node.op) {
    case Op::add:
      if (is_uniform(first)) return spread(node.operands[1]);
      [[fallthrough]];
    case Op::subtract: return is_uniform(node.operands[1]) ? spread(first) : Spread::varying;
    case Op::convert: {
      const Node& source = function_[first];
      const bool cannot_have_wrapped = source.is_lossless || source.op == Op::index;
      return size_of(node.type) <= size_of(source.type) || cannot_have_wrapped ? spread(first)
                                                                               : Spread::varying;
    }
    default: return Spread::varying;
  }
}

}  // namespace treadle::analysis
