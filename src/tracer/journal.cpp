#include "tracer/journal.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <ctime>

namespace treadle::tracer {
namespace {

constexpr std::size_t max_text_bytes = 32 << 10;
/// After this many records of a tally, its calls are folded if they lie within `1 / resolution` of
/// the time so far. The file then grows with the logarithm of the time.
constexpr std::uint64_t unfolded_records = 2000;
constexpr Time resolution = 1 << 14;

Time read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

/// The program's `errno` must not change at the edge of a region.
struct KeptErrno {
  int value = errno;
  ~KeptErrno() { errno = value; }
};

// Nothing here has a destructor, since regions may be entered while the process exits.
std::atomic<Journal*> journal;
std::atomic<bool> is_decided;
pthread_mutex_t deciding = PTHREAD_MUTEX_INITIALIZER;
const char* folder = nullptr;
Time process_begin = 0;

void forget_parent() {
  journal = nullptr;
  is_decided = false;
  pthread_mutex_init(&deciding, nullptr);
  process_begin = now();
}

/// The constructors of the program's libraries may run before this library's.
void start() {
  if (process_begin != 0) return;
  process_begin = now();
  if (const char* named = std::getenv(folder_variable)) folder = strdup(named);
  pthread_atfork(nullptr, nullptr, forget_parent);
}

__attribute__((constructor)) void on_load() {
  start();
  if (own_rank().count > 0) Journal::current();  // A rank counts even if it records nothing.
}

__attribute__((destructor)) void on_exit_of_process() {
  if (Journal* open = journal) open->close();
}

}  // namespace

Time now() {
  // Steady, and yet comparable between machines.
  static const Time offset = read_clock(CLOCK_REALTIME) - read_clock(CLOCK_MONOTONIC);
  return read_clock(CLOCK_MONOTONIC) + offset;
}

Journal* Journal::current() {
  if (is_decided) return journal;
  const KeptErrno kept;
  pthread_mutex_lock(&deciding);
  start();
  if (!is_decided && folder != nullptr) {
    std::string path = std::string(folder) + '/' + std::string(journal_prefix) + "XXXXXX";
    const int file = mkostemp(path.data(), O_CLOEXEC);
    if (file >= 0) {
      ::close(file);
      journal = new Journal(path);
    }
    if (const int fault = file < 0 ? errno : journal.load()->disk_fault_) {
      std::fprintf(stderr, "treadle: process %d is not profiled: cannot write in %s: %s\n",
                   getpid(), folder, std::strerror(fault));
    }
  }
  is_decided = true;
  pthread_mutex_unlock(&deciding);
  return journal;
}

Journal::Journal(std::string path) : path_(std::move(path)) {
  process_ = append(Process{.rank = own_rank(), .begin = process_begin});
}

/// Gives plain memory once the disk has failed. No descriptor is kept, as programs close them.
char* Journal::map_chunk() {
  void* bytes = MAP_FAILED;
  if (disk_fault_ == 0) {
    const int file = open(path_.c_str(), O_RDWR | O_CLOEXEC);
    const auto offset = static_cast<off_t>(file_bytes_);
    file_bytes_ += chunk_bytes;
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    // Either of these would otherwise kill the program: the limit, or a full disk under a mapping.
    disk_fault_ = file < 0                       ? errno
                  : file_bytes_ > limit.rlim_cur ? EFBIG
                                                 : posix_fallocate(file, offset, chunk_bytes);
    if (disk_fault_ == 0) {
      bytes = mmap(nullptr, chunk_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
      if (bytes == MAP_FAILED) disk_fault_ = errno;
    }
    if (file >= 0) ::close(file);
    if (process_ != nullptr) process_->disk_fault = disk_fault_;
  }
  if (bytes == MAP_FAILED)
    bytes = mmap(nullptr, chunk_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (bytes == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(bytes);
}

template <class Record>
Record* Journal::append(const Record& record, std::initializer_list<std::string_view> texts) {
  std::size_t bytes = sizeof(Head) + sizeof record;
  for (const std::string_view text : texts) bytes += std::min(text.size(), max_text_bytes) + 1;
  bytes = (bytes + 7) / 8 * 8;
  Chunk& chunk = Record::type == Type::calls ? calls_ : lasting_;
  if (chunk.used + bytes > chunk_bytes) {
    const KeptErrno kept;
    if (&chunk == &calls_ && chunk.bytes != nullptr) munmap(chunk.bytes, chunk_bytes);
    chunk = {map_chunk(), 0};
  }
  char* const at = chunk.bytes + chunk.used;
  chunk.used += bytes;
  Head* head = new (at) Head{Type::none, static_cast<std::uint32_t>(bytes)};
  auto* stored = new (at + sizeof(Head)) Record(record);
  char* next = at + sizeof(Head) + sizeof record;
  for (const std::string_view text : texts) next += text.copy(next, max_text_bytes) + 1;
  std::atomic_ref(head->type).store(Record::type, std::memory_order_release);
  return stored;
}

std::uint32_t Journal::site(std::uint32_t parent, profile::Kind kind, std::string_view name,
                            std::string_view file, int line) {
  const std::lock_guard lock(mutex_);
  const auto key = [&](std::uint32_t under) {
    return std::tuple(under, kind, std::string(name), std::string(file), line);
  };
  for (std::uint32_t at = parent; at != 0 && kind == profile::Kind::region;) {
    const auto outer = site_numbers_.find(key(sites_[at]->parent));
    if (outer != site_numbers_.end() && outer->second == at) return at;
    at = sites_[at]->parent;
  }
  const auto [found, is_new] = site_numbers_.try_emplace(key(parent), sites_.size());
  if (is_new) sites_.push_back(append(Site{parent, kind, line}, {name, file}));
  return found->second;
}

std::uint32_t Journal::track(Track track) {
  const std::lock_guard lock(mutex_);
  const auto [found, is_new] = tracks_.try_emplace({track.device, track.number}, tracks_.size());
  if (is_new) append(track);
  return found->second;
}

Tally& Journal::tally(std::uint32_t site, std::uint32_t track) {
  const std::lock_guard lock(mutex_);
  Tally*& tally = tallies_[{site, track}];
  if (tally == nullptr) tally = append(Tally{.latest = {site, track}});
  return *tally;
}

void Journal::add(Tally& tally, Time begin, Time end) {
  Calls& latest = tally.latest;
  const Time window = tally.records < unfolded_records ? -1 : (end - process_begin) / resolution;
  if (latest.count > 0 && std::max(end, latest.end) - std::min(begin, latest.begin) <= window) {
    latest.begin = std::min(latest.begin, begin);
    latest.end = std::max(latest.end, end);
    latest.busy += end - begin;
    ++latest.count;
    return;
  }
  if (latest.count > 0) {
    // A crash between these steps loses the calls, and does not count them twice.
    const Calls done = latest;
    std::atomic_ref(latest.count).store(0);
    const std::lock_guard lock(mutex_);
    append(done);
    ++tally.records;
  }
  latest.begin = begin;
  latest.end = end;
  latest.busy = end - begin;
  std::atomic_ref(latest.count).store(1, std::memory_order_release);
}

void Journal::describe(std::uint32_t site, const Launch& launch, Time duration) {
  const std::lock_guard lock(mutex_);
  if (duration < sites_[site]->longest) return;
  sites_[site]->longest = duration;
  sites_[site]->launch = launch;
}

void Journal::describe(const Device& device, std::string_view name) {
  const std::lock_guard lock(mutex_);
  append(device, {name});
}

void Journal::note(const std::string& text, std::uint64_t count) {
  const std::lock_guard lock(mutex_);
  Note*& note = notes_[text];
  if (note == nullptr) note = append(Note{}, {text});
  note->count += count;
}

}  // namespace treadle::tracer
