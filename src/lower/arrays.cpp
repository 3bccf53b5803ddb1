// Operations element by element, with broadcasting.
#include <algorithm>
#include <memory>

#include "lower/lowering.hpp"

namespace treadle::lower {

using ir::Op;

Id Lowering::operate(Op op, Scalar type, Ids operands) {
  const Scalar source = builder_.type_of(operands[0]);
  if (is_integer(source) && (op == Op::divide || op == Op::remainder)) {
    require(builder_.not_equal(operands[1], builder_.constant(source, 0)), "division by zero");
  }
  if (is_integer(source) && op == Op::fma) {
    return builder_.add(builder_.multiply(operands[0], operands[1]), operands[2]);
  }
  const Id result = builder_.pure(op, type, operands);
  // Devices make different NaNs, and a program must not be able to tell. The library takes care.
  const bool could_tell = op == Op::bitcast && is_float(source) && !is_float(type);
  if (!could_tell || is_in_library(builder_.where)) return result;
  const Bits quiet_nan = source == Scalar::f32 ? 0x7FC0'0000 : 0x7FF8'0000'0000'0000;
  return builder_.select(builder_.equal(operands[0], operands[0]), result,
                         builder_.constant(type, quiet_nan));
}

Ids Lowering::broadcast_shape(const Ids& a, const Ids& b) {
  const Id one = builder_.i64(1);
  Ids result = a;
  if (b.size() > a.size()) result.insert(result.begin(), b.size() - a.size(), one);
  for (std::size_t axis = 0; axis < b.size(); ++axis) {
    Id& extent = result[result.size() - b.size() + axis];
    const Id other = b[axis];
    if (other == one || same_sum(function_, extent, other)) continue;
    const Id either_is_one =
        builder_.either(builder_.equal(extent, one), builder_.equal(other, one));
    require(builder_.either(builder_.equal(extent, other), either_is_one), "arrays of shapes ", a,
            " and ", b, " cannot be combined");
    extent = function_.integer(other) ? other
                                      : builder_.select(builder_.equal(extent, one), other, extent);
  }
  return result;
}

/// The last `element_axes` axes belong to a field of a record, and are not broadcast.
Tensor Lowering::stretched(const Tensor& tensor, const Ids& shape, std::size_t element_axes) {
  const std::size_t skipped = shape.size() - tensor.shape.size();
  // A named value is worked out once, however often it is repeated.
  if (skipped > 0 && tensor.is_deferred && tensor.shape.size() > element_axes)
    return stretched(kept(tensor), shape, element_axes);
  Ids strides;
  for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    const Id extent = tensor.shape[axis];
    const bool is_full = axis + element_axes >= tensor.shape.size() ||
                         same_sum(function_, extent, shape[skipped + axis]);
    strides.push_back(
        is_full ? builder_.i64(1)
                : builder_.convert(Scalar::i64, builder_.not_equal(extent, builder_.i64(1))));
  }
  if (skipped == 0 &&
      std::count(strides.begin(), strides.end(), builder_.i64(1)) == std::ssize(strides)) {
    return tensor;
  }
  return remapped(tensor, shape, [this, skipped, strides](const Ids& indices) {
    Ids inner;
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
      inner.push_back(builder_.multiply(indices[skipped + axis], strides[axis]));
    }
    return inner;
  });
}

/// `tensor` broadcast to the `shape` of a place.
Tensor Lowering::fitted(const Tensor& tensor, const Ids& shape, std::size_t element_axes) {
  Tensor source = tensor;
  for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    const Id wanted = shape[shape.size() - tensor.shape.size() + axis];
    if (tensor.shape[axis] == builder_.i64(1) || same_sum(function_, tensor.shape[axis], wanted))
      continue;
    require(builder_.equal(tensor.shape[axis], wanted), "an array of shape ", tensor.shape,
            " cannot be assigned to one of shape ", shape);
    source.shape[axis] = wanted;
  }
  return stretched(source, shape, element_axes);
}

/// The value of an element-wise operation at one position.
Parts Lowering::item_result(const Term& term, const std::vector<Parts>& operands,
                            const Ids& indices) {
  if (term.kind == Kind::mapped_call) {
    std::vector<Parts> arguments = operands;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      for (Tensor& leaf : arguments[i]) {
        if (term[i].type.is_array()) leaf = settled(builder_, item_of(leaf, indices));
        leaf.may_change = false;
      }
    }
    return expand(callee(term), std::move(arguments), term.where, &term);
  }
  std::array<Ids, 2> inputs;  // for each part of the result
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Tensor& operand = operands[i][0];
    const Ids at = term[i].type.is_array() ? indices : Ids();
    const bool is_complex = term[i].type.is_complex();
    const Pair parts =
        is_complex ? pair_at(builder_, operand, at) : Pair{element(builder_, operand, at)};
    inputs[0].push_back(parts[0]);
    inputs[1].push_back(parts[is_complex ? 1 : 0]);
  }
  const Scalar type = term.type.scalar;
  if (term.is_mirrored) std::swap(inputs[0][0], inputs[0][1]);
  if (!term.type.is_complex()) return {scalar_tensor(type, operate(term.op, type, inputs[0]))};
  const Ids parts = term.kind == Kind::complex
                        ? Ids{inputs[0].front(), inputs[0].back()}
                        : Ids{operate(term.op, type, inputs[0]), operate(term.op, type, inputs[1])};
  return {listed(builder_, type, {builder_.i64(2)}, parts)};
}

Parts Lowering::elementwise(const Term& term) {
  std::vector<Parts> operands = values(term.operands);
  const auto own_axes = [&](std::size_t i) { return std::ssize(term[i].type.shape); };
  if (term.is_unbroadcast) {
    Id& first = operands[0][0].shape[0];
    Id& second = operands[1][0].shape[0];
    require(builder_.equal(first, second), "the arrays have ", first, " and ", second, " elements");
    first = second = function_.integer(second) ? second : first;
  }
  Tensor result{.type = term.type.scalar};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!term[i].type.is_array()) continue;
    const Ids& shape = operands[i][0].shape;
    result.shape = broadcast_shape(result.shape, {shape.begin(), shape.begin() + own_axes(i)});
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    for (Tensor& leaf : operands[i]) {
      Ids shape = result.shape;
      shape.insert(shape.end(), leaf.shape.begin() + own_axes(i), leaf.shape.end());
      if (term[i].type.is_array()) {
        leaf = stretched(leaf, shape, shape.size() - result.shape.size());
      } else if (!leaf.is_view() && !is_vector(function_, leaf.shape)) {
        leaf = kept(leaf);
      }
      depend_on(result, leaf);
    }
  }
  const auto shared = std::make_shared<const std::vector<Parts>>(std::move(operands));
  const auto item = [this, &term, shared, written = context()](const Ids& indices) {
    const Within within(*this, written);
    return item_result(term, *shared, indices);
  };
  if (term.type.kind == Type::Kind::record) {
    // The fields are written in one loop, so that the function runs once for each element.
    std::vector<Ids> all = shapes(term.type.element(), {});
    for (Ids& shape : all) shape.insert(shape.begin(), result.shape.begin(), result.shape.end());
    Parts fields = allocate(term.type, all, "");
    each_element(result.shape, [&](const Ids& indices) {
      const Parts parts = item(indices);
      for (std::size_t i = 0; i < parts.size(); ++i) write(item_of(fields[i], indices), parts[i]);
    });
    return fields;
  }
  if (term.type.is_complex()) {
    compute_in_pairs(builder_, result, [this, item](const Ids& indices) {
      return pair_at(builder_, item(indices)[0], {});
    });
  } else {
    result.compute = [this, item](const Ids& indices) {
      return element(builder_, item(indices)[0]);
    };
  }
  return {settled(builder_, result)};
}

void Lowering::each_element(const Ids& shape, const std::function<void(const Ids&)>& visit) {
  if (is_vector(function_, shape)) return each_position(builder_, shape, visit);
  ++parallel_depth_;
  builder_.over(shape, visit);
  --parallel_depth_;
}

void Lowering::each_value(const Tensor& source, const std::function<void(const Ids&, Id)>& visit) {
  if (!source.compute_pair) {
    return each_element(source.shape, [&](const Ids& indices) {
      visit(indices, element(builder_, source, indices));
    });
  }
  each_element({source.shape.begin(), source.shape.end() - 1}, [&](const Ids& indices) {
    const Pair parts = source.compute_pair(indices);
    for (const int part : {0, 1}) visit(appended(indices, builder_.i64(part)), parts[part]);
  });
}

}  // namespace treadle::lower
