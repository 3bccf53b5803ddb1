#include "observe/profiler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "observe/ceilings.hpp"
#include "observe/recorder.hpp"
#include "profile/findings.hpp"

namespace treadle::observe {

bool is_profiled(const Device& device) {
  return device.backend() && device.backend()->observer != nullptr;
}

Profiler::Profiler(const Device& device, Counted counted) : device_(device) {
  if (!device.backend())
    throw Error("the reference interpreter cannot be profiled: choose cpu, cuda or opencl");
  if (is_profiled(device)) throw Error(fmt::format("{} is already being profiled", device.name()));
  recorder_ = std::make_unique<Recorder>(*device.backend(), counted);
}

Profiler::~Profiler() = default;

profile::Profile Profiler::finish() {
  profile::Profile profile = recorder_->take();
  recorder_.reset();
  profile.device = fmt::format("{} ({})", device_.name(), device_.description());
  if (std::ranges::any_of(profile.sites,
                          [](const auto& site) { return site.counts.has_value(); })) {
    try {
      profile.ceilings = measure_ceilings(device_);
    } catch (const Error& error) {
      profile.notes.push_back(
          fmt::format("The device's ceilings were not measured: {}", error.what()));
    }
  }
  profile.findings = profile::find_faults(profile);
  return profile;
}

}  // namespace treadle::observe
