#include "ir/builder.hpp"

#include <utility>

namespace treadle::ir {

Id Builder::append(Node node) {
  if (node.where.file == nullptr) node.where = where;
  node.is_fast = node.is_fast || is_fast;
  const Id id = function.add(std::move(node));
  place(id);
  return id;
}

Id Builder::pure(Op op, Scalar type, Ids operands) {
  Node node{.op = op, .type = type, .operands = std::move(operands)};
  node.is_vector = is_arithmetic(op) ? function.has_vector_operand(node)
                                     : op == Op::lane_index || op == Op::lane_rank;
  const Id folded = fold(function, node);
  return folded != Id::none ? folded : append(std::move(node));
}

Id Builder::apply(Op op, Ids operands) {
  const Scalar type =
      info(op).typing == Typing::compares ? Scalar::boolean : type_of(operands.back());
  return pure(op, type, std::move(operands));
}

Id Builder::number(Scalar type, std::int64_t value) {
  const Bits bits = to_bits(value);
  return constant(type, evaluate(Op::convert, type, Scalar::i64, &bits));
}

Id Builder::real(Scalar type, double value) {
  const Bits bits = to_bits(value);
  return constant(type, evaluate(Op::convert, type, Scalar::f64, &bits));
}

Id Builder::lossless(Op op, Id a, Id b) {
  const std::size_t earlier_nodes = function.size();
  const Id result = apply(op, {a, b});
  if (function.size() > earlier_nodes && function[result].op == op) {
    function[result].is_lossless = true;
  }
  return result;
}

Id Builder::linearise(std::span<const Id> indices, std::span<const Id> shape) {
  Id position = i64(0);
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const std::size_t earlier_nodes = function.size();
    const Id rows = multiply(position, shape[axis]);
    if (function.size() > earlier_nodes) function[rows].is_generated = true;
    position = add(rows, indices[axis]);
  }
  return position;
}

Ids Builder::delinearise(Id position, std::span<const Id> shape) {
  Ids indices(shape.size());
  for (std::size_t axis = shape.size() - 1; axis > 0; --axis) {
    indices[axis] = apply(Op::remainder, {position, shape[axis]});
    position = apply(Op::divide, {position, shape[axis]});
  }
  indices[0] = position;
  return indices;
}

Id Builder::product(std::span<const Id> factors) {
  Id total = factors.empty() ? i64(1) : like(factors[0], 1);
  for (const Id factor : factors) total = multiply(total, factor);
  return total;
}

Id Builder::variable(Id first_value, std::string name, bool is_vector) {
  return append({.op = Op::variable,
                 .type = type_of(first_value),
                 .operands = {first_value},
                 .is_vector = is_vector,
                 .name = std::move(name)});
}

Id Builder::access(Op op, Scalar type, Ids operands, std::span<const Id> indices) {
  operands.insert(operands.end(), indices.begin(), indices.end());
  const bool is_vector = function[operands[0]].is_vector;
  return append({.op = op, .type = type, .operands = std::move(operands), .is_vector = is_vector});
}

Id Builder::load(Id storage, std::span<const Id> indices) {
  return access(Op::load, type_of(storage), {storage}, indices);
}

Id Builder::store(Id storage, Id value, std::span<const Id> indices) {
  return access(Op::store, type_of(storage), {storage, value}, indices);
}

Id Builder::update(Op combine, Id storage, Id value, std::span<const Id> indices) {
  const Id id = access(Op::update, type_of(storage), {storage, value}, indices);
  function[id].combine = combine;
  return id;
}

void Builder::update_in_order(Op combine, Id storage, Id value, std::span<const Id> indices) {
  store(storage, apply(combine, {load(storage, indices), value}), indices);
}

void Builder::inside(Region& region, const Body& body) {
  Region* outer = std::exchange(region_, &region);
  if (body) body();
  region_ = outer;
}

Id Builder::branch(Id condition, const Body& taken, const Body& otherwise) {
  const Id id = append({.op = Op::branch, .operands = {condition}});
  inside(function[id].body, taken);
  inside(function[id].otherwise, otherwise);
  return id;
}

Id Builder::scope(Op op, const std::function<void(Id)>& body) {
  const Id id = append({.op = op});
  inside(function[id].body, [&] { body(id); });
  return id;
}

Id Builder::counted(Id begin, Id end, const std::function<void(Id)>& body) {
  return scope(Op::counted, [&](Id) {
    body(append({.op = Op::index, .type = type_of(begin), .operands = {begin, end}}));
  });
}

Id Builder::parallel(const Ids& begins, const Ids& ends,
                     const std::function<void(const Ids&)>& body) {
  return scope(Op::parallel, [&](Id self) {
    function[self].number = ends.size();
    Ids indices;
    for (std::size_t axis = 0; axis < ends.size(); ++axis) {
      indices.push_back(append(
          {.op = Op::index, .type = type_of(ends[axis]), .operands = {begins[axis], ends[axis]}}));
    }
    body(indices);
  });
}

Id Builder::over(const Ids& shape, const std::function<void(const Ids&)>& body) {
  const Id id = parallel(Ids(shape.size(), i64(0)), shape, body);
  function[id].is_generated = true;
  return id;
}

void Builder::stride(Id begin, Id end, Id step, const std::function<void(Id)>& body) {
  const Id next = variable(begin, "position");
  scope(Op::loop, [&](Id self) {
    const Id position = load(next);
    exit_if(less_equal(end, position), self);
    body(position);
    store(next, add(position, step));
  });
}

void Builder::exit(Id target) { append({.op = Op::exit, .number = static_cast<Bits>(target)}); }

void Builder::exit_if(Id condition, Id target) {
  branch(condition, [&] { exit(target); });
}

}  // namespace treadle::ir
