#include "ir/function.hpp"

#include <algorithm>

namespace treadle::ir {

Id Function::add(Node node) {
  nodes_.push_back(std::move(node));
  return static_cast<Id>(nodes_.size() - 1);
}

Id Function::constant(Scalar type, Bits bits) {
  bits = wrap(type, bits);
  Id& id = constants_[{type, bits}];
  if (id == Id::none) id = add({.op = Op::constant, .type = type, .number = bits});
  return id;
}

std::optional<Bits> Function::constant_bits(Id id) const {
  const Node& node = (*this)[id];
  return node.op == Op::constant ? std::optional(node.number) : std::nullopt;
}

std::optional<std::int64_t> Function::integer(Id id) const {
  const Node& node = (*this)[id];
  const auto value = static_cast<std::int64_t>(node.number);
  if (node.op != Op::constant || !is_integer(node.type)) return std::nullopt;
  return value >= 0 || is_signed(node.type) ? std::optional(value) : std::nullopt;
}

std::optional<std::int64_t> Function::constant_count(Id array) const {
  std::int64_t count = 1;
  for (const Id operand : (*this)[array].operands) {
    const auto extent = integer(operand);
    if (!extent || *extent < 0 || __builtin_mul_overflow(count, *extent, &count)) {
      return std::nullopt;
    }
  }
  return count;
}

bool Function::has_vector_operand(const Node& node) const {
  return std::any_of(node.operands.begin(), node.operands.end(),
                     [&](Id operand) { return (*this)[operand].is_vector; });
}

Bits Function::add_message(Message message) {
  messages.push_back(std::move(message));
  return messages.size() - 1;
}

}  // namespace treadle::ir
