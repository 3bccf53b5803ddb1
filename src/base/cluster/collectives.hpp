// Moving data among the ranks. Every rank must make the same calls in the same order, from one
// thread at a time. A process that is alone needs no MPI for them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/cluster/launcher.hpp"
#include "base/combine.hpp"

namespace treadle::cluster {

void all_reduce(Combine combine, Scalar type, void* elements, std::size_t count);
void broadcast(std::span<std::byte> bytes, int root);

/// Each has an entry for every rank: what goes to it, and the room for what comes from it.
void exchange(std::span<const std::span<const std::byte>> sent,
              std::span<const std::span<std::byte>> received);

/// The text of rank 0.
std::string broadcast(std::string text);
/// The text of each rank on rank 0, and nothing on the others.
std::vector<std::string> gather(const std::string& text);

}  // namespace treadle::cluster
