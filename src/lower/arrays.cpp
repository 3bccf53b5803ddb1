// Operations element by element, with broadcasting, and the reductions that end them.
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
  const SourceFile* file = builder_.where.file;
  if (!could_tell || (file != nullptr && file->is_library)) return result;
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

Tensor Lowering::elementwise(const Term& term) {
  std::vector<Parts> operands = values(term.operands);
  const auto own_axes = [&](std::size_t i) { return std::ssize(term[i].type.shape); };
  if (term.is_unbroadcast) {
    require(builder_.equal(operands[0][0].shape[0], operands[1][0].shape[0]), "the arrays have ",
            operands[0][0].shape[0], " and ", operands[1][0].shape[0], " elements");
    if (function_.integer(operands[1][0].shape[0])) operands[0][0].shape = operands[1][0].shape;
    operands[1][0].shape = operands[0][0].shape;
  }
  Tensor result{.type = term.type.scalar};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Ids& shape = operands[i][0].shape;
    result.shape = broadcast_shape(result.shape, {shape.begin(), shape.begin() + own_axes(i)});
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    for (Tensor& leaf : operands[i]) {
      Ids shape = result.shape;
      shape.insert(shape.end(), leaf.shape.begin() + own_axes(i), leaf.shape.end());
      leaf = stretched(leaf, shape, shape.size() - result.shape.size());
      result.may_change = result.may_change || leaf.may_change;
    }
  }
  const auto shared = std::make_shared<const std::vector<Parts>>(std::move(operands));
  result.compute = [this, &term, shared, written = context()](const Ids& indices) {
    const Within within(*this, written);
    if (term.kind == Kind::primitive) {
      Ids elements;
      for (const Parts& operand : *shared)
        elements.push_back(element(builder_, operand[0], indices));
      if (term.is_mirrored) std::swap(elements[0], elements[1]);
      return operate(term.op, term.type.scalar, std::move(elements));
    }
    std::vector<Parts> arguments = *shared;
    for (Parts& argument : arguments) {
      for (Tensor& leaf : argument) {
        const Ids rest(leaf.shape.begin() + std::ssize(indices), leaf.shape.end());
        leaf = settled(builder_, remapped(leaf, rest, [&](Ids inner) {
                         inner.insert(inner.begin(), indices.begin(), indices.end());
                         return inner;
                       }));
      }
    }
    return element(builder_, expand(callee(term), std::move(arguments), term)[0]);
  };
  return settled(builder_, result);
}

Id Lowering::reduction(const Term& term) {
  const Tensor source = view(term[0])[0];
  const bool is_extreme = term.op == Op::min || term.op == Op::max;
  if (is_extreme) {
    require(builder_.not_equal(builder_.product(source.shape), builder_.i64(0)),
            "an empty array has no ", term.op == Op::min ? "minimum" : "maximum");
  }
  const Id start = is_extreme && is_float(source.type)
                       ? builder_.constant(source.type, ~Bits{0} >> (65 - width_of(source.type)))
                       : builder_.constant(source.type, ir::identity(term.op, source.type));
  if (is_vector(function_, source.shape)) {
    Id total = Id::none;
    each_position(builder_, source.shape, [&](const Ids& indices) {
      const Id next = element(builder_, source, indices);
      total = total == Id::none ? next : builder_.apply(term.op, {total, next});
    });
    return total == Id::none ? start : total;
  }
  const Id total = builder_.variable(start, "total");
  each_element(source.shape, [&](const Ids& indices) {
    builder_.update(term.op, total, element(builder_, source, indices));
  });
  return builder_.load(total);
}

void Lowering::each_element(const Ids& shape, const std::function<void(const Ids&)>& visit) {
  if (is_vector(function_, shape)) return each_position(builder_, shape, visit);
  ++parallel_depth_;
  builder_.over(shape, visit);
  --parallel_depth_;
}

}  // namespace treadle::lower
