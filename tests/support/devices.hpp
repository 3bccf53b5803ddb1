// Running one test on every device.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "treadle/device.hpp"

namespace treadle::testing {

/// The devices that compile programs: each CPU width, OpenCL and CUDA.
const std::vector<std::string>& back_ends();
/// `ref`, and then the back ends.
const std::vector<std::string>& every_device();

using DeviceTest = std::function<void(const Device&)>;

/// Adds the tests `suite.name/DEVICE`, each of which is skipped, with the reason, when its device
/// is missing. The result lets a call initialise a global.
bool add_device_tests(const std::string& suite, const std::string& name, const DeviceTest& test,
                      const std::vector<std::string>& devices = every_device());

}  // namespace treadle::testing

/// Like TEST, for a body that is given each `device` in turn.
#define TEST_ON_DEVICES(suite, name)                                   \
  void suite##name(const treadle::Device& device);                     \
  const bool suite##name##_is_added =                                  \
      treadle::testing::add_device_tests(#suite, #name, &suite##name); \
  void suite##name(const treadle::Device& device)
