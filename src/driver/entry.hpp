// One instance of a function, made ready for each device as it is first called there.
#pragma once

#include "base/slots.hpp"
#include "driver/front_end.hpp"

namespace treadle::driver {

class Entry {
 public:
  explicit Entry(const check::Instance& instance) : lowered_(lower_and_check(instance)) {}

  Slots call(const Slots& arguments, const Device& device, const CallOptions& options);
  std::string emit(EmitTarget target);

 private:
  Lowered lowered_;
  std::optional<ir::Function> reference_;
};

}  // namespace treadle::driver
