// Cutting kernels out of the host code.
#pragma once

#include "passes/guests.hpp"
#include "passes/kernel.hpp"

namespace treadle::passes {

/// Replaces each parallel loop of `host`, in the value stage, by the launch of a kernel in the
/// memory stage. What is the same for every iteration is worked out on the host and passed in.
std::vector<Kernel> outline_kernels(ir::Function& host, const Target& target,
                                    const std::vector<Guest>& guests);

}  // namespace treadle::passes
