// What the search knows of a function: it can be built with choices, and timed.
#pragma once

#include <memory>
#include <set>

#include "base/choices.hpp"

namespace treadle::tune {

/// The function as it is built with one set of choices.
class Form {
 public:
  virtual ~Form() = default;
  /// The seconds of one call.
  virtual double run() = 0;
  /// Leaves out the knobs of loops that take little of its time.
  virtual std::vector<Knob> knobs() = 0;

  Choices choices;
  std::size_t code = 0;  ///< a digest
};

struct Attempt {
  enum class Status {
    ready,
    unavailable,  ///< a `where` forbids it, or its loop has gone
    repeated,     ///< its code is that of a known form
    failed,
    differs,
  };

  Status status = Status::ready;
  std::shared_ptr<Form> form;  ///< if it is ready
  std::string fault;
};

class Workshop {
 public:
  virtual ~Workshop() = default;
  /// The form with no choices. Throws an Error if it fails, or if its results cannot be relied on.
  virtual std::shared_ptr<Form> untuned() = 0;
  /// Builds these at once, and checks their results against the untuned form's.
  virtual std::vector<Attempt> build(const std::vector<Choices>& all,
                                     const std::set<std::size_t>& known_code) = 0;
  /// How many it is worth giving to `build`.
  virtual std::size_t width() const = 0;
  /// In seconds.
  virtual double now() const = 0;
};

}  // namespace treadle::tune
