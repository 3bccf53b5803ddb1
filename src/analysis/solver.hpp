// Shows that constraints on integers have no solution.
#pragma once

#include "analysis/polynomial.hpp"

namespace treadle::analysis {

/// `form >= 0`, or `form == 0`.
struct Constraint {
  Polynomial form;
  bool is_equation = false;
};

inline Constraint at_most(const Polynomial& a, const Polynomial& b) { return {b - a}; }
inline Constraint below(const Polynomial& a, const Polynomial& b) { return {b - a - 1}; }
inline Constraint equals(const Polynomial& a, const Polynomial& b) { return {a - b, true}; }

/// Constraints that all hold.
using Case = std::vector<Constraint>;
/// Cases of which one holds.
using Fact = std::vector<Case>;

/// True only if no integers satisfy all of `facts`. Each monomial counts as an unknown of its own,
/// and at most `effort` systems are tried, so false means "not shown".
bool contradict(const std::vector<Fact>& facts, int effort);

}  // namespace treadle::analysis
