// The journal that the tracer keeps for each process, in a file that it maps into memory, so that
// what was recorded outlives a crash. It is a row of chunks, each a row of records. A record whose
// type is `none` ends its chunk. Times are nanoseconds of the wall clock.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "profile/profile.hpp"

namespace treadle::tracer {

/// The variable that names the folder for the journals. The tracer does nothing without it.
constexpr const char* folder_variable = "TREADLE_JOURNALS";
constexpr std::string_view journal_prefix = "journal-";
constexpr std::uint32_t journal_version = 1;
constexpr std::size_t chunk_bytes = 256 << 10;

using Time = std::int64_t;

/// Chunks of `calls` hold nothing else, and may come before the records that they refer to.
enum class Type : std::uint32_t { none, process, site, track, tally, calls, device, note };

struct Head {
  Type type;            ///< is written last
  std::uint32_t bytes;  ///< with the head, and any texts after the record, each ending in a zero
};

struct Rank {
  int number = 0;
  int count = 0;  ///< 0 outside `mpirun`
};

/// As Open MPI or MPICH tell it to this process.
inline Rank own_rank() {
  for (const auto& [number, count] : {std::pair{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                      std::pair{"PMI_RANK", "PMI_SIZE"}}) {
    if (std::getenv(number) == nullptr || std::getenv(count) == nullptr) continue;
    const Rank rank{std::atoi(std::getenv(number)), std::atoi(std::getenv(count))};
    if (rank.number >= 0 && rank.number < rank.count) return rank;
  }
  return {};
}

/// The first record.
struct Process {
  static constexpr Type type = Type::process;
  std::uint32_t version = journal_version;
  std::int32_t disk_fault = 0;  ///< the `errno` with which the journal stopped growing
  Rank rank;
  Time begin = 0;
  Time end = 0;  ///< 0 unless it called `exit`
};

struct Launch {
  std::uint32_t device = 0;
  std::uint32_t registers = 0;
  std::uint32_t local_bytes = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t block_size = 0;  ///< 0 for a site that is no kernel
};

/// Numbered from 1 in order, as 0 is the whole run. Its name and its file follow.
struct Site {
  static constexpr Type type = Type::site;
  std::uint32_t parent = 0;
  profile::Kind kind = profile::Kind::region;
  std::int32_t line = 0;
  Launch launch;  ///< the longest one
  Time longest = 0;
};

/// Numbered from 0 in order.
struct Track {
  static constexpr Type type = Type::track;
  std::int32_t device = -1;  ///< or -1 for the host
  std::uint32_t number = 0;  ///< of the stream or the thread, where 0 is the main thread
};

/// One call of a site, or several that were close together.
struct Calls {
  static constexpr Type type = Type::calls;
  std::uint32_t site = 0;
  std::uint32_t track = 0;
  std::uint64_t count = 0;
  Time begin = 0;
  Time end = 0;
  Time busy = 0;
};

/// The totals of a site on a track, which are updated in place.
struct Tally {
  static constexpr Type type = Type::tally;
  Calls latest;  ///< which have no record of their own yet
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  double threads = 0;  ///< that kernels were launched with
  Time open_since = 0;
  std::uint64_t depth = 0;  ///< of a region that is entered again from inside itself
  std::uint64_t records = 0;
  char apart_from_other_threads[64] = {};
};

/// The limits are a multiprocessor's. Its name follows.
struct Device {
  static constexpr Type type = Type::device;
  std::uint32_t number = 0;
  std::uint32_t major = 0;
  std::uint32_t minor = 0;
  std::uint32_t warps = 0;
  std::uint32_t blocks = 0;
  std::uint32_t registers = 0;
  std::uint32_t shared_bytes = 0;
};

/// Its text follows.
struct Note {
  static constexpr Type type = Type::note;
  std::uint64_t count = 0;  ///< of the events that it speaks of, if it speaks of any
};

}  // namespace treadle::tracer
