#pragma once

#include <stdexcept>

namespace treadle {

/// A fault in a program, its input or the machine. The text is ready to show to the user; where it
/// has a place in a file it reads `file:line:column: error: ...`.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Ends a call whose `CallOptions::stop` was asked for.
class Stopped : public Error {
 public:
  Stopped() : Error("the call was stopped") {}
};

}  // namespace treadle
