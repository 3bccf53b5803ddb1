#pragma once

#include "ir/builder.hpp"

namespace treadle::passes {

/// The value of an operation on packed bytes, computed by ordinary operations on words.
ir::Id expand_packed_bytes(ir::Builder& builder, const ir::Node& node);

}  // namespace treadle::passes
