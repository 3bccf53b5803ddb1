#include "runtime/opencl/hardware.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/opencl/signals.hpp"
#include "treadle/error.hpp"

namespace treadle::runtime::opencl {

std::string Hardware::text(cl_device_info which) const {
  std::size_t size = 0;
  check(loader().clGetDeviceInfo(id, which, 0, nullptr, &size), "query a device");
  std::string value(size, '\0');
  check(loader().clGetDeviceInfo(id, which, size, value.data(), nullptr), "query a device");
  return value.substr(0, value.find('\0'));
}

bool Hardware::has_f32(cl_device_fp_config ability) const {
  return (number<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & ability) != 0;
}

std::string Hardware::missing_extension() const {
  const std::string extensions = text(CL_DEVICE_EXTENSIONS);
  for (const char* needed :
       {"cl_khr_fp64", "cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"}) {
    if (extensions.find(needed) == std::string::npos) return needed;
  }
  return {};
}

std::string Hardware::description() const {
  std::string all = fmt::format("{}, {} compute units", text(CL_DEVICE_NAME),
                                number<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS));
  if (const std::string missing = missing_extension(); !missing.empty())
    return all + "; it lacks " + missing;
  if (!has_f32(CL_FP_DENORM)) all += "; f32 subnormals become 0";
  if (!has_f32(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)) all += "; f32 `/` and `sqrt` may be 3 ULP off";
  return all;
}

std::vector<Hardware> find_hardware() {
  const KeptSignals kept;
  // The loader reports having no platform, and a platform having no device, as errors.
  cl_uint count = 0;
  loader().clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  if (count > 0)
    check(loader().clGetPlatformIDs(count, platforms.data(), nullptr), "list its platforms");
  std::vector<Hardware> all;
  for (cl_platform_id platform : platforms) {
    if (loader().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS)
      continue;
    std::vector<cl_device_id> devices(count);
    check(loader().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr),
          "list its devices");
    for (cl_device_id device : devices) all.push_back({device});
  }
  if (all.empty())
    throw Error("no OpenCL driver offers a device; PoCL offers none if it cannot write its cache");
  std::stable_partition(all.begin(), all.end(),
                        [](const Hardware& hardware) { return hardware.is_gpu(); });
  return all;
}

}  // namespace treadle::runtime::opencl
