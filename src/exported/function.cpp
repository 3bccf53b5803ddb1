#include <fmt/format.h>

#include "exported/kinds.hpp"
#include "exported/manifest.hpp"
#include "runtime/executable.hpp"
#include "treadle/exported.hpp"

namespace treadle::exported {
namespace {

struct Instance {
  const TreadleCode* code;
  Manifest manifest;
  std::optional<runtime::Executable> executable;

  void load(const std::shared_ptr<runtime::Device>& device) {
    executable.emplace(device, code->host, manifest.messages, [this](Variant variant) {
      const auto place = static_cast<std::size_t>(variant);
      runtime::KernelSource source{.kernels = manifest.kernels[place]};
      if (code->prelude != nullptr) {
        source.text = std::string(code->prelude) + code->sources[place];
      } else {
        source.compiled = {code->kernels[place], source.kernels.size()};
      }
      return source;
    });
  }
};

std::string listed(const std::map<std::string, std::string>& constants) {
  std::vector<std::string> all;
  for (const auto& [name, value] : constants) all.push_back(name + "=" + value);
  return fmt::format("`{}`", fmt::join(all, ", "));
}

}  // namespace

struct Function::State {
  Instance& instance_for(const Arguments& arguments,
                         const std::shared_ptr<runtime::Device>& device) {
    const std::scoped_lock lock(mutex);
    std::vector<Instance>& instances = by_device[device.get()];
    for (std::size_t form = 0; instances.empty(); ++form) {
      if (read_manifest(forms.at(form)[first].manifest).kind != kind_of(device->target)) continue;
      instances = std::vector<Instance>(count);
      for (std::size_t i = 0; i < count; ++i) {
        instances[i].code = &forms[form][first + i];
        instances[i].manifest = read_manifest(instances[i].code->manifest);
      }
    }
    std::map<std::string, std::string> wanted = instances[0].manifest.constants;
    for (auto& [parameter, text] : wanted) text = constant_text(arguments.at(parameter));
    std::vector<std::string> known;
    for (Instance& instance : instances) {
      if (instance.manifest.constants == wanted) {
        if (!instance.executable) instance.load(device);
        return instance;
      }
      known.push_back(listed(instance.manifest.constants));
    }
    throw Error(fmt::format("`{}` was exported for {}, but not for {}; add that with --instance",
                            name, fmt::join(known, " and "), listed(wanted)));
  }

  std::string name;
  std::vector<const TreadleCode*> forms;
  std::size_t first = 0;
  std::size_t count = 0;
  std::mutex mutex;
  std::map<const runtime::Device*, std::vector<Instance>> by_device;
};

Function::Function(std::string name, std::vector<const TreadleCode*> forms, std::size_t first,
                   std::size_t count)
    : state_(new State{std::move(name), std::move(forms), first, count}) {}

Value Function::call(Arguments& arguments, const Device& device, const CallOptions& options) const {
  if (!device.backend()) throw Error("an export has no code for the reference interpreter");
  Instance& instance = state_->instance_for(arguments, device.backend());
  return runtime::call_through(
      instance.manifest.interface, arguments, device, [&](const Slots& slots) {
        return instance.executable->call(slots, runtime::completed(options));
      });
}

}  // namespace treadle::exported
