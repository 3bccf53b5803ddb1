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

/// The kinds of device that one call runs on: that of the first member, and then each of the
/// others' once.
using Targets = std::vector<Target>;
Targets targets_of(const Device& device, bool polls);
runtime::Guests guests_of(const passes::Split& split, const Device& device, bool polls);

class Entry {
 public:
  explicit Entry(const check::Instance& instance, passes::Chooser chooser = passes::Chooser())
      : lowered_(lower_and_check(instance)), chooser_(std::move(chooser)) {}

  Slots call(const Slots& arguments, const Device& device, const CallOptions& options);
  std::string emit(EmitTarget target);
  std::string explain(const Targets& targets, bool uses_vendor);

  const Lowered& lowered() const { return lowered_; }
  const passes::Split& split_for(const Target& target) { return split_for(Targets{target}); }
  const passes::Split& split_for(const Targets& targets);

 private:
  /// The members, and whether the code polls.
  using Key = std::pair<runtime::Members, bool>;

  runtime::Executable& executable_for(const Device& device, bool polls);
  Subject& subject_for(const Device& device, bool polls);

  Lowered lowered_;
  passes::Chooser chooser_;
  std::optional<ir::Function> reference_;
  std::map<Targets, passes::Split> splits_;
  std::map<Key, runtime::Executable> executables_;
  std::map<Key, Subject> subjects_;
};

}  // namespace treadle::driver
