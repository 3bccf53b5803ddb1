// Ctrl-C during a call, while Python itself cannot act on it.
#pragma once

#include <csignal>
#include <stop_token>

namespace treadle::python {

/// While one lives on Python's main thread, SIGINT also asks for a stop. Python still hears of it.
class InterruptWatch {
 public:
  explicit InterruptWatch(bool is_main_thread);
  InterruptWatch(const InterruptWatch&) = delete;
  ~InterruptWatch();

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  struct sigaction earlier_ {};
  bool is_watching_ = false;
};

}  // namespace treadle::python
