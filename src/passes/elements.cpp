#include "passes/elements.hpp"

#include <algorithm>

#include "analysis/cost.hpp"
#include "ir/traverse.hpp"
#include "passes/bounds.hpp"
#include "passes/levels.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

/// An array, and then its subscripts.
using Element = Ids;

Element element_of(const Node& access) {
  Element element{access.operands[0]};
  element.insert(element.end(), access.subscripts().begin(), access.subscripts().end());
  return element;
}

bool are_apart(const Function& function, const Element& a, const Element& b) {
  if (a[0] != b[0]) return true;
  for (std::size_t i = 1; i < a.size(); ++i) {
    if (a[i] != b[i] && function.integer(a[i]) && function.integer(b[i])) return true;
  }
  return false;
}

/// The elements that the first round surely touches, before anything could stop it.
std::set<Element> surely_touched(const Function& function, const Node& loop) {
  std::set<Element> elements;
  for (const Id id : loop.body) {
    const auto may_stop = [](const Node& node) {
      return node.op == Op::check || node.op == Op::exit;
    };
    if (contains(function, {id}, may_stop)) break;
    if (function[id].is_access()) elements.insert(element_of(function[id]));
  }
  return elements;
}

/// The elements that `loop` can keep in variables, each with its subscripts as they are outside.
std::map<Element, Ids> promotable(Builder& b, const Node& loop, const std::set<Id>& inside) {
  const Function& function = b.function;
  const std::set<Element> sure = surely_touched(function, loop);
  std::set<Id> refused;
  std::set<Element> touched;
  std::set<Element> stored;
  walk(function, loop.body, [&](Id, const Node& node) {
    if (!node.is_access() || node.subscripts().empty()) return;
    if (node.op != Op::load && node.op != Op::store) refused.insert(node.operands[0]);
    if (node.op == Op::store) stored.insert(element_of(node));
    touched.insert(element_of(node));
  });
  Invariants invariants(b, inside);
  std::map<Element, Ids> elements;
  for (const Element& element : stored) {
    const auto may_be_it = [&](const Element& other) {
      return other != element && !are_apart(function, element, other);
    };
    if (!sure.contains(element) || refused.contains(element[0]) || inside.contains(element[0]) ||
        std::any_of(touched.begin(), touched.end(), may_be_it)) {
      continue;
    }
    Ids subscripts;
    for (const Id id : std::span(element).subspan(1)) subscripts.push_back(invariants.of(id));
    if (std::count(subscripts.begin(), subscripts.end(), Id::none) == 0)
      elements[element] = subscripts;
  }
  return elements;
}

Id promote(Builder& b, Id id, Node& loop) {
  Function& function = b.function;
  const std::set<Id> inside = nodes_in(function, loop.body);
  const auto escapes = [&](const Node& node) {
    return node.op == Op::parallel ||
           (node.op == Op::exit && node.target() != id && !inside.contains(node.target()));
  };
  if (contains(function, loop.body, escapes)) return id;
  const std::map<Element, Ids> elements = promotable(b, loop, inside);
  if (elements.empty()) return id;
  const Ids& bounds = function[loop.body[0]].operands;
  const auto promoted = [&] {
    std::map<Element, Id> variables;
    for (const auto& [element, subscripts] : elements) {
      variables[element] = b.variable(b.load(element[0], subscripts), function[element[0]].name);
    }
    for (const Id inner : inside) {
      Node& node = function[inner];
      if (!node.is_access() || !variables.contains(element_of(node))) continue;
      node.operands[0] = variables[element_of(node)];
      node.operands.resize(node.op == Op::load ? 1 : 2);
    }
    b.place(id);
    for (const auto& [element, subscripts] : elements) {
      b.store(element[0], b.load(variables[element]), subscripts);
    }
  };
  if (analysis::constant_rounds(function, loop.body[0]).value_or(0) > 0) {
    promoted();
  } else {
    b.branch(b.less(bounds[0], bounds[1]), promoted);
  }
  return Id::none;
}

}  // namespace

void promote_elements(Function& function) {
  SideTable<Levels> levels = levels_of(function);
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    return node.op == Op::counted && levels[id].kernel != Id::none ? promote(b, id, node) : id;
  });
}

}  // namespace treadle::passes
