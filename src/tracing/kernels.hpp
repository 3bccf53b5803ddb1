// What a profile says of a CUDA kernel, beside its times.
#pragma once

#include "tracer/format.hpp"

namespace treadle::tracing {

/// A name that is not mangled stays as it is.
std::string demangled(const std::string& symbol);
/// `void scale<float>(float*, int)` is `scale<float>`.
std::string without_signature(std::string_view function);

/// The share of a multiprocessor's threads that can be resident, by NVIDIA's rules of allocation.
double occupancy(const tracer::Launch& launch, const tracer::Device& device);

}  // namespace treadle::tracing
