// Comparing two forms on a machine whose speed drifts.
#pragma once

#include "tune/form.hpp"

namespace treadle::tune {

/// The rival's time over the holder's: the median of pairs of calls, and the range that holds the
/// true median with a confidence of 95% or more, whatever the distribution of the noise.
struct Duel {
  double ratio = 1;
  double low = 1;
  double high = 1;
  int pairs = 0;
  double holder_seconds = 0;  ///< medians
  double rival_seconds = 0;

  bool rival_is_faster() const;
  bool rival_is_slower() const;
};

/// The two take turns, for 6 to 41 pairs of calls. A rival that is twice as slow in each of the
/// first three gets no more, and its range is then that of those three.
Duel duel(Form& holder, Form& rival);

}  // namespace treadle::tune
