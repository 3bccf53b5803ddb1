#include "passes/fast_maths.hpp"

#include <algorithm>
#include <cmath>

#include "ir/traverse.hpp"
#include "passes/simplify.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

bool is_loose(const Node& node) { return node.is_fast && is_float(node.type); }

void approximate(Function& kernel, const Target& target) {
  SideTable<bool> varies;
  walk(kernel, kernel.body, [&](Id id, const Node& node) {
    varies[id] = (node.effect() != Effect::pure && node.op != Op::parameter) ||
                 std::any_of(node.operands.begin(), node.operands.end(),
                             [&](Id operand) { return varies[operand]; });
  });
  SideTable<Id> loop_around;
  walk(kernel, kernel.body, [&](Id id, const Node& node) {
    for (const Region* region : {&node.body, &node.otherwise}) {
      for (const Id inner : *region) loop_around[inner] = node.is_loop() ? id : loop_around[id];
    }
  });
  rewrite(kernel, [&](Builder& b, Id id, Node& node) {
    if (!is_loose(node) || !varies[id]) return id;
    const bool has_rough = target.has_groups() && node.type == Scalar::f32;
    if (node.op == Op::sqrt && has_rough) node.op = Op::rough_sqrt;
    if (node.op != Op::divide) return id;
    const Id divisor = node.operands[1];
    const bool is_root =
        b[divisor].op == Op::rough_sqrt || (b[divisor].op == Op::sqrt && is_loose(b[divisor]) &&
                                            target.lanes == 16 && node.type == Scalar::f32);
    const bool is_invariant =
        !varies[divisor] || (!has_rough && !is_root && loop_around[divisor] != loop_around[id]);
    if (!is_invariant && !has_rough && !is_root) return id;
    node.op = Op::multiply;
    node.operands[1] = is_invariant ? b.apply(Op::divide, {b.like(divisor, 1), divisor})
                       : is_root    ? b.apply(Op::rough_rsqrt, b[divisor].operands)
                                    : b.apply(Op::rough_reciprocal, {divisor});
    return id;
  });
}

/// Makes `(x * a) * b` into `x * (a * b)` for constants, unless their product leaves the normal
/// range.
void gather_constant_factors(Function& kernel) {
  const auto constant_last = [&](Node& product) {
    if (product.op != Op::multiply || !is_loose(product)) return false;
    if (kernel[product.operands[0]].op == Op::constant)
      std::swap(product.operands[0], product.operands[1]);
    return kernel[product.operands[1]].op == Op::constant;
  };
  rewrite(kernel, [&](Builder& b, Id id, Node& node) {
    if (!constant_last(node) || !constant_last(kernel[node.operands[0]])) return id;
    const Ids& inner = kernel[node.operands[0]].operands;
    const Id factor = b.multiply(inner[1], node.operands[1]);
    const double size = std::abs(from_bits<double>(b[b.convert(Scalar::f64, factor)].number));
    if (size > 1e-30 && size < 1e30) node.operands = {inner[0], factor};
    return id;
  });
}

/// Without the instruction, a fused product is a slow call.
void unfuse(Function& kernel) {
  rewrite(kernel, [&](Builder& b, Id id, Node& node) {
    if (node.op != Op::fma || !is_loose(node)) return id;
    return b.add(b.multiply(node.operands[0], node.operands[1]), node.operands[2]);
  });
}

void contract(Function& kernel) {
  SideTable<int> uses = count_uses(kernel);
  rewrite(kernel, [&](Builder& b, Id id, Node& node) {
    if (!is_loose(node) || (node.op != Op::add && node.op != Op::subtract)) return id;
    const auto is_product = [&](std::size_t side) {
      const Node& term = kernel[node.operands[side]];
      return term.op == Op::multiply && is_loose(term);
    };
    // A product that is needed anyway is the worse one to fuse.
    const bool takes_right =
        is_product(1) && (!is_product(0) || uses[node.operands[1]] < uses[node.operands[0]]);
    if (!takes_right && !is_product(0)) return id;
    Ids operands = kernel[node.operands[takes_right ? 1 : 0]].operands;
    operands.push_back(node.operands[takes_right ? 0 : 1]);
    if (node.op == Op::subtract) {
      Id& negated = operands[takes_right ? 0 : 2];
      negated = b.apply(Op::negate, {negated});
    }
    node.op = Op::fma;
    node.operands = std::move(operands);
    return id;
  });
}

}  // namespace

void use_fast_maths(Function& kernel, const Target& target) {
  if (!contains(kernel, kernel.body, is_loose)) return;
  approximate(kernel, target);
  gather_constant_factors(kernel);
  tidy(kernel);
  (target.has_fma ? contract : unfuse)(kernel);
}

}  // namespace treadle::passes
