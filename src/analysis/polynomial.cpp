#include "analysis/polynomial.hpp"

#include <algorithm>
#include <iterator>

namespace treadle::analysis {
namespace {

constexpr std::size_t max_terms = 64;
constexpr std::size_t max_degree = 8;

}  // namespace

Polynomial Polynomial::of(Monomial monomial, std::int64_t coefficient) {
  Polynomial result;
  std::sort(monomial.begin(), monomial.end());
  result.add(monomial, coefficient);
  return result;
}

std::int64_t Polynomial::constant() const {
  return !terms_.empty() && terms_.begin()->first.empty() ? terms_.begin()->second : 0;
}

void Polynomial::add(const Monomial& monomial, std::int64_t coefficient) {
  if (coefficient == 0) return;
  std::int64_t& sum = terms_[monomial];
  if (__builtin_add_overflow(sum, coefficient, &sum) || terms_.size() > max_terms ||
      monomial.size() > max_degree) {
    throw TooComplex{};
  }
  if (sum == 0) terms_.erase(monomial);
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
  for (const auto& [monomial, coefficient] : b.terms_) a.add(monomial, coefficient);
  return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial result;
  for (const auto& [left, left_coefficient] : a.terms_) {
    for (const auto& [right, right_coefficient] : b.terms_) {
      Monomial monomial;
      std::merge(left.begin(), left.end(), right.begin(), right.end(),
                 std::back_inserter(monomial));
      std::int64_t coefficient = 0;
      if (__builtin_mul_overflow(left_coefficient, right_coefficient, &coefficient))
        throw TooComplex{};
      result.add(monomial, coefficient);
    }
  }
  return result;
}

}  // namespace treadle::analysis
