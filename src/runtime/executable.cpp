#include "runtime/executable.hpp"

#include <algorithm>
#include <future>

#include "runtime/call.hpp"
#include "runtime/compile_clock.hpp"
#include "runtime/cpp_compiler.hpp"
#include "runtime/several/sharing.hpp"

namespace treadle::runtime {

Executable::Executable(std::shared_ptr<Device> device, const std::string& host_source,
                       std::vector<Message> messages, std::function<KernelSource(Variant)> generate,
                       Guests guests)
    : device_(std::move(device)),
      messages_(std::move(messages)),
      generate_(std::move(generate)),
      sharing_(std::make_shared<Sharing>(*device_, std::move(guests))) {
  auto host =
      std::async(std::launch::async, [&] { return load_cpp(host_source, best_instruction_set()); });
  kernels(Variant::narrow);
  host_ = host.get();
  main_ = host_->find<TreadleMain>("treadle_main");
}

Executable::Executable(std::shared_ptr<Device> device, TreadleMain* main,
                       std::vector<Message> messages, std::function<KernelSource(Variant)> generate)
    : device_(std::move(device)),
      messages_(std::move(messages)),
      generate_(std::move(generate)),
      main_(main),
      sharing_(std::make_shared<Sharing>(*device_, Guests())) {}

Executable::Kernels& Executable::kernels(Variant variant) {
  if (const auto found = variants_.find(variant); found != variants_.end()) return found->second;
  const Compiling compiling;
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

Module& Executable::module_with_windows(Variant variant) {
  Kernels& all = kernels(variant);
  if (all.with_windows) return *all.with_windows;
  const Compiling compiling;
  observed(device_->observer, Activity::compile, 0, [&] {
    all.with_windows =
        device_->load(std::string(windows_prefix) + generate_(variant).text, all.descriptors);
  });
  return *all.with_windows;
}

Slots Executable::call(const Slots& arguments, const CallOptions& options) {
  if (sharing_->guests().empty()) {
    const std::scoped_lock lock(device_->mutex);
    return Call(*this, arguments, options).run(main_);
  }
  // Every call locks in one order.
  Members members = sharing_->guests();
  members.push_back(device_);
  if (sharing_->whole_cpu()) members.push_back(sharing_->whole_cpu());
  std::ranges::sort(members);
  std::vector<std::unique_lock<std::mutex>> locks;
  for (const auto& member : members) locks.emplace_back(member->mutex);
  return Call(*this, arguments, options).run(main_);
}

}  // namespace treadle::runtime
