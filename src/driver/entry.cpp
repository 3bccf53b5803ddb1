#include "driver/entry.hpp"

#include "emit/emit.hpp"
#include "interpret/interpret.hpp"
#include "ir/inspect.hpp"
#include "passes/explain.hpp"
#include "passes/providers.hpp"
#include "runtime/compile_clock.hpp"
#include "runtime/cpp_compiler.hpp"

namespace treadle::driver {

runtime::KernelSource generate(const passes::Split& split, const Target& target, Variant variant,
                               emit::Audience audience) {
  std::vector<passes::Kernel> kernels;
  runtime::KernelSource source;
  for (const passes::Kernel& kernel : split.kernels) {
    kernels.push_back(passes::finish_kernel(kernel, target, variant));
    source.kernels.push_back(kernels.back().descriptor);
  }
  source.text = emit::kernels_source(kernels, target, audience);
  return source;
}

Target target_to_show(EmitTarget wanted) {
  return wanted == EmitTarget::cuda     ? Target{.dialect = Target::Dialect::cuda, .warp = 32}
         : wanted == EmitTarget::opencl ? Target{Target::Dialect::opencl}
                                        : Target{.lanes = runtime::best_instruction_set().lanes};
}

check::DeviceFacts facts_of(const Target& target, Choices tuned) {
  return {.is_gpu = target.has_groups(),
          .has_team_threads = target.has_groups() && target.max_team_size > 1,
          .lanes = target.has_groups() ? 32 : target.lanes,
          .tuned = std::move(tuned)};
}

namespace {

runtime::Members members_of(const Device& device) {
  if (!device.is_several()) return {device.backend()};
  runtime::Members members;
  for (const Device& member : device.members()) members.push_back(member.backend());
  return members;
}

Target polling_target(const runtime::Device& device, bool polls) {
  Target target = device.target;
  target.polls = polls;
  return target;
}

}  // namespace

Targets targets_of(const Device& device, bool polls) {
  Targets targets;
  for (const auto& member : members_of(device)) {
    const Target target = polling_target(*member, polls);
    if (targets.empty() || std::count(targets.begin() + 1, targets.end(), target) == 0)
      targets.push_back(target);
  }
  return targets;
}

runtime::Guests guests_of(const passes::Split& split, const Device& device, bool polls) {
  const runtime::Members members = members_of(device);
  const auto generate = [&split, polls, targets = targets_of(device, polls)](
                            const runtime::Device& guest, std::size_t number, Variant variant) {
    const auto target = std::find(targets.begin() + 1, targets.end(), polling_target(guest, polls));
    const passes::Kernel kernel = passes::finish_kernel(
        split.kernels[number].guests.at(target - targets.begin() - 1), *target, variant);
    return runtime::KernelSource{emit::kernels_source({kernel}, *target, emit::Audience::compiler),
                                 {kernel.descriptor}};
  };
  return {{members.begin() + 1, members.end()}, generate, device.whole_cpu()};
}

const passes::Split& Entry::split_for(const Targets& targets) {
  if (!splits_.contains(targets)) {
    splits_.emplace(targets,
                    passes::split_for(targets[0], lowered_.as_written, lowered_.accumulations,
                                      chooser_, {targets.begin() + 1, targets.end()}));
  }
  return splits_.at(targets);
}

runtime::Executable& Entry::executable_for(const Device& device, bool polls) {
  const Key key{members_of(device), polls};
  if (const auto found = executables_.find(key); found != executables_.end()) return found->second;
  const runtime::Compiling compiling;
  const Targets targets = targets_of(device, polls);
  const passes::Split& split = split_for(targets);
  const auto kernels = [&split, target = targets[0]](Variant variant) {
    return generate(split, target, variant);
  };
  return executables_
      .try_emplace(key, device.backend(), emit::host_source(split.host, emit::Audience::compiler),
                   split.host.messages, kernels, guests_of(split, device, polls))
      .first->second;
}

Subject& Entry::subject_for(const Device& device, bool polls) {
  const Targets targets = targets_of(device, polls);
  const passes::Split& split = split_for(targets);
  return subjects_
      .try_emplace({members_of(device), polls}, split, targets[0], device.backend(),
                   guests_of(split, device, polls))
      .first->second;
}

Slots Entry::call(const Slots& arguments, const Device& device, const CallOptions& options) {
  if (const auto& backend = device.backend()) {
    const bool polls = options.stop.stop_possible();
    if (backend->observer == nullptr) return executable_for(device, polls).call(arguments, options);
    return dynamic_cast<Watcher&>(*backend->observer)
        .call([&]() -> Subject& { return subject_for(device, polls); }, arguments, options);
  }
  if (!reference_) reference_ = lowered_.reference();
  return interpret::interpret(*reference_, arguments, options);
}

std::string Entry::explain(const Targets& targets, bool uses_vendor) {
  const Target& target = targets[0];
  ir::Function function = lowered_.as_written;
  const std::string unused = passes::settle_providers(function, target, uses_vendor);
  return unused +
         passes::explain(passes::split_for(target, std::move(function), lowered_.accumulations,
                                           chooser_, {targets.begin() + 1, targets.end()}),
                         target, targets.size() > 1);
}

std::string Entry::emit(EmitTarget wanted) {
  if (wanted == EmitTarget::ir) return ir::print(lowered_.normalised);
  if (wanted == EmitTarget::host)
    return emit::host_source(split_for(Target()).host, emit::Audience::reader);
  const Target target = target_to_show(wanted);
  return generate(split_for(target), target, Variant::narrow, emit::Audience::reader).text;
}

}  // namespace treadle::driver
