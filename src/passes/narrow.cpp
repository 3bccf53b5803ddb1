#include "passes/narrow.hpp"

#include <algorithm>
#include <utility>

#include "analysis/ranges.hpp"
#include "ir/traverse.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

/// Gives every i64 a twin that holds its low half. What is not needed is removed afterwards.
class Narrower {
 public:
  explicit Narrower(Function& function) : function_(function), ranges_(function) {
    ranges_.freeze();
  }

  void region(Region& nodes) {
    Builder b(function_, nodes);
    Ids after_indices;
    for (const Id id : std::exchange(nodes, {})) {
      Node& node = function_[id];
      b.where = node.where;
      if (node.op == Op::index) {
        index(b, id, after_indices);
        continue;
      }
      for (const Id widened : std::exchange(after_indices, {})) b.place(widened);
      region(node.body);
      region(node.otherwise);
      use_twins(node);
      const bool is_value = node.has_value() && !node.is_array() && node.op != Op::variable;
      if (is_value && is_wide(id)) {
        value(b, id);
      } else {
        b.place(id);
      }
    }
  }

 private:
  bool is_wide(Id id) const { return function_[id].type == Scalar::i64; }
  bool fits(Id id) { return ranges_[id].within(analysis::Range::of(Scalar::i32)); }
  bool all_fit(const Node& node) {
    return std::all_of(node.operands.begin(), node.operands.end(),
                       [&](Id operand) { return is_wide(operand) && fits(operand); });
  }
  Id twin(Id id) {
    const auto bits = function_.constant_bits(id);
    return bits ? function_.constant(Scalar::i32, *bits) : twins_[id];
  }
  void widen_twin(Id id) {
    Node& node = function_[id];
    node = {.op = Op::convert, .type = Scalar::i64, .operands = {twins_[id]}, .where = node.where};
  }

  void index(Builder& b, Id id, Ids& after_indices) {
    Node& node = function_[id];
    if (is_wide(id) && all_fit(node)) {
      twins_[id] = b.append({.op = Op::index,
                             .type = Scalar::i32,
                             .operands = {twin(node.operands[0]), twin(node.operands[1])},
                             .name = node.name});
      widen_twin(id);
      after_indices.push_back(id);
      return;
    }
    b.place(id);
    if (is_wide(id)) b.inside(after_indices, [&] { twins_[id] = b.convert(Scalar::i32, id); });
  }

  void use_twins(Node& node) {
    if (node.is_access() && !node.subscripts().empty()) {
      node.operands.back() = twin(node.operands.back());
    } else if (node.op == Op::check || node.op == Op::print) {
      for (Id& operand : node.operands) {
        if (is_wide(operand) && fits(operand)) operand = twin(operand);
      }
    } else if (info(node.op).typing == Typing::compares && all_fit(node)) {
      for (Id& operand : node.operands) operand = twin(operand);
    } else if (node.op == Op::convert && is_wide(node.operands[0])) {
      const bool keeps_low_bits = is_integer(node.type) && size_of(node.type) <= 4;
      if (keeps_low_bits || fits(node.operands[0])) node.operands[0] = twin(node.operands[0]);
    }
  }

  /// Whether the low half of the result follows from the low halves of the operands.
  bool works_on_twins(Id id) {
    const Node& node = function_[id];
    switch (node.op) {
      case Op::add:
      case Op::subtract:
      case Op::multiply:
      case Op::negate:
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor:
      case Op::bit_not:
      case Op::select: return true;
      case Op::shift_left: return ranges_[node.operands[1]].within({0, 31});
      case Op::shift_right: return ranges_[node.operands[1]].within({0, 31}) && all_fit(node);
      case Op::abs:
      case Op::min:
      case Op::max:
      case Op::divide:
      case Op::remainder: return all_fit(node);
      default: return false;
    }
  }

  void value(Builder& b, Id id) {
    Node& node = function_[id];
    if (node.op == Op::convert && !is_float(b.type_of(node.operands[0]))) {
      twins_[id] = b.convert(Scalar::i32, node.operands[0]);
    } else if (works_on_twins(id)) {
      Node narrow = node;
      narrow.type = Scalar::i32;
      for (Id& operand : narrow.operands) operand = is_wide(operand) ? twin(operand) : operand;
      // A position in an array is marked lossless, and every array is short enough.
      narrow.is_lossless = node.is_lossless || (fits(id) && all_fit(node));
      twins_[id] = b.append(std::move(narrow));
      if (fits(id)) widen_twin(id);
    } else {
      b.place(id);
      twins_[id] = b.convert(Scalar::i32, id);
      function_[twins_[id]].is_lossless = fits(id);
      function_[twins_[id]].name = node.name;
      return;
    }
    b.place(id);
  }

  Function& function_;
  analysis::Ranges ranges_;
  SideTable<Id> twins_;
};

}  // namespace

void narrow_indices(Kernel& kernel) {
  Function& function = kernel.function;
  for (const Id id : function.body) {
    Node& node = function[id];
    node.is_small = node.op == Op::parameter && kernel.descriptor.arguments[node.number].is_small;
  }
  Narrower(function).region(function.body);
}

}  // namespace treadle::passes
