#include "treadle/device.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>

#include "runtime/cpu/cpu.hpp"
#include "runtime/cuda/cuda.hpp"
#include "runtime/opencl/opencl.hpp"

namespace treadle {
namespace {

using runtime::Offer;

constexpr int max_threads = 1024;
constexpr std::size_t max_members = 16;
constexpr const char* interpreter = "the reference interpreter";

struct BackEnd {
  std::string_view name;
  std::vector<Offer> (*offers)();
  std::shared_ptr<runtime::Device> (*open)(std::size_t number, int threads);
};

/// In the order that `auto` prefers.
constexpr std::array back_ends{BackEnd{"cuda", runtime::cuda::offers, runtime::cuda::open},
                               BackEnd{"opencl", runtime::opencl::offers, runtime::opencl::open},
                               BackEnd{"cpu", runtime::cpu::offers, runtime::cpu::open}};

std::vector<Offer> offers_of(const BackEnd& back_end) {
  try {
    return back_end.offers();
  } catch (const Error& error) {
    return {{std::string(back_end.name), error.what()}};
  }
}

/// Starting OpenCL can take longer than a small program, so `auto` first looks for a sign of a GPU.
bool may_have_gpu() {
  constexpr std::array nodes{"/dev/dri", "/dev/kfd", "/dev/nvidiactl", "/dev/dxg"};
  return std::any_of(nodes.begin(), nodes.end(),
                     [](const char* node) { return access(node, F_OK) == 0; });
}

struct Choice {
  const BackEnd* back_end;
  std::size_t number;
  auto operator<=>(const Choice&) const = default;
};

Choice best_device() {
  for (const BackEnd& back_end : back_ends) {
    if (back_end.name == "opencl" && !may_have_gpu()) continue;
    const std::vector<Offer> offers = offers_of(back_end);
    for (std::size_t number = 0; number < offers.size(); ++number) {
      if (offers[number].is_available && (offers[number].is_gpu || back_end.name == "cpu"))
        return {&back_end, number};
    }
  }
  throw std::logic_error("the CPU is not available");
}

Choice named_device(const std::string& name) {
  const BackEnd& back_end =
      *std::find_if(back_ends.begin(), back_ends.end(),
                    [&](const BackEnd& each) { return name.starts_with(each.name); });
  const std::vector<Offer> offers = offers_of(back_end);
  std::string reason = offers[0].name == back_end.name || name == back_end.name
                           ? offers[0].description
                           : "the last is " + offers.back().name;
  for (std::size_t number = 0; number < offers.size(); ++number) {
    if (name != back_end.name && name != offers[number].name) continue;
    if (offers[number].is_available) return {&back_end, number};
    reason = offers[number].description;
  }
  throw Error(fmt::format("the device `{}` is not available: {}", name, reason));
}

std::vector<std::string> parts_of(const std::string& names) {
  std::vector<std::string> parts(1);
  for (const char letter : names)
    letter == '+' ? void(parts.emplace_back()) : parts.back().push_back(letter);
  return parts;
}

/// Every GPU once, and the CPU. OpenCL on the CPU would only take its cores.
std::vector<std::string> names_of_all() {
  std::vector<std::string> names;
  for (const BackEnd& back_end : back_ends) {
    if (back_end.name == "opencl" && !may_have_gpu()) continue;
    const bool has_cuda = !names.empty();
    for (const Offer& offer : offers_of(back_end)) {
      const bool is_known = has_cuda && offer.description.find("NVIDIA") != std::string::npos;
      if (offer.is_available && offer.is_gpu && !is_known) names.push_back(offer.name);
    }
  }
  names.emplace_back("cpu");
  return names;
}

/// The first member should be the one that is best alone.
int precedence(const Device& device) {
  const Target& target = device.backend()->target;
  return !target.has_groups() ? 1 : target.max_team_size > 1 ? 0 : 2;
}

}  // namespace

bool Device::is_name(const std::string& name) {
  if (name == "all") return true;
  if (const std::vector<std::string> parts = parts_of(name); parts.size() > 1) {
    return std::ranges::all_of(parts, [](const std::string& part) {
      return part != "all" && part != "auto" && part != "ref" && is_name(part);
    });
  }
  const std::string kind = name.substr(0, name.find(':'));
  const std::string detail = name.substr(std::min(name.size(), kind.size() + 1));
  if (kind == name)
    return kind == "auto" || kind == "ref" || kind == "cpu" || kind == "cuda" || kind == "opencl";
  if (kind == "cpu") return detail == "avx512" || detail == "avx2" || detail == "portable";
  return (kind == "cuda" || kind == "opencl") && !detail.empty() &&
         detail.find_first_not_of("0123456789") == std::string::npos;
}

std::vector<DeviceListing> Device::list() {
  std::vector<DeviceListing> all;
  for (const BackEnd& back_end : back_ends) {
    for (const Offer& offer : offers_of(back_end))
      all.push_back({offer.name, offer.description, offer.is_available});
  }
  all.push_back({"ref", interpreter, true});
  return all;
}

Value Device::borrow(const Type& type, std::uint64_t address, std::shared_ptr<void> lender) const {
  auto memory = backend_ ? backend_->adopt(address) : nullptr;
  if (!memory) throw Error(fmt::format("{} has no memory with addresses of its own", name_));
  if (address % 16 != 0) throw Error("a borrowed address must be a multiple of 16");
  const Value parts = Value::zeros_of(type).parts();
  const Value value(type.scalar, parts.shape(),
                    std::make_shared<Buffer>(parts.buffer()->size(), *backend_->allocator(),
                                             std::move(memory), std::move(lender)));
  return type.is_complex() ? Value::complex(value) : value;
}

std::uint64_t Device::address_of(Value& array) const {
  if (!name_.starts_with("cuda"))
    throw Error(fmt::format("{} has no memory with addresses of its own", name_));
  const Type type = array.type();
  if (array.buffer().use_count() > 1) {
    Value own = Value::zeros_of(type);
    own.buffer()->copy_from(*array.buffer(), backend_->allocator());
    array = std::move(own);
  }
  return array.buffer()->on_device(*backend_->allocator(), Use::modify).handle();
}

Device Device::without_vendor() const {
  Device device = *this;
  device.uses_vendor_ = false;
  return device;
}

std::shared_ptr<void> Device::pin(void* address, std::size_t bytes) const {
  return backend_ && bytes > 0 ? backend_->pin(address, bytes) : nullptr;
}

void Device::synchronise() const {
  if (backend_) backend_->synchronise();
}

Device Device::open(const std::string& name, int threads) {
  if (!is_name(name)) throw Error(fmt::format("there is no device `{}`", name));
  if (threads < 0 || threads > max_threads)
    throw Error(fmt::format("there can be 1 to {} threads, not {}", max_threads, threads));
  return name == "all" || name.find('+') != std::string::npos ? open_several(name, threads)
                                                              : open_one(name, threads, 0);
}

std::vector<Device> Device::members() const {
  std::vector<Device> all = is_several() ? members_ : std::vector{*this};
  for (Device& member : all) member.uses_vendor_ = uses_vendor_;
  return all;
}

Device Device::open_several(const std::string& names, int threads) {
  const std::vector<std::string> parts = names == "all" ? names_of_all() : parts_of(names);
  if (parts.size() == 1) return open_one(parts[0], threads, 0);
  if (parts.size() > max_members)
    throw Error(fmt::format("at most {} devices can share a loop", max_members));
  const auto cpus = static_cast<int>(std::ranges::count_if(
      parts, [](const std::string& part) { return part.starts_with("cpu"); }));
  const int cores = runtime::cpu::core_count();
  const bool chooses_threads = threads == 0;
  if (chooses_threads && cpus > 0) {
    // A core of every five is left to feed each other device, up to one for each of its streams.
    const int feeding = std::min(cores / 5, 3) * (static_cast<int>(parts.size()) - cpus);
    threads = std::max(std::max(cores - feeding, cores / 2) / cpus, 1);
  }
  std::vector<Device> members;
  for (const std::string& part : parts) {
    Device member =
        open_one(part, threads, part.starts_with("cpu") ? static_cast<int>(members.size()) : 0);
    if (std::ranges::count(members, member.backend(), &Device::backend) > 0)
      throw Error(fmt::format("`{}` names {} twice", names, member.name()));
    members.push_back(std::move(member));
  }
  std::ranges::stable_sort(members, {}, precedence);
  Device device = members[0];
  for (const Device& member : std::span(members).subspan(1)) {
    device.name_ += "+" + member.name();
    device.description_ += " + " + member.description();
    if (chooses_threads && cpus == 1 && member.name().starts_with("cpu"))
      device.whole_cpu_ = open_one(member.name(), cores, -1).backend();
  }
  device.members_ = std::move(members);
  return device;
}

/// CPU devices that are alike but for `twin` have threads of their own.
Device Device::open_one(const std::string& name, int threads, int twin) {
  Device device;
  const char* no_vendor = std::getenv("TREADLE_NO_VENDOR");
  device.uses_vendor_ =
      no_vendor == nullptr || *no_vendor == 0 || std::string_view(no_vendor) == "0";
  device.name_ = "ref";
  device.description_ = interpreter;
  if (name == "ref") return device;
  // Devices stay open to the end, so that no driver is shut down under a value that uses it.
  static auto& opened =
      *new std::map<std::tuple<Choice, int, int>, std::shared_ptr<runtime::Device>>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  static auto& chosen = *new std::map<std::string, Choice>;
  if (!chosen.contains(name))
    chosen.emplace(name, name == "auto" ? best_device() : named_device(name));
  const Choice choice = chosen.at(name);
  auto& backend = opened[{choice, choice.back_end->name == "cpu" ? threads : 0, twin}];
  if (!backend) backend = choice.back_end->open(choice.number, threads);
  device.name_ = backend->name;
  device.description_ = backend->description;
  device.backend_ = backend;
  return device;
}

}  // namespace treadle
