#include "signals.hpp"

#include <pthread.h>
#include <semaphore.h>

#include <mutex>
#include <thread>

namespace treadle::python {
namespace {

/// A signal handler may post a semaphore and little else, so a thread asks for the stop.
struct Relay {
  Relay() {
    sem_init(&signals, 0, 0);
    std::thread([this] {
      while (true) {
        if (sem_wait(&signals) != 0) continue;
        const std::scoped_lock lock(mutex);
        if (running != nullptr) running->request_stop();
      }
    }).detach();
  }

  void watch(std::stop_source* source) {
    const std::scoped_lock lock(mutex);
    running = source;
  }

  sem_t signals{};
  std::mutex mutex;
  std::stop_source* running = nullptr;
};

Relay* relay = nullptr;
struct sigaction pythons_action {};

void on_interrupt(int signal) {
  pythons_action.sa_handler(signal);
  sem_post(&relay->signals);
}

}  // namespace

InterruptWatch::InterruptWatch(bool is_main_thread) {
  if (!is_main_thread) return;
  if (relay == nullptr) {
    relay = new Relay;
    // A child has none of its parent's threads.
    pthread_atfork(nullptr, nullptr, [] { relay = nullptr; });
  }
  struct sigaction current {};
  sigaction(SIGINT, nullptr, &current);
  if (current.sa_handler == SIG_IGN || current.sa_handler == SIG_DFL ||
      (current.sa_flags & SA_SIGINFO) != 0) {
    return;
  }
  // The handler stays after the call, as it does nothing more until there is another.
  if (current.sa_handler != on_interrupt) {
    pythons_action = current;
    current.sa_handler = on_interrupt;
    sigaction(SIGINT, &current, nullptr);
  }
  relay->watch(&source_);
  is_watching_ = true;
}

InterruptWatch::~InterruptWatch() {
  if (is_watching_) relay->watch(nullptr);
}

}  // namespace treadle::python
