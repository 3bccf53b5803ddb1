#include "base/cluster/dealing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <mutex>
#include <thread>

#include "base/cluster/job.hpp"
#include "base/cluster/mpi.hpp"

namespace treadle::cluster {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int request_tag = 1;
constexpr int chunk_tag = 2;

struct Request {
  int rank = 0;
  int gives_up = 0;  ///< after an error, so that the others stop too
  double seconds = 0;
};

template <class Message>
void send_message(const Message& message, int to, int tag) {
  Mpi::Handle request = nullptr;
  mpi().send(&message, sizeof message, mpi().word(1), to, tag, mpi().group, &request);
  mpi().wait({&request, 1});
}

template <class Message>
Message receive_message(int from, int tag) {
  Message message;
  Mpi::Handle request = nullptr;
  mpi().receive(&message, sizeof message, mpi().word(1), from, tag, mpi().group, &request);
  mpi().wait({&request, 1});
  return message;
}

/// On rank 0. A thread answers the other ranks while this one works, and it alone calls MPI.
class Dealer {
 public:
  explicit Dealer(std::int64_t count) : ledger_(count, size()), thread_([this] { serve(); }) {}

  Chunk answer(const Request& request) {
    const std::scoped_lock lock(mutex_);
    if (request.gives_up != 0) ledger_.close();
    return ledger_.take(request.rank, request.seconds);
  }

 private:
  void serve() {
    Clock::time_point latest = Clock::now();
    for (int working = size() - 1; working > 0;) {
      int is_asked = 0;
      // The first call may only take in a message, for the second to find.
      for (int call = 0; call < 2 && is_asked == 0; ++call)
        mpi().probe(Mpi::any_source, request_tag, mpi().group, &is_asked, nullptr);
      if (is_asked == 0) {
        std::this_thread::sleep_for(
            std::clamp<Clock::duration>((Clock::now() - latest) / 16, 50us, 2ms));
        continue;
      }
      const auto request = receive_message<Request>(Mpi::any_source, request_tag);
      const Chunk chunk = answer(request);
      send_message(chunk, request.rank, chunk_tag);
      working -= chunk.begin == chunk.end ? 1 : 0;
      latest = Clock::now();
    }
  }

  std::mutex mutex_;
  Ledger ledger_;
  std::jthread thread_;
};

struct Hand {
  std::unique_ptr<Dealer> dealer;
  Clock::time_point dealt_at;
};

/// It is never destroyed, as a process that exits in a loop must not wait for the other ranks.
Hand& hand() {
  static Hand& only = *new Hand;
  return only;
}

Chunk ask(bool gives_up) {
  const std::chrono::duration<double> taken = Clock::now() - hand().dealt_at;
  const Request request{rank(), gives_up ? 1 : 0, taken.count()};
  if (!hand().dealer) send_message(request, 0, request_tag);
  const Chunk chunk =
      hand().dealer ? hand().dealer->answer(request) : receive_message<Chunk>(0, chunk_tag);
  hand().dealt_at = Clock::now();
  if (chunk.begin == chunk.end) {
    hand().dealer.reset();
    before_next_meeting({});
  }
  return chunk;
}

}  // namespace

void start_dealing(std::int64_t count) {
  if (!mpi().serves_any_thread) {
    throw Error(
        "a `@distributed` loop calls MPI from a second thread, so the program must start it with "
        "MPI_Init_thread and at least MPI_THREAD_SERIALIZED");
  }
  meet(fmt::format("a `@distributed` loop of {} iterations", count));
  if (rank() == 0) hand().dealer = std::make_unique<Dealer>(count);
  before_next_meeting([] { ask(true); });
}

Chunk next_chunk() { return ask(false); }

}  // namespace treadle::cluster
