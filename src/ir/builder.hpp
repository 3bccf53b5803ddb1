// Appending nodes to a region, with constants folded as they come.
#pragma once

#include "ir/function.hpp"

namespace treadle::ir {

class Builder {
 public:
  using Body = std::function<void()>;

  Builder(Function& function, Region& region) : function(function), region_(&region) {}

  const Node& operator[](Id id) const { return function[id]; }
  Scalar type_of(Id id) const { return function[id].type; }

  /// Appends `node` as it is, with the builder's location if it has none.
  Id append(Node node);
  /// Appends a node that the function already has.
  void place(Id id) { region_->push_back(id); }
  /// Appends a pure node, unless it folds to a constant or to an earlier node.
  Id pure(Op op, Scalar type, Ids operands);
  /// The same, for an operation whose type follows from its operands.
  Id apply(Op op, Ids operands);

  Id constant(Scalar type, Bits bits) { return function.constant(type, bits); }
  Id boolean(bool value) { return constant(Scalar::boolean, value ? 1 : 0); }
  /// `value` converted to `type`, which may be a float.
  Id number(Scalar type, std::int64_t value);
  Id real(Scalar type, double value);
  Id i64(std::int64_t value) { return number(Scalar::i64, value); }
  Id like(Id other, std::int64_t value) { return number(type_of(other), value); }

  Id add(Id a, Id b) { return apply(Op::add, {a, b}); }
  Id subtract(Id a, Id b) { return apply(Op::subtract, {a, b}); }
  Id multiply(Id a, Id b) { return apply(Op::multiply, {a, b}); }
  Id equal(Id a, Id b) { return apply(Op::equal, {a, b}); }
  Id not_equal(Id a, Id b) { return apply(Op::not_equal, {a, b}); }
  Id less(Id a, Id b) { return apply(Op::less, {a, b}); }
  Id less_equal(Id a, Id b) { return apply(Op::less_equal, {a, b}); }
  Id both(Id a, Id b) { return apply(Op::bit_and, {a, b}); }
  Id either(Id a, Id b) { return apply(Op::bit_or, {a, b}); }
  Id invert(Id a) { return apply(Op::bit_not, {a}); }
  Id select(Id condition, Id a, Id b) { return pure(Op::select, type_of(a), {condition, a, b}); }
  Id convert(Scalar type, Id value) { return pure(Op::convert, type, {value}); }
  Id bitcast(Scalar type, Id value) { return pure(Op::bitcast, type, {value}); }
  Id min(Id a, Id b) { return apply(Op::min, {a, b}); }
  Id max(Id a, Id b) { return apply(Op::max, {a, b}); }
  /// A sum, difference or product that cannot wrap wherever its value is used.
  Id lossless(Op op, Id a, Id b);
  /// The row-major position of `indices` in `shape`, and its inverse.
  Id linearise(std::span<const Id> indices, std::span<const Id> shape);
  Ids delinearise(Id position, std::span<const Id> shape);
  Id product(std::span<const Id> factors);

  Id variable(Id first_value, std::string name, bool is_vector = false);
  Id load(Id storage, std::span<const Id> indices = {});
  Id store(Id storage, Id value, std::span<const Id> indices = {});
  Id load_at(Id storage, Id index) { return load(storage, {&index, 1}); }
  Id store_at(Id storage, Id value, Id index) { return store(storage, value, {&index, 1}); }
  Id update(Op combine, Id storage, Id value, std::span<const Id> indices = {});
  /// An update as a load, an operation and a store.
  void update_in_order(Op combine, Id storage, Id value, std::span<const Id> indices = {});

  /// Runs `body` with `region` as the place where nodes go.
  void inside(Region& region, const Body& body);
  Id branch(Id condition, const Body& taken, const Body& otherwise = {});
  /// A `block` or a `loop`; `body` is given the node to exit.
  Id scope(Op op, const std::function<void(Id self)>& body);
  Id counted(Id begin, Id end, const std::function<void(Id index)>& body);
  Id parallel(const Ids& begins, const Ids& ends, const std::function<void(const Ids&)>& body);
  /// A generated parallel loop over every position of `shape`.
  Id over(const Ids& shape, const std::function<void(const Ids&)>& body);
  /// for (position = begin; position < end; position += step)
  void stride(Id begin, Id end, Id step, const std::function<void(Id position)>& body);
  void exit(Id target);
  void exit_if(Id condition, Id target);

  Function& function;
  Location where;
  bool is_fast = false;

 private:
  Id access(Op op, Scalar type, Ids operands, std::span<const Id> indices);

  Region* region_;
};

/// A constant or an earlier node with the value of the pure `node`, or none.
Id fold(Function& function, const Node& node);

}  // namespace treadle::ir
