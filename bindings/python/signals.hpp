// Ctrl-C during a call, while Python itself cannot act on it.
#pragma once

#include <csignal>
#include <stop_token>

namespace treadle::python {

/// While one lives on the main thread, SIGINT also asks for a stop. Python still hears of it.
class InterruptWatch {
 public:
  InterruptWatch();
  InterruptWatch(const InterruptWatch&) = delete;
  ~InterruptWatch();

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  struct sigaction earlier_ {};
  bool is_watching_ = false;
};

}  // namespace treadle::python
