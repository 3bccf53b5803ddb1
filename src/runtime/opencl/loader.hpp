// The OpenCL functions that are used, from the system's loader.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <string_view>

#include "runtime/library.hpp"

namespace treadle::runtime::opencl {

#define TREADLE_OPENCL_FUNCTIONS(X) \
  X(clGetPlatformIDs)               \
  X(clGetDeviceIDs)                 \
  X(clGetDeviceInfo)                \
  X(clCreateContext)                \
  X(clCreateCommandQueue)           \
  X(clReleaseCommandQueue)          \
  X(clFinish)                       \
  X(clWaitForEvents)                \
  X(clGetEventProfilingInfo)        \
  X(clReleaseEvent)                 \
  X(clCreateProgramWithSource)      \
  X(clCreateProgramWithBinary)      \
  X(clBuildProgram)                 \
  X(clGetProgramBuildInfo)          \
  X(clGetProgramInfo)               \
  X(clReleaseProgram)               \
  X(clCreateKernel)                 \
  X(clGetKernelWorkGroupInfo)       \
  X(clReleaseKernel)                \
  X(clSetKernelArg)                 \
  X(clEnqueueNDRangeKernel)         \
  X(clCreateBuffer)                 \
  X(clReleaseMemObject)             \
  X(clEnqueueWriteBuffer)           \
  X(clEnqueueReadBuffer)            \
  X(clEnqueueFillBuffer)            \
  X(clEnqueueCopyBuffer)

struct Loader {
  Library library{"libOpenCL.so.1"};
#define X(name) decltype(::name)* name = library.find<decltype(::name)>(#name);
  TREADLE_OPENCL_FUNCTIONS(X)
#undef X
};

const Loader& loader();

/// Throws an Error for anything but success.
void check(cl_int result, std::string_view action);

}  // namespace treadle::runtime::opencl
