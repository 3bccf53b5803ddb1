#include "support/devices.hpp"

#include <algorithm>
#include <optional>

#include "treadle/error.hpp"

namespace treadle::testing {
namespace {

class OnDevice : public ::testing::Test {
 public:
  OnDevice(std::string name, DeviceTest test) : name_(std::move(name)), test_(std::move(test)) {}

  void TestBody() override {
    std::optional<Device> device;
    try {
      device = Device::open(name_);
    } catch (const Error& error) {
      // A device that is listed and will not open is a fault, and no reason to skip.
      for (const DeviceListing& listing : Device::list()) {
        const bool is_this = listing.name == name_ || listing.name == name_ + ":0";
        ASSERT_FALSE(is_this && listing.available) << error.what();
      }
      GTEST_SKIP() << error.what();
    }
    test_(*device);
  }

 private:
  std::string name_;
  DeviceTest test_;
};

}  // namespace

const std::vector<std::string>& back_ends() {
  static const std::vector<std::string> names(every_device().begin() + 1, every_device().end());
  return names;
}

const std::vector<std::string>& every_device() {
  static const std::vector<std::string> names{"ref",          "cpu:avx512", "cpu:avx2",
                                              "cpu:portable", "opencl",     "cuda"};
  return names;
}

bool add_device_tests(const std::string& suite, const std::string& name, const DeviceTest& test,
                      const std::vector<std::string>& devices) {
  for (const std::string& device : devices) {
    std::string title = name + "/" + device;
    std::replace(title.begin(), title.end(), ':', '_');
    ::testing::RegisterTest(suite.c_str(), title.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                            [=] { return new OnDevice(device, test); });
  }
  return true;
}

}  // namespace treadle::testing
