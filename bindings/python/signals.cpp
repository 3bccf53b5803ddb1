#include "signals.hpp"

#include <Python.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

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

void on_interrupt(int signal) {
  PyErr_SetInterruptEx(signal);
  sem_post(&relay->signals);
}

}  // namespace

InterruptWatch::InterruptWatch() {
  thread_local const bool is_main_thread = gettid() == getpid();
  if (!is_main_thread) return;
  if (relay == nullptr) {
    relay = new Relay;
    // A child has none of its parent's threads.
    pthread_atfork(nullptr, nullptr, [] { relay = nullptr; });
  }
  struct sigaction own {};
  own.sa_handler = on_interrupt;
  relay->watch(&source_);
  sigaction(SIGINT, &own, &earlier_);
  is_watching_ = true;
  if (earlier_.sa_handler == SIG_IGN || earlier_.sa_handler == SIG_DFL)
    sigaction(SIGINT, &earlier_, nullptr);
}

InterruptWatch::~InterruptWatch() {
  if (!is_watching_) return;
  sigaction(SIGINT, &earlier_, nullptr);
  relay->watch(nullptr);
}

}  // namespace treadle::python
