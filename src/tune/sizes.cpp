#include "tune/sizes.hpp"

#include <algorithm>
#include <cmath>

#include "ir/traverse.hpp"

namespace treadle::tune {
namespace {

using namespace ir;

/// The operands whose size carries over to the node's value.
std::span<const Id> sources_of(const Node& node) {
  switch (node.op) {
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::divide:
    case Op::negate:
    case Op::min:
    case Op::max:
    case Op::shift_left:
    case Op::shift_right:
    case Op::floor:
    case Op::ceil:
    case Op::round:
    case Op::trunc:
    case Op::convert:
    case Op::variable: return node.operands;
    case Op::select: return std::span(node.operands).subspan(1);
    case Op::load: return std::span(node.operands).first(node.subscripts().empty() ? 1 : 0);
    default: return {};
  }
}

}  // namespace

runtime::Sizes sizes_that_matter(runtime::Sizes all, const Function& function) {
  Ids pending;
  std::multimap<Id, Id> stored;
  walk(function, function.body, [&](Id, const Node& node) {
    if (node.op == Op::index || node.op == Op::array)
      pending.insert(pending.end(), node.operands.begin(), node.operands.end());
    if (node.op == Op::store && node.subscripts().empty())
      stored.emplace(node.operands[0], node.operands[1]);
  });
  std::set<Id> seen;
  std::set<std::string> names;
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (!seen.insert(id).second) continue;
    const Node& node = function[id];
    if (node.op == Op::parameter && !node.is_extent) names.insert(node.name);
    std::ranges::copy(sources_of(node), std::back_inserter(pending));
    for (auto [store, end] = stored.equal_range(id); store != end; ++store)
      pending.push_back(store->second);
  }
  std::erase_if(all, [&](const auto& size) {
    return !size.first.ends_with(']') &&
           !(names.contains(size.first) && std::isfinite(size.second));
  });
  return all;
}

}  // namespace treadle::tune
