#include "harness/tuning.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "profile/units.hpp"

namespace treadle::harness {

void TuningOptions::declare(Options& options, const std::string& budget) {
  constexpr std::uint64_t week = std::uint64_t{7} * 24 * 3600;
  options.whole_number(budget, "The seconds for which to search (default: 60)", seconds_, 0, week);
  options.flag("--ablate", "After tuning, measure what each choice contributes", ablates_);
}

tune::Report TuningOptions::tune(const driver::Home& home, const Signature& function,
                                 const Arguments& arguments, const Device& device) const {
  struct StatusLine {
    bool is_drawn = false;
    ~StatusLine() {
      if (is_drawn) std::fputs("\r\x1b[K", stderr);
    }
  } line;
  tune::Settings settings{.ablates = ablates_};
  if (seconds_) settings.seconds = static_cast<double>(*seconds_);
  if (isatty(STDERR_FILENO) != 0) {
    settings.listener = [&](int forms, double seconds) {
      line.is_drawn = true;
      fmt::print(stderr, "\r\x1b[Ktuning {}: form {}, best {}", function.name, forms,
                 profile::seconds_text(seconds));
    };
  }
  return tune::tune(home, function, arguments, device, settings);
}

}  // namespace treadle::harness
