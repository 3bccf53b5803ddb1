#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace treadle::analysis {

/// An unknown integer.
using Atom = int;
/// A product of atoms in ascending order; the empty one is 1.
using Monomial = std::vector<Atom>;

/// Thrown when a coefficient or the number of terms grows past what is kept.
struct TooComplex {};

class Polynomial {
 public:
  Polynomial(std::int64_t constant = 0) { add({}, constant); }
  static Polynomial of(Monomial monomial, std::int64_t coefficient = 1);

  const std::map<Monomial, std::int64_t>& terms() const { return terms_; }
  bool is_constant() const {
    return terms_.empty() || (terms_.size() == 1 && terms_.begin()->first.empty());
  }
  std::int64_t constant() const;

  friend Polynomial operator+(Polynomial a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + b * -1; }
  friend bool operator==(const Polynomial& a, const Polynomial& b) { return a.terms_ == b.terms_; }
  friend bool operator<(const Polynomial& a, const Polynomial& b) { return a.terms_ < b.terms_; }

 private:
  void add(const Monomial& monomial, std::int64_t coefficient);

  std::map<Monomial, std::int64_t> terms_;
};

}  // namespace treadle::analysis
