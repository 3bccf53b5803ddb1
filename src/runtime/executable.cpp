#include "runtime/executable.hpp"

#include <future>

#include "runtime/call.hpp"
#include "runtime/cpp_compiler.hpp"

namespace treadle::runtime {

Executable::Executable(std::shared_ptr<Device> device, const std::string& host_source,
                       std::vector<Message> messages, std::function<KernelSource(Variant)> generate)
    : device_(std::move(device)), messages_(std::move(messages)), generate_(std::move(generate)) {
  auto host =
      std::async(std::launch::async, [&] { return load_cpp(host_source, best_instruction_set()); });
  kernels(Variant::narrow);
  host_ = host.get();
  main_ = host_->find<TreadleMain>("treadle_main");
}

Executable::Kernels& Executable::kernels(Variant variant) {
  if (const auto found = variants_.find(variant); found != variants_.end()) return found->second;
  Kernels kernels;
  observed(variant == Variant::wide ? device_->observer : nullptr, Activity::compile, 0, [&] {
    KernelSource source = generate_(variant);
    kernels.module = source.kernels.empty()     ? nullptr
                     : !source.compiled.empty() ? device_->link(source.compiled)
                                                : device_->load(source.text, source.kernels);
    kernels.descriptors = std::move(source.kernels);
  });
  return variants_[variant] = std::move(kernels);
}

Slots Executable::call(const Slots& arguments, const CallOptions& options) {
  const std::scoped_lock lock(device_->mutex);
  return Call(*this, arguments, options).run(main_);
}

}  // namespace treadle::runtime
