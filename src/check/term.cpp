#include "check/term.hpp"

#include <algorithm>

namespace treadle::check {

bool contains(const Term& term, const std::function<bool(const Term&)>& matches) {
  return matches(term) || std::any_of(term.operands.begin(), term.operands.end(),
                                      [&](const Term& part) { return contains(part, matches); });
}

bool may_assign(const Term& term) {
  return contains(term, [](const Term& part) {
    for (std::size_t i = 0; i < part.operands.size(); ++i) {
      if (assigns_operand(part, i)) return true;
    }
    return false;
  });
}

bool commutes(ir::Op op) {
  using ir::Op;
  return op == Op::add || op == Op::multiply || op == Op::min || op == Op::max ||
         op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor;
}

bool assigns_operand(const Term& term, std::size_t operand) {
  switch (term.kind) {
    case Kind::call: return term.callee->parameter(operand).is_assignable();
    case Kind::swap: return true;
    case Kind::assign:
    case Kind::update:
    case Kind::combine:
    case Kind::atomic:
    case Kind::exchange: return operand == 0;
    default: return false;
  }
}

const Term& root_of(const Term& place) {
  const bool is_view = place.kind == Kind::field || place.kind == Kind::index ||
                       place.kind == Kind::transpose || place.kind == Kind::reshape ||
                       place.kind == Kind::conform;
  return is_view ? root_of(place[0]) : place;
}

}  // namespace treadle::check
