// What a profiled run leaves: a tree of sites with their totals, and a timeline of bounded size.
// Times are in seconds from the start of the run.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace treadle::profile {

struct Place {
  std::string file;  ///< empty if it is not known
  int line = 0;

  auto operator<=>(const Place&) const = default;
};

enum class Kind {
  region,    ///< the run, a call of a function, or what a directive has marked
  sequence,  ///< a serial loop or an `extern fn` on the host
  kernel,
  upload,
  download,
  copy,  ///< or a fill, within one memory
  wait,  ///< of the host, for a device
  compile,
};

/// What a kernel takes of a GPU. A value that the driver does not give is 0.
struct Resources {
  int registers = 0;
  int spilled_bytes = 0;  ///< of each thread, in memory off the chip
  int on_chip_bytes = 0;  ///< of each group
  int group_size = 0;
  double occupancy = 0;  ///< the share of a multiprocessor's threads that can be resident
};

/// The work of a kernel, or of one of its lines, over all its launches.
struct Work {
  double f32 = 0;  ///< operations, of which `fma` is two
  double f64 = 0;
  double integer = 0;         ///< with comparisons and conversions, but without indexing
  double bytes_accessed = 0;  ///< by every read and write of an array that outlives the kernel
  double strided_bytes = 0;   ///< of those, where neighbouring lanes use different cache lines
  double atomics = 0;         ///< updates that threads make in memory that they share
  double lanes_active = 0;    ///< summed over the operations that were issued
  double lanes_issued = 0;    ///< 0 if the device cannot tell
};

struct LineWork {
  Place place;
  Work work;
};

struct Counts {
  std::uint64_t launches = 0;  ///< that were counted
  bool is_scaled = false;      ///< whether others were estimated from those
  Work work;
  double bytes_moved = 0;     ///< each element once if a launch reads it, and once if it writes it
  double atomic_targets = 0;  ///< the distinct elements that take atomics, summed over launches
  std::vector<LineWork> lines;
};

struct Times {
  double host = 0;    ///< with the sites inside; on a CPU, a kernel's whole time
  double device = 0;  ///< of this site alone; a CPU's kernels have it too
};

/// One place in the program, as reached through one chain of regions.
struct Site {
  int parent = -1;  ///< an earlier site; only the first, which is the whole run, has none
  Kind kind = Kind::region;
  std::string name;
  Place place;
  std::uint64_t calls = 0;
  Times times;                   ///< summed over threads and ranks
  std::vector<Times> by_rank;    ///< empty unless there are several
  std::uint64_t bytes = 0;       ///< of a transfer or a copy
  std::uint64_t peak_bytes = 0;  ///< of the memory that was held while it ran; 0 if unknown
  double iterations = 0;         ///< of a kernel, in all its launches
  std::optional<Resources> resources;
  std::optional<Counts> counts;
};

/// A host thread, or a device's queue.
struct Track {
  int rank = 0;
  std::string name;
  bool is_device = false;
};

/// In a long run, short calls of a site are folded into one span, which may then overlap others.
struct Span {
  int site = 0;
  int track = 0;
  double begin = 0;
  double end = 0;
  std::uint64_t calls = 1;
  double busy = 0;  ///< the time of the calls themselves
};

/// The best rates that were measured on the device, each a second.
struct Ceilings {
  struct Bandwidth {
    double footprint = 0;  ///< in bytes
    double rate = 0;
  };

  double f32 = 0;
  double f64 = 0;  ///< 0 on a device without it
  double integer = 0;
  std::vector<Bandwidth> bandwidths;  ///< by growing footprint; the last is past every cache
  double launches = 0;                ///< of a kernel that does next to nothing
};

struct Finding {
  std::string kind;  ///< transfer, launches, stride, divergence, contention, spills or imbalance
  int site = 0;
  Place place;
  std::string text;  ///< what happens, and what to change
  double gain = 0;   ///< the seconds that the change is likely to save
};

struct Profile {
  std::string command;
  std::string device;  ///< its name and description; empty if no device was used
  int ranks = 1;
  std::vector<Site> sites;
  std::vector<Track> tracks;
  std::vector<Span> spans;  ///< in no order
  std::optional<Ceilings> ceilings;
  std::vector<Finding> findings;               ///< the largest gain first
  std::map<std::string, std::string> sources;  ///< the text of each file that could be read
  std::vector<std::string> notes;              ///< what was not measured, and why
};

/// Of a site with all those inside it.
struct Totals {
  double device_seconds = 0;  ///< of kernels, copies and transfers
  double compile_seconds = 0;
  double transfer_seconds = 0;
  std::uint64_t transfers = 0;
  std::uint64_t transferred_bytes = 0;
};

/// One for each site.
std::vector<Totals> totals_of(const Profile& profile);

}  // namespace treadle::profile
