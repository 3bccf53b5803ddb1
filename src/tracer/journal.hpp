// Writes this process's journal. Any thread may call any function, but one tally has one writer.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "tracer/format.hpp"

namespace treadle::tracer {

Time now();

class Journal {
 public:
  /// Is made at the first call, and again after `fork`. Null if the process is not profiled.
  static Journal* current();

  /// The same arguments give the same number. A region inside itself is the outer one.
  std::uint32_t site(std::uint32_t parent, profile::Kind kind, std::string_view name,
                     std::string_view file = {}, int line = 0);
  std::uint32_t track(Track track);
  Tally& tally(std::uint32_t site, std::uint32_t track);

  /// Adds time, and leaves the count of calls to the caller.
  void add(Tally& tally, Time begin, Time end);
  void describe(std::uint32_t site, const Launch& launch, Time duration);
  void describe(const Device& device, std::string_view name);
  /// The counts of equal texts add up.
  void note(const std::string& text, std::uint64_t count = 0);

  void close() { process_->end = now(); }

 private:
  struct Chunk {
    char* bytes = nullptr;
    std::size_t used = chunk_bytes;
  };

  explicit Journal(std::string path);

  char* map_chunk();
  template <class Record>
  Record* append(const Record& record, std::initializer_list<std::string_view> texts = {});

  std::mutex mutex_;
  std::string path_;
  std::size_t file_bytes_ = 0;
  int disk_fault_ = 0;
  Chunk lasting_;  ///< stays mapped when it is full, as its records are updated
  Chunk calls_;
  Process* process_ = nullptr;
  std::vector<Site*> sites_{nullptr};
  std::map<std::tuple<std::uint32_t, profile::Kind, std::string, std::string, int>, std::uint32_t>
      site_numbers_;
  std::map<std::pair<std::int32_t, std::uint32_t>, std::uint32_t> tracks_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Tally*> tallies_;
  std::map<std::string, Note*> notes_;
};

}  // namespace treadle::tracer
