#include "passes/levels.hpp"

#include <utility>

#include "ir/traverse.hpp"
#include "passes/prefix.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

/// Notes the kernel that each node is in.
void find_kernels(Function& function, const Region& region, Id kernel, SideTable<Id>& kernel_of) {
  for (const Id id : region) {
    Node& node = function[id];
    kernel_of[id] = kernel;
    if (node.op == Op::parallel && (kernel != Id::none || node.pins.serial)) {
      run_in_order(function, id);
    }
    const Id inner = node.op == Op::parallel ? id : kernel;
    find_kernels(function, node.body, inner, kernel_of);
    find_kernels(function, node.otherwise, inner, kernel_of);
  }
}

}  // namespace

void run_in_order(Function& function, Id loop, std::size_t first) {
  Node& node = function[loop];
  while (node.number > std::max<std::size_t>(first, 1)) {
    const auto last_index = node.body.begin() + static_cast<std::ptrdiff_t>(--node.number);
    const Id inner = function.add({.op = Op::counted,
                                   .pins = node.pins,
                                   .body = {last_index, node.body.end()},
                                   .where = node.where});
    node.body.erase(last_index, node.body.end());
    node.body.push_back(inner);
  }
  if (first == 0) node.op = Op::counted;
}

void choose_levels(Function& function, const std::vector<analysis::Accumulation>& accumulations,
                   const Target& target) {
  SideTable<Id> kernel_of;
  find_kernels(function, function.body, Id::none, kernel_of);
  std::set<std::pair<Id, Id>> accumulated;
  for (const auto& accumulation : accumulations) {
    accumulated.emplace(accumulation.loop, accumulation.storage);
  }
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    if (node.op == Op::is_gpu) return b.boolean(target.has_groups() && kernel_of[id] != Id::none);
    if (node.op == Op::device_lanes)
      return b.number(node.type, target.has_groups() ? 32 : target.lanes);
    if (node.op == Op::on_chip_bytes) return b.number(node.type, Target::on_chip_bytes);
    if (node.op == Op::prefix) return prefix_in_order(b, node);
    if (node.op != Op::update || accumulated.contains({kernel_of[id], node.operands[0]})) return id;
    b.update_in_order(node.combine, node.operands[0], node.operands[1], node.subscripts());
    return Id::none;
  });
}

}  // namespace treadle::passes
