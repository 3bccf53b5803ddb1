// The files under the given paths, and their bytes in batches.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace treadle::dedup {

struct File {
  std::string path;
  std::uint64_t expected_bytes = 0;  ///< only a guess: a pipe has none, and a file may grow
  bool is_stream = false;
};

struct Listing {
  std::vector<File> files;
  std::size_t repeated = 0;  ///< further names of files that are listed
  std::size_t special = 0;   ///< symbolic links, devices, pipes and sockets inside folders
};

/// In the order given, and within a folder by name. Throws for what cannot be listed.
Listing list_files(const std::vector<std::string>& paths);

/// The part of a file that lies in a batch.
struct Piece {
  std::size_t file;
  std::uint64_t offset;  ///< of its first byte in the file
  std::size_t end;       ///< in the batch
  bool is_last;          ///< of its file
};

class Reader {
 public:
  explicit Reader(const std::vector<File>& files) : files_(files) {}

  /// Packs the next bytes into `batch`. Gives no pieces when all are read.
  std::vector<Piece> fill(std::span<char> batch);

 private:
  const std::vector<File>& files_;
  std::size_t next_ = 0;
  std::uint64_t offset_ = 0;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> open_{nullptr, std::fclose};
};

}  // namespace treadle::dedup
