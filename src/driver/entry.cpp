#include "driver/entry.hpp"

#include "emit/emit.hpp"
#include "interpret/interpret.hpp"
#include "ir/inspect.hpp"
#include "passes/explain.hpp"
#include "passes/providers.hpp"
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

const passes::Split& Entry::split_for(const Target& target) {
  if (!splits_.contains(target)) {
    splits_.emplace(
        target, passes::split_for(target, lowered_.as_written, lowered_.accumulations, chooser_));
  }
  return splits_.at(target);
}

runtime::Executable& Entry::executable_for(const std::shared_ptr<runtime::Device>& device,
                                           bool polls) {
  if (const auto found = executables_.find({device.get(), polls}); found != executables_.end())
    return found->second;
  Target target = device->target;
  target.polls = polls;
  const passes::Split& split = split_for(target);
  const auto kernels = [&split, target](Variant variant) {
    return generate(split, target, variant);
  };
  return executables_
      .try_emplace({device.get(), polls}, device,
                   emit::host_source(split.host, emit::Audience::compiler), split.host.messages,
                   kernels)
      .first->second;
}

Subject& Entry::subject_for(const std::shared_ptr<runtime::Device>& device, bool polls) {
  Target target = device->target;
  target.polls = polls;
  return subjects_.try_emplace({device.get(), polls}, split_for(target), target, device)
      .first->second;
}

Slots Entry::call(const Slots& arguments, const Device& device, const CallOptions& options) {
  if (const auto& backend = device.backend()) {
    const bool polls = options.stop.stop_possible();
    if (backend->observer == nullptr)
      return executable_for(backend, polls).call(arguments, options);
    return dynamic_cast<Watcher&>(*backend->observer)
        .call([&]() -> Subject& { return subject_for(backend, polls); }, arguments, options);
  }
  if (!reference_) reference_ = lowered_.reference();
  return interpret::interpret(*reference_, arguments, options);
}

std::string Entry::explain(const Target& target, bool uses_vendor) {
  ir::Function function = lowered_.as_written;
  const std::string unused = passes::settle_providers(function, target, uses_vendor);
  return unused + passes::explain(passes::split_for(target, std::move(function),
                                                    lowered_.accumulations, chooser_),
                                  target);
}

std::string Entry::emit(EmitTarget wanted) {
  if (wanted == EmitTarget::ir) return ir::print(lowered_.normalised);
  if (wanted == EmitTarget::host)
    return emit::host_source(split_for(Target()).host, emit::Audience::reader);
  const Target target = target_to_show(wanted);
  return generate(split_for(target), target, Variant::narrow, emit::Audience::reader).text;
}

}  // namespace treadle::driver
