#include <fmt/core.h>

#include <stdexcept>

#include "ir/inspect.hpp"

namespace treadle::ir {
namespace {

class Verifier {
 public:
  Verifier(const Function& function, std::string_view after) : function_(function), after_(after) {}

  void region(const Region& nodes) {
    for (const Id id : nodes) {
      require(state_[id] == State::unseen, id, "stands in two places");
      node(id, function_[id]);
      state_[id] = State::open;
      region(function_[id].body);
      region(function_[id].otherwise);
      if (function_[id].effect() == Effect::controls) state_[id] = State::closed;
    }
    for (const Id id : nodes) state_[id] = State::closed;
  }

 private:
  enum class State { unseen, open, closed };

  void require(bool holds, Id id, std::string_view fault) const {
    if (holds) return;
    throw std::logic_error(fmt::format("after {}, the {} %{} from {} {}", after_,
                                       info(function_[id].op).name, static_cast<int>(id),
                                       function_[id].where.place(), fault));
  }

  void node(Id id, const Node& node) {
    const OpInfo& rules = info(node.op);
    const auto type = [&](std::size_t operand) { return function_[node.operands[operand]].type; };
    require(rules.arity < 0 || rules.arity == static_cast<int>(node.operands.size()), id,
            "has the wrong number of operands");
    for (const Id operand : node.operands) {
      require(operand != Id::none && (function_[operand].effect() == Effect::floating ||
                                      state_[operand] == State::open),
              id, "uses a value that is out of scope");
      if (rules.typing == Typing::own) continue;
      require(function_[operand].type == (rules.typing == Typing::same ? node.type : type(0)), id,
              "mixes types");
    }
    switch (node.op) {
      case Op::exit: return require(state_[node.target()] == State::open, id, "has no target");
      case Op::select:
        require(type(1) == node.type && type(2) == node.type, id, "mixes types");
        [[fallthrough]];
      case Op::branch:
      case Op::check: return require(type(0) == Scalar::boolean, id, "needs a condition");
      case Op::store:
      case Op::update: require(type(1) == node.type, id, "stores another type"); [[fallthrough]];
      case Op::load: {
        const Node& storage = function_[node.operands[0]];
        const std::size_t axes =
            function_.stage == Function::Stage::memory ? 1 : storage.operands.size();
        require(storage.is_array() || storage.op == Op::variable, id, "names no storage");
        return require(node.subscripts().size() == (storage.is_array() ? axes : 0), id,
                       "has the wrong number of indices");
      }
      default: return;
    }
  }

  const Function& function_;
  std::string_view after_;
  SideTable<State> state_;
};

}  // namespace

void verify(const Function& function, std::string_view after) {
  Verifier(function, after).region(function.body);
}

}  // namespace treadle::ir
