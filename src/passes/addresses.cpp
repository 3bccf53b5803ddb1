#include "passes/addresses.hpp"

#include <algorithm>

#include "ir/traverse.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

constexpr int max_depth = 6;

struct AddressSum {
  Ids terms;
  std::int64_t constant = 0;
};

void gather_terms(const Function& function, Id value, AddressSum& sum, int depth) {
  const Node& node = function[value];
  const bool can_split = node.is_lossless && depth < max_depth;
  if (const auto constant = function.integer(value)) {
    sum.constant += *constant;
  } else if (can_split && node.op == Op::add) {
    for (const Id operand : node.operands) gather_terms(function, operand, sum, depth + 1);
  } else if (can_split && node.op == Op::subtract && function.integer(node.operands[1])) {
    gather_terms(function, node.operands[0], sum, depth + 1);
    sum.constant -= *function.integer(node.operands[1]);
  } else {
    sum.terms.push_back(value);
  }
}

}  // namespace

void widen_addresses(Function& function) {
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    const bool is_load = node.op == Op::load_packet || node.op == Op::load;
    const std::size_t place = is_load ? 1 : 2;
    if ((!is_load && node.op != Op::store_packet && node.op != Op::store) ||
        node.operands.size() <= place || b.type_of(node.operands[place]) != Scalar::i32) {
      return id;
    }
    AddressSum sum;
    gather_terms(function, node.operands[place], sum, 0);
    // Accesses that have terms in common then share the sum of those.
    std::sort(sum.terms.begin(), sum.terms.end());
    Id address = b.i64(0);
    for (const Id term : sum.terms) address = b.add(address, b.convert(Scalar::i64, term));
    node.operands[place] = b.add(address, b.i64(sum.constant));
    return id;
  });
}

}  // namespace treadle::passes
