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
  result.is_front = false;
  result.is_block = false;
  if (source.is_view()) {
    result.locate = [inner, map](const Ids& indices) { return inner->located(map(indices)); };
  } else {
    result.compute = [inner, map](const Ids& indices) { return inner->compute(map(indices)); };
  }
  if (source.compute_pair) {
    // No map looks at the axis of the parts, so any index can stand there.
    result.compute_pair = [inner, map](const Ids& indices) {
      Ids mapped = map(appended(indices, inner->shape.back()));
      mapped.pop_back();
      return inner->compute_pair(mapped);
    };
  }
  return result;
}

Tensor item_of(const Tensor& source, const Ids& indices) {
  if (indices.empty()) return source;
  return remapped(source, {source.shape.begin() + std::ssize(indices), source.shape.end()},
                  [indices](Ids inner) {
                    inner.insert(inner.begin(), indices.begin(), indices.end());
                    return inner;
                  });
}

Tensor part_of(const Tensor& source, Id last) {
  Tensor part = remapped(source, {source.shape.begin(), source.shape.end() - 1},
                         [last](const Ids& indices) { return appended(indices, last); });
  part.compute_pair = nullptr;
  return part;
}

void compute_in_pairs(ir::Builder& builder, Tensor& result,
                      const std::function<Pair(const Ids&)>& compute) {
  result.shape.push_back(builder.i64(2));
  result.compute_pair = compute;
  result.compute = [&builder, compute](const Ids& indices) {
    const auto [re, im] = compute({indices.begin(), indices.end() - 1});
    return builder.select(builder.equal(indices.back(), builder.i64(0)), re, im);
  };
}

void depend_on(Tensor& result, const Tensor& operand) {
  if (operand.is_view()) result.sources.insert(operand.storage);
  result.sources.insert(operand.sources.begin(), operand.sources.end());
  result.depth = std::max(result.depth, operand.depth + 1);
  result.is_deferred = result.is_deferred || operand.is_deferred;
  result.may_change = result.may_change || operand.may_change;
}

Ids appended(Ids indices, Id last) {
  indices.push_back(last);
  return indices;
}

Pair pair_at(ir::Builder& builder, const Tensor& tensor, const Ids& indices) {
  if (tensor.compute_pair) return tensor.compute_pair(indices);
  return {element(builder, tensor, appended(indices, builder.i64(0))),
          element(builder, tensor, appended(indices, builder.i64(1)))};
}

Id element(ir::Builder& builder, const Tensor& tensor, const Ids& indices) {
  return tensor.is_view() ? builder.load(tensor.storage, tensor.located(indices))
                          : tensor.compute(indices);
}

bool is_vector(const ir::Function& function, const Ids& shape) {
  std::int64_t count = 1;
  const bool has_pairs = !shape.empty() && function.integer(shape.back()) == 2;
  for (const Id extent : std::span(shape).first(shape.size() - (has_pairs ? 1 : 0))) {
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
  const std::ptrdiff_t paired_axes = tensor.compute_pair ? 1 : 0;
  each_position(builder, {tensor.shape.begin(), tensor.shape.end() - paired_axes},
                [&](const Ids& indices) {
                  if (!tensor.compute_pair)
                    return elements.push_back(element(builder, tensor, indices));
                  for (const Id part : tensor.compute_pair(indices)) elements.push_back(part);
                });
  return listed(builder, tensor.type, tensor.shape, std::move(elements));
}

bool same_expression(const ir::Function& function, Id a, Id b) {
  const ir::Node& x = function[a];
  const ir::Node& y = function[b];
  return a == b || (x.op == y.op && x.type == y.type && x.effect() == ir::Effect::pure &&
                    std::equal(x.operands.begin(), x.operands.end(), y.operands.begin(),
                               [&](Id p, Id q) { return same_expression(function, p, q); }));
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
