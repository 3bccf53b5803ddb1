// The questions that a Model answers.
#include <algorithm>

#include "analysis/model.hpp"

namespace treadle::analysis {
namespace {

constexpr int bounds_effort = 60;
constexpr int race_effort = 6000;

/// What the solver does not know of products: with `equation` as `factor * cofactor + rest`, a
/// cofactor other than 0 moves the sum by at least a whole factor. This tells rows of `y * w + x`
/// apart.
void add_product_lemmas(const Polynomial& equation, std::set<std::pair<Atom, Polynomial>>& done,
                        std::vector<Fact>& facts) {
  std::map<Atom, Polynomial> cofactors;
  for (const auto& [monomial, coefficient] : equation.terms()) {
    for (std::size_t i = 0; i < monomial.size(); ++i) {
      if (i > 0 && monomial[i] == monomial[i - 1]) continue;
      Monomial rest = monomial;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(i));
      cofactors[monomial[i]] = cofactors[monomial[i]] + Polynomial::of(rest, coefficient);
    }
  }
  for (const auto& [atom, cofactor] : cofactors) {
    const bool is_difference = cofactor.terms().size() > 1;
    if (!is_difference || done.size() > 12 || !done.emplace(atom, cofactor).second) continue;
    const Polynomial factor = Polynomial::of({atom});
    const Polynomial product = factor * cofactor;
    const Constraint is_positive = below(0, factor);
    const Constraint is_negative = below(factor, 0);
    facts.push_back({{equals(cofactor, 0), equals(product, 0)},
                     {equals(factor, 0), equals(product, 0)},
                     {is_positive, below(0, cofactor), at_most(factor, product)},
                     {is_positive, below(cofactor, 0), at_most(product + factor, 0)},
                     {is_negative, below(0, cofactor), at_most(product, factor)},
                     {is_negative, below(cofactor, 0), at_most(0, product + factor)}});
    add_product_lemmas(cofactor, done, facts);
  }
}

}  // namespace

std::optional<std::int64_t> Model::distance(ir::Id from, ir::Id to) {
  try {
    const Polynomial difference = value(to, 0) - value(from, 0);
    if (difference.is_constant()) return difference.constant();
    return std::nullopt;
  } catch (const TooComplex&) {
    return std::nullopt;
  }
}

bool Model::proves(const Guards& guards, ir::Id condition) {
  const ir::Node& node = function_[condition];
  if (node.op == ir::Op::in_range &&
      ranges_[node.operands[0]].within({0, ranges_[node.operands[1]].low - 1})) {
    return true;
  }
  try {
    Facts context;
    for (std::size_t i = guards.size() - std::min(guards.size(), max_guards); i < guards.size();
         ++i) {
      for (Fact& fact : facts_of(guards[i], 0)) context.push_back(std::move(fact));
    }
    return contradict(completed(facts_of({condition, false}, 0), std::move(context)),
                      bounds_effort);
  } catch (const TooComplex&) {
    return false;
  }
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

    std::set<std::pair<Atom, Polynomial>> done;
    for (const Constraint& equation : same_element) add_product_lemmas(equation.form, done, goal);
    // The two iterations' quotients by one divisor compare in the same way.
    for (const auto& [key, atom] : atoms_) {
      for (const auto& [other_key, other] : atoms_) {
        if (std::get<0>(key) != ir::Op::divide || std::get<0>(other_key) != ir::Op::divide ||
            atom >= other || std::get<3>(key).size() != 2 || std::get<3>(other_key).size() != 2) {
          continue;
        }
        const Polynomial& divisor = std::get<3>(key)[1];
        if (divisor.is_constant() || !(divisor == std::get<3>(other_key)[1])) continue;
        add_product_lemmas(divisor * (Polynomial::of({atom}) - Polynomial::of({other})), done,
                           goal);
      }
    }
    Facts context;
    for (const int iteration : {0, 1}) {
      for (const Guard& guard : (iteration == 0 ? first : second).guards) {
        for (Fact& fact : facts_of(guard, iteration)) context.push_back(std::move(fact));
      }
    }
    return contradict(completed(std::move(goal), std::move(context)), race_effort);
  } catch (const TooComplex&) {
    return false;
  }
}

}  // namespace treadle::analysis
