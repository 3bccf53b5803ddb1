#include "treadle/device.hpp"

#include <regex>

#include "treadle/error.hpp"

namespace treadle {

bool Device::is_name(const std::string& name) {
  return std::regex_match(
      name, std::regex("auto|ref|cpu(:(avx512|avx2|portable))?|(cuda|opencl)(:[0-9]{1,4})?"));
}

std::vector<DeviceListing> Device::list() { return {{"ref", "the reference interpreter", true}}; }

Device Device::open(const std::string& name, int) {
  if (name != "ref" && name != "auto") throw Error("there is no device `" + name + "`");
  Device device;
  device.name_ = "ref";
  device.description_ = "the reference interpreter";
  return device;
}

}  // namespace treadle
