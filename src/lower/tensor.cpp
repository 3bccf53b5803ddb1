#include "lower/tensor.hpp"

#include <algorithm>
#include <memory>

namespace treadle::lower {
namespace {

using ir::Op;

void add_terms(const ir::Function& function, Id id, Bits factor, int depth,
               std::map<Id, Bits>& sum) {
  const ir::Node& node = function[id];
  if (node.op == Op::constant) {
    sum[Id::none] += factor * node.number;
  } else if (depth > 0 && (node.op == Op::add || node.op == Op::subtract)) {
    add_terms(function, node.operands[0], factor, depth - 1, sum);
    add_terms(function, node.operands[1], node.op == Op::add ? factor : -factor, depth - 1, sum);
  } else {
    sum[id] += factor;
  }
}

}  // namespace

Tensor scalar_tensor(Scalar type, Id value) {
  return {.type = type, .compute = [value](const Ids&) { return value; }};
}

Tensor whole_of(const ir::Function& function, Id storage, bool may_change) {
  const ir::Node& node = function[storage];
  return {.type = node.type,
          .shape = node.is_array() ? node.operands : Ids(),
          .storage = storage,
          .may_change = may_change};
}

Tensor listed(ir::Builder& builder, Scalar type, Ids shape, Ids elements) {
  if (elements.empty()) elements.push_back(builder.constant(type, 0));
  const auto choose = [&builder, shape, elements = std::move(elements)](const Ids& indices) {
    const Id position = builder.linearise(indices, shape);
    if (const auto known = builder.function.constant_bits(position)) {
      return elements[*known < elements.size() ? *known : 0];
    }
    Id chosen = elements[0];
    for (std::size_t i = 1; i < elements.size(); ++i) {
      const Id is_here = builder.equal(position, builder.constant(Scalar::i64, i));
      chosen = builder.select(is_here, elements[i], chosen);
    }
    return chosen;
  };
  return {.type = type, .shape = std::move(shape), .compute = choose};
}

Tensor remapped(const Tensor& source, Ids shape, const std::function<Ids(const Ids&)>& map) {
  const auto inner = std::make_shared<const Tensor>(source);
  Tensor result = source;
  result.shape = std::move(shape);
  if (source.is_view()) {
    result.locate = [inner, map](const Ids& indices) { return inner->located(map(indices)); };
  } else {
    result.compute = [inner, map](const Ids& indices) { return inner->compute(map(indices)); };
  }
  return result;
}

Id element(ir::Builder& builder, const Tensor& tensor, const Ids& indices) {
  return tensor.is_view() ? builder.load(tensor.storage, tensor.located(indices))
                          : tensor.compute(indices);
}

bool is_vector(const ir::Function& function, const Ids& shape) {
  std::int64_t count = 1;
  for (const Id extent : shape) {
    const std::int64_t length = function.integer(extent).value_or(-1);
    if (length < 0 || length > max_vector_elements) return false;
    count *= length;
  }
  return count <= max_vector_elements;
}

void each_position(ir::Builder& builder, const Ids& shape,
                   const std::function<void(const Ids&)>& visit) {
  if (shape.empty()) return visit({});
  const std::int64_t count = *builder.function.integer(builder.product(shape));
  for (std::int64_t i = 0; i < count; ++i) visit(builder.delinearise(builder.i64(i), shape));
}

Tensor settled(ir::Builder& builder, const Tensor& tensor) {
  if (tensor.shape.empty()) return scalar_tensor(tensor.type, element(builder, tensor));
  if (!is_vector(builder.function, tensor.shape)) return tensor;
  Ids elements;
  each_position(builder, tensor.shape,
                [&](const Ids& indices) { elements.push_back(element(builder, tensor, indices)); });
  return listed(builder, tensor.type, tensor.shape, std::move(elements));
}

bool same_sum(const ir::Function& function, Id a, Id b) {
  constexpr int depth = 8;
  std::map<Id, Bits> difference;
  add_terms(function, a, 1, depth, difference);
  add_terms(function, b, -Bits{1}, depth, difference);
  return std::all_of(difference.begin(), difference.end(),
                     [](const auto& term) { return term.second == 0; });
}

}  // namespace treadle::lower
