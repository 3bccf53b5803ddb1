// The questions that a Model answers.
#include <algorithm>
#include <array>

#include "analysis/model.hpp"

namespace treadle::analysis {
namespace {

constexpr int bounds_effort = 60;
constexpr int race_effort = 6000;
constexpr int max_division_rounds = 4;
constexpr std::size_t max_facts = 96;

/// The quotient of `form` by `factor`, which is an atom or has one with a coefficient of 1.
Polynomial cofactor_of(Polynomial form, const Polynomial& factor) {
  const auto lead =
      std::find_if(factor.terms().begin(), factor.terms().end(),
                   [](const auto& term) { return term.first.size() == 1 && term.second == 1; });
  Polynomial cofactor;
  for (int round = 0; round < max_division_rounds && lead != factor.terms().end(); ++round) {
    Polynomial part;
    for (const auto& [monomial, coefficient] : form.terms()) {
      Monomial rest = monomial;
      const auto found = std::find(rest.begin(), rest.end(), lead->first[0]);
      if (found == rest.end()) continue;
      rest.erase(found);
      part = part + Polynomial::of(rest, coefficient);
    }
    if (part == 0) break;
    cofactor = cofactor + part;
    form = form - part * factor;
  }
  return cofactor;
}

/// What the solver does not know of products: with `equation` as `factor * cofactor + rest`, a
/// cofactor other than 0 moves the sum by at least a whole factor. This tells rows of `y * w + x`
/// apart. The factors are the atoms, and the `strides` that are sums.
void add_product_lemmas(const Polynomial& equation, const std::set<Polynomial>& strides,
                        std::set<std::pair<Polynomial, Polynomial>>& done,
                        std::vector<Fact>& facts) {
  std::set<Atom> atoms;
  for (const auto& term : equation.terms()) atoms.insert(term.first.begin(), term.first.end());
  std::vector<Polynomial> factors(strides.begin(), strides.end());
  for (const Atom atom : atoms) factors.push_back(Polynomial::of({atom}));
  for (const Polynomial& factor : factors) {
    const Polynomial cofactor = cofactor_of(equation, factor);
    const bool is_difference = cofactor.terms().size() > 1;
    if (!is_difference || done.size() > 12 || !done.emplace(factor, cofactor).second) continue;
    const Polynomial product = factor * cofactor;
    const Constraint is_positive = below(0, factor);
    const Constraint is_negative = below(factor, 0);
    facts.push_back({{equals(cofactor, 0), equals(product, 0)},
                     {equals(factor, 0), equals(product, 0)},
                     {is_positive, below(0, cofactor), at_most(factor, product)},
                     {is_positive, below(cofactor, 0), at_most(product + factor, 0)},
                     {is_negative, below(0, cofactor), at_most(product, factor)},
                     {is_negative, below(cofactor, 0), at_most(0, product + factor)}});
    add_product_lemmas(cofactor, strides, done, facts);
  }
}

std::set<Monomial> monomials_in(const std::vector<Fact>& facts) {
  std::set<Monomial> monomials;
  for (const Fact& fact : facts) {
    for (const Case& constraints : fact) {
      for (const Constraint& constraint : constraints) {
        for (const auto& term : constraint.form.terms()) monomials.insert(term.first);
      }
    }
  }
  return monomials;
}

std::vector<Atom> atoms_in(const Fact& fact) {
  std::vector<Atom> atoms;
  for (const Case& constraints : fact) {
    for (const Constraint& constraint : constraints) {
      for (const auto& term : constraint.form.terms())
        atoms.insert(atoms.end(), term.first.begin(), term.first.end());
    }
  }
  return atoms;
}

}  // namespace

Model::Facts Model::with_nearest(Facts goal, const std::vector<const Fact*>& context) const {
  std::set<Atom> seen;
  for (const Fact& fact : goal) {
    for (const Atom atom : atoms_in(fact)) seen.insert(atom);
  }
  // Most guards mention the loop's indices, so those alone do not make one near.
  const auto is_near = [&](Atom atom) {
    return seen.contains(atom) && !loop_atoms_.contains(atom);
  };
  for (const Fact* fact : context) {
    const std::vector<Atom> atoms = atoms_in(*fact);
    const auto strangers =
        std::count_if(atoms.begin(), atoms.end(), [&](Atom atom) { return !seen.contains(atom); });
    if (fact->size() == 1 && (strangers <= 1 || std::any_of(atoms.begin(), atoms.end(), is_near)))
      goal.push_back(*fact);
  }
  seen.clear();
  for (std::size_t next = 0; next < goal.size() && goal.size() < max_facts; ++next) {
    for (const Atom atom : atoms_in(goal[next])) {
      if (!seen.insert(atom).second) continue;
      std::copy_if(definitions_[atom].begin(), definitions_[atom].end(), std::back_inserter(goal),
                   [](const Fact& fact) { return fact.size() == 1; });
    }
  }
  return goal;
}

Model::Facts Model::completed(Facts goal, Facts context) const {
  std::set<Atom> seen;
  for (std::size_t next = 0; next < goal.size() && goal.size() < max_facts;) {
    for (; next < goal.size() && goal.size() < max_facts; ++next) {
      for (const Atom atom : atoms_in(goal[next])) {
        if (seen.insert(atom).second)
          goal.insert(goal.end(), definitions_[atom].begin(), definitions_[atom].end());
      }
    }
    for (std::size_t i = context.size(); i-- > 0 && goal.size() < max_facts;) {
      std::vector<Atom> atoms = atoms_in(context[i]);
      // A guard on `x % 2` bears on `x`.
      for (std::size_t k = 0; k < atoms.size() && atoms.size() < max_facts; ++k) {
        for (const Fact& definition : definitions_[atoms[k]]) {
          for (const Atom part : atoms_in(definition)) {
            if (std::count(atoms.begin(), atoms.end(), part) == 0) atoms.push_back(part);
          }
        }
      }
      if (std::none_of(atoms.begin(), atoms.end(), [&](Atom atom) { return seen.contains(atom); }))
        continue;
      goal.push_back(std::move(context[i]));
      context[i].clear();
    }
  }
  std::erase_if(goal, [](const Fact& fact) {
    return std::any_of(fact.begin(), fact.end(),
                       [](const Case& constraints) { return constraints.empty(); });
  });
  return goal;
}

Polynomial Model::with_dividends_split(Polynomial form) const {
  for (const auto& [key, quotient] : atoms_) {
    const auto& [op, node, mode, operands] = key;
    if (op != ir::Op::divide || operands.size() != 2 || operands[1].is_constant()) continue;
    const Atom remainder = atoms_.at({ir::Op::remainder, node, mode, operands});
    const Polynomial zero =
        Polynomial::of({quotient}) * operands[1] + Polynomial::of({remainder}) - operands[0];
    for (const auto& [monomial, coefficient] : operands[0].terms()) {
      const auto found = form.terms().find(monomial);
      if (monomial.empty() || coefficient != 1 || found == form.terms().end()) continue;
      form = form + zero * found->second;
      break;
    }
  }
  return form;
}

std::vector<std::pair<Atom, Atom>> Model::twins() const {
  std::vector<std::pair<Atom, Atom>> pairs;
  for (const auto& [key, atom] : atoms_) {
    const auto& [op, node, mode, operands] = key;
    if (op != ir::Op::index && (op != ir::Op::divide || operands.size() != 2)) continue;
    for (const auto& [other_key, other] : atoms_) {
      const auto& [other_op, other_node, other_mode, other_operands] = other_key;
      if (atom < other && op == other_op && node == other_node &&
          operands.size() == other_operands.size() &&
          (operands.empty() || operands[1] == other_operands[1])) {
        pairs.emplace_back(atom, other);
      }
    }
  }
  return pairs;
}

Model::Facts Model::slot_lemmas(const Facts& facts) {
  std::set<Atom> present;
  for (const Monomial& monomial : monomials_in(facts))
    present.insert(monomial.begin(), monomial.end());
  std::array<ir::Ids, 2> slots;
  for (const auto& [key, atom] : atoms_) {
    const auto& [op, id, iteration, operands] = key;
    if (op != ir::Op::constant || !present.contains(atom) || !in_loop_.contains(id)) continue;
    if (function_[id].is_access() && counters_.contains(function_[id].operands[0]))
      slots[iteration].push_back(id);
  }
  Facts lemmas;
  for (const ir::Id first : slots[0]) {
    for (const ir::Id second : slots[1]) {
      const ir::Node& a = function_[first];
      const ir::Node& b = function_[second];
      if (a.operands[0] != b.operands[0]) continue;
      Fact cases{{at_most(value(first, 0) + value(a.operands[1], 0), value(second, 1))},
                 {at_most(value(second, 1) + value(b.operands[1], 1), value(first, 0))}};
      for (std::size_t axis = 0; axis < a.subscripts().size(); ++axis) {
        const Polynomial left = value(a.subscripts()[axis], 0);
        const Polynomial right = value(b.subscripts()[axis], 1);
        cases.insert(cases.end(), {{below(left, right)}, {below(right, left)}});
      }
      lemmas.push_back(std::move(cases));
    }
  }
  return lemmas;
}

bool Model::refutes(const Guards& guards, const std::function<Facts()>& goal) {
  try {
    Facts context;
    for (std::size_t i = guards.size() - std::min(guards.size(), max_guards); i < guards.size();
         ++i) {
      for (const Fact& fact : known_from(guards[i], 0)) context.push_back(fact);
    }
    return contradict(completed(goal(), std::move(context)), bounds_effort);
  } catch (const TooComplex&) {
    return false;
  }
}

bool Model::is_never_negative(const Guards& guards, ir::Id integer) {
  return refutes(guards, [&] { return Facts{{{below(value(integer, 0), 0)}}}; });
}

bool Model::proves(const Guards& guards, ir::Id condition) {
  const ir::Node& node = function_[condition];
  if (node.op == ir::Op::in_range &&
      ranges_[node.operands[0]].within({0, ranges_[node.operands[1]].low - 1})) {
    return true;
  }
  return refutes(guards, [&] { return facts_of({condition, false}, 0); });
}

bool Model::never_meet(const Access& first, const Access& second) {
  try {
    const auto left = function_[first.node].subscripts();
    const auto right = function_[second.node].subscripts();
    Case same_element;
    for (std::size_t axis = 0; axis < left.size(); ++axis) {
      same_element.push_back(equals(value(left[axis], 0), value(right[axis], 1)));
    }
    Fact other_iteration;
    for (const ir::Id index : function_[loop_].indices()) {
      other_iteration.push_back({below(value(index, 0), value(index, 1))});
      other_iteration.push_back({below(value(index, 1), value(index, 0))});
    }
    Facts goal{{same_element}, other_iteration};
    if (contradict(goal, bounds_effort)) return true;

    std::vector<const Fact*> known;
    for (const int iteration : {0, 1}) {
      for (const Guard& guard : (iteration == 0 ? first : second).guards) {
        for (const Fact& fact : known_from(guard, iteration)) known.push_back(&fact);
      }
    }
    if (contradict(with_nearest(goal, known), bounds_effort)) return true;

    Facts context;
    for (const Fact* fact : known) context.push_back(*fact);
    if (!counters_.empty()) {
      for (Fact& lemma : slot_lemmas(completed(goal, context))) goal.push_back(std::move(lemma));
    }
    std::set<std::pair<Polynomial, Polynomial>> done;
    for (const Constraint& equation : same_element) {
      add_product_lemmas(with_dividends_split(equation.form), strides_, done, goal);
      add_product_lemmas(equation.form, strides_, done, goal);
    }
    // Products also stand in bounds and in the definitions of quotients.
    const std::set<Monomial> products = monomials_in(completed(goal, context));
    for (const auto& [atom, twin] : twins()) {
      for (Monomial factor : products) {
        if (std::erase(factor, atom) != 1 || factor.empty()) continue;
        const Polynomial other = Polynomial::of(factor) * Polynomial::of({twin});
        if (!products.contains(other.terms().begin()->first)) continue;
        add_product_lemmas(Polynomial::of(factor) * Polynomial::of({atom}) - other, {}, done, goal);
      }
    }
    return contradict(completed(std::move(goal), std::move(context)), race_effort);
  } catch (const TooComplex&) {
    return false;
  }
}

}  // namespace treadle::analysis
