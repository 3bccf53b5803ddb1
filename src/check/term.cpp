#include "check/term.hpp"

#include <algorithm>

namespace treadle::check {

bool contains(const Term& term, const std::function<bool(const Term&)>& matches) {
  return matches(term) || std::any_of(term.operands.begin(), term.operands.end(),
                                      [&](const Term& part) { return contains(part, matches); });
}

bool may_assign(const Term& term) {
  return contains(term, [](const Term& part) {
    for (std::size_t i = 0; part.kind == Kind::call && i < part.operands.size(); ++i) {
      if (part.callee->parameter(i).is_assignable()) return true;
    }
    return part.kind == Kind::assign || part.kind == Kind::update || part.kind == Kind::swap ||
           part.kind == Kind::atomic || part.kind == Kind::exchange;
  });
}

}  // namespace treadle::check
