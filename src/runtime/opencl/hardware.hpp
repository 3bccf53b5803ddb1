// The OpenCL devices of every platform, and what each can do.
#pragma once

#include <string>
#include <vector>

#include "runtime/opencl/loader.hpp"

namespace treadle::runtime::opencl {

struct Hardware {
  template <class T>
  T number(cl_device_info which) const {
    T value{};
    check(loader().clGetDeviceInfo(id, which, sizeof value, &value, nullptr), "query a device");
    return value;
  }
  std::string text(cl_device_info which) const;

  bool is_gpu() const { return (number<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0; }
  bool has_f32(cl_device_fp_config ability) const;
  /// An extension that Treadle needs and it has not, or nothing.
  std::string missing_extension() const;
  /// Its name, and any rule of Treadle's arithmetic that it cannot keep.
  std::string description() const;

  cl_device_id id;
};

/// GPUs come first. Throws an Error that says why there are none.
std::vector<Hardware> find_hardware();

}  // namespace treadle::runtime::opencl
