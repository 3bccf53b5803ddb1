// Which statements between kernels are better run by the device than by the host.
#pragma once

#include "ir/traverse.hpp"

namespace treadle::passes {

inline bool is_storage(const ir::Node& node) {
  return node.is_array() || node.op == ir::Op::variable;
}

/// The host's statements that work on the results of kernels, and whose values the host does not
/// need.
std::set<ir::Id> statements_for_device(const ir::Function& function);

}  // namespace treadle::passes
