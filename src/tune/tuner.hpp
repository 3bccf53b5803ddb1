// Tuning one call, and telling what was found.
#pragma once

#include "driver/tuning.hpp"
#include "tune/search.hpp"

namespace treadle::tune {

struct Settings {
  double seconds = 60;
  bool ablates = false;
  Listener listener = [](int, double) {};
};

struct Report {
  driver::Tuned result;
  std::string path;  ///< where that is saved
  Found found;       ///< without its form
  double seconds = 0;
  bool is_saved = true;  ///< a search that was cut short with no gain leaves an earlier result
  std::optional<std::vector<Contribution>> ablation;
};

/// Saves the result in the module's tuning. The arguments do not change.
Report tune(const driver::Home& home, const Signature& function, const Arguments& arguments,
            const Device& device, const Settings& settings);

std::string text_of(const Report& report);
std::string json_of(const std::vector<Report>& reports);

}  // namespace treadle::tune
