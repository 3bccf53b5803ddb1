// Streams files through a device, which cuts them into chunks and hashes those.
#pragma once

#include <array>

#include "dedup/inputs.hpp"
#include "treadle/device.hpp"

namespace treadle::dedup {

struct Sizes {
  std::int32_t least;
  std::int32_t usual;
  std::int32_t most;
};

struct Chunk {
  std::uint64_t offset;
  std::uint32_t file;
  std::uint32_t length;
};

struct Chunks {
  std::vector<Chunk> places;
  std::vector<std::array<std::uint32_t, 8>> digests;
};

/// Holds two batches of at most `batch_bytes`: one is read while the other is worked on.
Chunks chunk_files(const std::vector<File>& files, const Sizes& sizes, std::size_t batch_bytes,
                   const Device& device);

/// For each chunk, the first that has its digest.
Value originals_of(Chunks& chunks, const Device& device);

}  // namespace treadle::dedup
