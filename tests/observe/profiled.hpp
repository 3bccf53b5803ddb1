// Profiling one call, and finding sites in the result.
#pragma once

#include <algorithm>

#include "observe/recorder.hpp"
#include "support/devices.hpp"
#include "support/files.hpp"

/// Like TEST_ON_DEVICES, for one device of each back end.
#define TEST_PROFILED(suite, name)                                                                \
  void suite##name(const treadle::Device& device);                                                \
  const bool suite##name##_is_added =                                                             \
      treadle::testing::add_device_tests(#suite, #name, &suite##name, {"cpu", "opencl", "cuda"}); \
  void suite##name(const treadle::Device& device)

namespace treadle::testing {

/// Without ceilings or findings, which depend on the clock.
inline profile::Profile profiled(const Program& program, const std::string& function,
                                 Arguments arguments, const Device& device,
                                 observe::Counted counted = observe::Counted::all) {
  observe::Recorder recorder(*device.backend(), counted);
  program.call(function, arguments, device);
  return recorder.take();
}

inline std::vector<profile::Site> sites_of(const profile::Profile& profile, profile::Kind kind) {
  std::vector<profile::Site> found;
  std::ranges::copy_if(profile.sites, std::back_inserter(found),
                       [&](const auto& site) { return site.kind == kind; });
  return found;
}

inline Program example(const std::string& file) {
  return Program::load(source_path("examples/" + file));
}

}  // namespace treadle::testing
