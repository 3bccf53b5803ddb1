#include "driver/subject.hpp"

#include "driver/entry.hpp"

namespace treadle::driver {

Subject::Subject(const passes::Split& split, const Target& target,
                 const std::shared_ptr<runtime::Device>& device, runtime::Guests guests)
    : split_(split), target_(target) {
  ir::Function host = split.host;
  points_ = passes::mark_points(host);
  executable_.emplace(
      device, emit::host_source(host, emit::Audience::compiler), host.messages,
      [this](Variant variant) { return generate(split_, target_, variant); }, std::move(guests));
}

const Subject::Twins& Subject::twins(Variant variant) {
  if (const auto found = twins_.find(variant); found != twins_.end()) return found->second;
  Twins twins;
  std::vector<KernelDescriptor> descriptors;
  std::string source = emit::kernels_prelude(target_);
  for (const passes::Kernel& kernel : split_.kernels) {
    twins.kernels.push_back(passes::counting_twin(kernel, split_.host.origins, target_, variant));
    descriptors.push_back(twins.kernels.back().twin.descriptor);
    source += emit::kernel_function(twins.kernels.back().twin, target_, emit::Audience::compiler);
  }
  twins.module = executable_->device().load(source, descriptors);
  return twins_[variant] = std::move(twins);
}

}  // namespace treadle::driver
