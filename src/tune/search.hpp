// Finding the fastest form by changing one choice at a time.
#pragma once

#include <functional>
#include <optional>

#include "tune/duel.hpp"

namespace treadle::tune {

struct Rejection {
  std::string knob;
  std::string value;
  std::string cause;
};

struct Found {
  std::shared_ptr<Form> best;
  /// Of the best against the untuned form, measured afresh: the times that chose it flatter it.
  Duel gain;
  int forms = 1;            ///< that were compiled
  bool is_finished = true;  ///< whether no single change is left to try
  std::vector<Rejection> rejections;
};

/// Hears of the forms tried so far, and of the seconds of the best.
using Listener = std::function<void(int forms, double seconds)>;

/// Starts no new work `seconds` after the untuned form is built. Gives that form unless another is
/// surely faster. `earlier` is asked then for the choices to try first, whatever the time.
Found search(
    Workshop& workshop, double seconds, const Listener& listener,
    const std::function<Choices()>& earlier = [] { return Choices(); });

/// The best form with one choice changed.
struct Alternative {
  std::string value;
  Attempt::Status status;
  Duel duel;
};

struct Contribution {
  Knob knob;
  std::vector<Alternative> alternatives;

  /// The ratio of the slowest alternative, or 1 if none is measurably slower.
  double worth() const;
};

/// Tries every other value of each knob of `best`. The knobs that matter most come first.
std::vector<Contribution> ablate(Workshop& workshop, Form& best, const Listener& listener);

}  // namespace treadle::tune
