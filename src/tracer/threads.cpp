#include "tracer/threads.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "treadle/profile.h"

namespace treadle::tracer {
namespace {

/// The threads of one process. A child of `fork` starts a new set, and leaves this one alone.
struct Threads {
  Threads() {
    pthread_key_create(&ending, [](void* thread) { retire(static_cast<Thread*>(thread)); });
  }
  static void retire(Thread* thread);

  pthread_key_t ending{};
  std::mutex mutex;
  std::vector<Thread*> idle;
  std::uint32_t workers = 0;
  /// The main thread's region outside any parallel construct, in which OpenMP's threads work.
  std::atomic<std::uint32_t> serial_site = 0;
};

std::atomic<Threads*> threads;
std::atomic<int (*)()> omp_get_level;
thread_local Thread* own_thread = nullptr;

void Threads::retire(Thread* thread) {
  if (thread != own_thread) return;
  own_thread = nullptr;
  Threads& all = *threads;
  const std::lock_guard lock(all.mutex);
  all.idle.push_back(thread);
}

bool is_in_openmp_team() {
  int (*level)() = omp_get_level.load(std::memory_order_relaxed);
  return level != nullptr && level() > 0;
}

Threads& all_threads() {
  static const int registered = pthread_atfork(nullptr, nullptr, [] {
    threads = nullptr;
    own_thread = nullptr;
  });
  static_cast<void>(registered);
  if (threads == nullptr) {
    auto* made = new Threads;
    Threads* none = nullptr;
    if (!threads.compare_exchange_strong(none, made)) delete made;
  }
  return *threads;
}

void* enter_region(const char* name, const char* file, int line) {
  Thread* thread = Thread::current();
  return thread != nullptr ? &thread->enter(name, file, line) : nullptr;
}

void leave_region(void* visit) {
  if (own_thread != nullptr) own_thread->leave(visit);
}

}  // namespace

Tally& Tallies::find(Journal& journal, const Key& key) {
  Tally*& tally = known_[key];
  if (tally == nullptr) {
    const std::uint32_t site = journal.site(key.parent, key.kind, key.name, key.file, key.line);
    tally = &journal.tally(site, key.track);
  }
  return *tally;
}

Thread* Thread::current() {
  if (own_thread != nullptr) return own_thread;
  Journal* journal = Journal::current();
  if (journal == nullptr) return nullptr;
  if (omp_get_level == nullptr) {
    omp_get_level = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_level"));
    dlerror();
  }
  Threads& all = all_threads();
  if (gettid() == getpid()) return own_thread = new Thread(*journal, 0);
  const std::lock_guard lock(all.mutex);
  if (all.idle.empty()) all.idle.push_back(new Thread(*journal, ++all.workers));
  own_thread = all.idle.back();
  all.idle.pop_back();
  pthread_setspecific(all.ending, own_thread);
  return own_thread;
}

Thread::Thread(Journal& journal, std::uint32_t number)
    : journal_(journal), is_main_(number == 0), track_(journal.track({.number = number})) {}

std::uint32_t Thread::region() const {
  if (!open_.empty()) return open_.back()->latest.site;
  return !is_main_ && is_in_openmp_team() ? threads.load()->serial_site.load() : 0;
}

void Thread::share_region() const {
  if (is_main_ && !is_in_openmp_team())
    threads.load()->serial_site.store(region(), std::memory_order_release);
}

Tally& Thread::enter(const char* name, const char* file, int line) {
  Tally& tally =
      tallies_.find(journal_, {region(), track_, profile::Kind::region, name, file, line});
  open_.push_back(&tally);
  share_region();
  ++tally.calls;
  if (tally.depth++ == 0) tally.open_since = now();
  return tally;
}

void Thread::leave(const void* left) {
  const Time end = now();
  // It is not here if the parent of `fork` entered it, or a coroutine did on another thread.
  if (std::find(open_.rbegin(), open_.rend(), left) == open_.rend()) return;
  // Any that are open inside it were left by `longjmp`, or belong to a suspended coroutine.
  for (Tally* tally = nullptr; tally != left; open_.pop_back()) {
    tally = open_.back();
    if (--tally->depth == 0) journal_.add(*tally, std::exchange(tally->open_since, 0), end);
  }
  share_region();
}

void Thread::add(profile::Kind kind, const char* name, Time begin, Time end) {
  Tally& tally = tallies_.find(journal_, {region(), track_, kind, name});
  ++tally.calls;
  journal_.add(tally, begin, end);
}

}  // namespace treadle::tracer

extern "C" const treadle::regions::Tracer treadle_tracer_1{treadle::tracer::enter_region,
                                                           treadle::tracer::leave_region};
