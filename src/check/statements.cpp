// Blocks and statements.
#include <fmt/core.h>

#include <algorithm>

#include "check/scope.hpp"

namespace treadle::check {

using Is = syntax::Kind;
using Role = Variable::Role;

Term Scope::block(const Node& node, const Type* hint, bool gives_value) {
  const std::size_t outer = locals_.size();
  Term term{Kind::block, {}, node.where};
  for (std::size_t i = 0; i + 1 < node.children.size(); ++i)
    term.operands.push_back(statement(node[i]));
  const Node& last = node.last();
  if (gives_value && last) {
    term.operands.push_back(expression(last, hint));
    term.type = term.operands.back().type;
  } else {
    if (last) term.operands.push_back(statement(last));
    term.operands.emplace_back();
  }
  locals_.resize(outer);
  return term;
}

Term Scope::statement(const Node& node) {
  const Deeper deeper(checker_, node.where);
  const auto condition = [&] { return expression_as(node[0], Type::of(Scalar::boolean)); };
  switch (node.kind) {
    case Is::absent: return {};
    case Is::block: return block(node, nullptr, false);
    case Is::binding: return binding(node);
    case Is::assignment: return assignment(node);
    case Is::range_loop: return range_loop(node);
    case Is::jump: return jump(node);
    case Is::directed: return directed(node);
    case Is::while_loop:
      return {Kind::while_loop, {}, node.where, {condition(), loop_body(node[1], false)}};
    case Is::conditional: {
      Term term = make_term(Kind::conditional, {}, node.where, condition());
      term.operands.push_back(statement(node[1]));
      term.operands.push_back(statement(node[2]));
      return term;
    }
    default: break;
  }
  Term term = any_expression(node, nullptr);
  const bool acts =
      term.kind == Kind::call || term.kind == Kind::atomic || term.kind == Kind::exchange;
  if (term.type.is_nothing() || (acts && may_assign(term)) ||
      (term.kind == Kind::call && term.callee->is_extern)) {
    return term;
  }
  throw Diagnostic("unused-value", node.where, "this value is not used",
                   "`return` it, or drop it with `let _ = ...;`");
}

Term Scope::binding(const Node& node) {
  Term block{Kind::block, {}, node.where};
  if (node.text == "const") {
    Constant value = constant(node[1], node[2]);
    locals_.emplace_back(node[0].text, std::move(value));
  } else if (node[2].kind == Is::lambda && node.text == "let" && node[0].kind == Is::name &&
             !node[1]) {
    Callable function = capture(node[2]);
    locals_.emplace_back(node[0].text, std::move(function));
  } else {
    const SizedType declared = sized_type(node[1]);
    Term value = !node[1]  ? expression(node[2])
                 : node[2] ? conformed(node[2], declared)
                           : make_term(Kind::zeros, declared.type, node[1].where, declared.sizes);
    const auto is_free = [](const Term& part) {
      return part.kind == Kind::sizes &&
             std::any_of(part.operands.begin(), part.operands.end(), std::logical_not());
    };
    if (!node[2] && contains(declared.sizes, is_free)) {
      throw Diagnostic("bad-size", node[1].where, "a variable without a value needs every size");
    }
    bind(node[0], std::move(value), node.text == "var" ? Role::assignable : Role::fixed, block);
  }
  block.operands.emplace_back();
  return block;
}

void Scope::bind(const Node& pattern, Term value, Role role, Term& block) {
  const Type type = value.type;
  const bool has_parts = pattern.kind == Is::tuple;
  if (has_parts &&
      (!type.is_record() || !type.name.empty() || type.fields.size() != pattern.children.size())) {
    mismatch(value, fmt::format("a tuple of {} parts", pattern.children.size()));
  }
  Term whole{Kind::variable, type, value.where};
  whole.number = has_parts ? declare({Is::name, pattern.where, "_"}, type, Role::fixed)
                           : declare(pattern, type, role);
  block.operands.push_back(make_term(Kind::bind, {}, pattern.where, std::move(value)));
  block.operands.back().number = whole.number;
  for (std::size_t i = 0; i < pattern.children.size(); ++i) {
    Term part = make_term(Kind::field, type.fields[i], whole.where, whole);
    part.number = i;
    bind(pattern[i], std::move(part), role, block);
  }
}

Term Scope::assignment(const Node& node) {
  Term place = expression(node[0]);
  require_place(place, "assign to");
  const bool is_compound = !node.text.empty();
  Term value = is_compound ? operation(node.text, node[0], node[1], node, nullptr)
                           : expression(node[1], &place.type);
  // The value may be broadcast to the place, but not the place to the value.
  Shape shape = place.type.shape;
  const std::size_t rank = value.type.shape.size();
  if (rank <= shape.size())
    shape.erase(shape.begin(), shape.end() - static_cast<std::ptrdiff_t>(rank));
  for (std::size_t axis = 0; axis < shape.size() && rank == shape.size(); ++axis) {
    if (value.type.shape[axis] == 1 || value.type.shape[axis] == any_size)
      shape[axis] = value.type.shape[axis];
  }
  value = coerced(std::move(value), place.type.with_shape(shape));
  return update_or_assignment(std::move(place), std::move(value), is_compound, node.where);
}

Term Scope::loop_body(const Node& node, bool is_parallel) {
  loop_is_parallel_.push_back(is_parallel);
  Term body = block(node, nullptr, false);
  loop_is_parallel_.pop_back();
  return body;
}

Term Scope::range_loop(const Node& node) {
  const bool is_parallel = node.text == "parallel";
  const std::size_t count = node.children.size() - 1;
  const std::size_t outer = locals_.size();
  const std::size_t first_variable = instance_.variables.size();
  Term term{
      is_parallel ? Kind::parallel : Kind::for_loop, {}, node.where.through(node[count - 1].where)};
  for (std::size_t i = 0; i < count; ++i) {
    const Node& range = node[i];
    Nodes nodes{&range[1], &range[2]};
    if (range[3]) nodes.push_back(&range[3]);
    Term bounds{Kind::range, {}, range.where, alike(nodes, nullptr, false)};
    for (const Term& bound : bounds.operands) {
      if (!bound.type.is_scalar() || !is_integer(bound.type.scalar)) mismatch(bound, "an integer");
    }
    const auto is_earlier_index = [&](const Term& part) {
      return part.kind == Kind::variable && part.number >= first_variable &&
             instance_.variables[part.number].role == Role::loop_index;
    };
    if (contains(bounds, is_earlier_index)) {
      throw Diagnostic("dependent-range", range.where,
                       "the ranges of one loop cannot depend on each other",
                       "write one loop inside the other");
    }
    bounds.operands.resize(3);
    bounds.is_inclusive = range.text == "..=";
    bounds.number = declare(range[0], bounds[0].type, Role::loop_index);
    term.operands.push_back(std::move(bounds));
  }
  term.operands.push_back(loop_body(node.last(), is_parallel));
  locals_.resize(outer);
  return term;
}

Term Scope::jump(const Node& node) {
  const bool is_return = node.text == "return";
  if (!is_return && loop_is_parallel_.empty()) {
    throw Diagnostic("misplaced-jump", node.where,
                     fmt::format("`{}` stands outside any loop", node.text));
  }
  if (node.text == "continue") return {Kind::next_iteration, {}, node.where};
  if (is_return ? std::count(loop_is_parallel_.begin(), loop_is_parallel_.end(), true) > 0
                : loop_is_parallel_.back()) {
    throw Diagnostic("misplaced-jump", node.where,
                     fmt::format("`{}` cannot leave a `parallel`", node.text),
                     "`continue` ends this iteration; the others always run");
  }
  if (!is_return) return {Kind::leave_loop, {}, node.where};
  if (instance_.is_lambda) {
    throw Diagnostic("misplaced-jump", node.where, "`return` cannot stand in a lambda",
                     "its value is its last expression, written without `;`");
  }
  if (static_cast<bool>(node[0]) == instance_.result.is_nothing()) {
    throw Diagnostic(
        "type-mismatch", node.where,
        node[0] ? fmt::format("`{}` has no result", instance_.name)
                : fmt::format("`{}` must return `{}`", instance_.name, instance_.result.spelling()),
        node[0] ? "declare one with `-> type`" : "");
  }
  returns_.push_back(node.where);
  return make_term(Kind::leave_function, {}, node.where,
                   node[0] ? expression_as(node[0], instance_.result) : Term());
}

}  // namespace treadle::check
