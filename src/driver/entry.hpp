// One instance of a function, made ready for each device as it is first called there.
#pragma once

#include "driver/front_end.hpp"
#include "driver/subject.hpp"
#include "emit/emit.hpp"

namespace treadle::driver {

/// The device that `treadle emit` shows code for.
Target target_to_show(EmitTarget wanted);

check::DeviceFacts facts_of(const Target& target, Choices tuned = {});

runtime::KernelSource generate(const passes::Split& split, const Target& target, Variant variant,
                               emit::Audience audience = emit::Audience::compiler);

class Entry {
 public:
  explicit Entry(const check::Instance& instance, passes::Chooser chooser = passes::Chooser())
      : lowered_(lower_and_check(instance)), chooser_(std::move(chooser)) {}

  Slots call(const Slots& arguments, const Device& device, const CallOptions& options);
  std::string emit(EmitTarget target);
  std::string explain(const Target& target, bool uses_vendor);

  const Lowered& lowered() const { return lowered_; }
  const passes::Split& split_for(const Target& target);

 private:
  runtime::Executable& executable_for(const std::shared_ptr<runtime::Device>& device, bool polls);
  Subject& subject_for(const std::shared_ptr<runtime::Device>& device, bool polls);

  Lowered lowered_;
  passes::Chooser chooser_;
  std::optional<ir::Function> reference_;
  std::map<Target, passes::Split> splits_;
  std::map<std::pair<const runtime::Device*, bool>, runtime::Executable> executables_;
  std::map<std::pair<const runtime::Device*, bool>, Subject> subjects_;
};

}  // namespace treadle::driver
