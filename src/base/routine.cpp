#include "base/routine.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstring>
#include <map>
#include <mutex>
#include <tuple>

#include "base/buffer.hpp"
#include "base/cluster/routines.hpp"
#include "base/strided.hpp"
#include "treadle/error.hpp"

namespace treadle {
namespace {

struct Provider {
  void* handle = nullptr;
  std::string fault;
};

/// A provider stays loaded, since it may keep state or threads between calls.
const Provider& provider_named(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, Provider> providers;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = providers.try_emplace(name);
  Provider& provider = entry->second;
  if (is_new) provider.handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (is_new && provider.handle == nullptr) provider.fault = dlerror();
  return provider;
}

/// On Linux for x86-64 and AArch64, floats fill their own registers, the other arguments fill
/// theirs and then words of the stack, and a function ignores what it does not take. So one
/// signature reaches every routine.
struct Frame {
  std::array<double, Routine::max_reals> reals{};
  std::array<Bits, Routine::max_arguments> words{};

  template <class Result>
  Bits call(void* function) const {
#if !defined(__x86_64__) && !defined(__aarch64__)
    throw Error("`extern fn` needs an x86-64 or AArch64 processor");
#endif
    const auto pass = [&](auto... all) {
      return reinterpret_cast<Result (*)(decltype(all)...)>(function)(all...);
    };
    return to_bits(std::apply(pass, std::tuple_cat(reals, words)));
  }
};

void* function_of(const Routine& routine) {
  const std::string* provider = routine.provider();
  if (provider == nullptr) {
    std::vector<std::string> faults;
    for (const std::string& name : routine.providers) faults.push_back(provider_named(name).fault);
    throw Error(fmt::format("{}: error: `{}` has no body, and its provider cannot be loaded: {}",
                            routine.place, routine.name, fmt::join(faults, "; ")));
  }
  void* function = dlsym(provider_named(*provider).handle, routine.name.c_str());
  if (function == nullptr) {
    throw Error(
        fmt::format("{}: error: {} has no function `{}`", routine.place, *provider, routine.name));
  }
  return function;
}

using RoutineArguments = std::span<const Routine::Argument>;

void invoke_routine(void* function, const Routine& routine, RoutineArguments arguments,
                    DeviceAllocator* device) {
  using enum Routine::Passing;
  const std::string& passing = routine.passing;
  Buffer* result = passing[0] == nothing ? nullptr : arguments[0].array;
  arguments = arguments.last(passing.size() - 1);
  Frame frame;
  auto* real_slot = frame.reals.data();
  auto* word_slot = frame.words.data();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const char mode = passing[i + 1];
    const Use use = mode == modify || mode == modify_on_device ? Use::modify : Use::read;
    if (mode == real) {
      *real_slot++ = from_bits<double>(arguments[i].bits);
    } else if (mode == integer) {
      *word_slot++ = arguments[i].bits;
    } else if (mode == read_on_device || mode == modify_on_device) {
      *word_slot++ = arguments[i].array->on_device(*device, use).handle();
    } else {
      *word_slot++ = reinterpret_cast<std::uintptr_t>(arguments[i].array->on_host(use));
    }
    if (mode != real && mode != integer && routine.has(strided_trait))
      word_slot[-1] += arguments[++i].bits;
  }
  const Bits value = passing[0] == real ? frame.call<double>(function) : frame.call<Bits>(function);
  if (result != nullptr) std::memcpy(result->on_host(Use::overwrite), &value, result->size());
}

/// The arguments are scalars, so each array is one word at most: the result or an `inout`.
void invoke_routine_once(void* function, const Routine& routine, RoutineArguments arguments,
                         DeviceAllocator* device) {
  using Words = std::vector<Bits>;
  static std::mutex mutex;
  static std::map<std::tuple<void*, DeviceAllocator*, Words>, Words> outcomes;
  Words values;
  std::vector<Buffer*> cells;
  for (const Routine::Argument& argument : arguments) {
    if (argument.array == nullptr) values.push_back(argument.bits);
    if (argument.array != nullptr) cells.push_back(argument.array);
  }
  const std::scoped_lock lock(mutex);
  const auto [entry, is_first] = outcomes.try_emplace({function, device, values});
  Words& outcome = entry->second;
  outcome.resize(cells.size());
  if (is_first) invoke_routine(function, routine, arguments, device);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    void* cell = cells[i]->on_host(Use::modify);
    std::memcpy(is_first ? &outcome[i] : cell, is_first ? cell : &outcome[i], cells[i]->size());
  }
}

}  // namespace

Routine Routine::from_texts(const char* const* texts) {
  Routine routine{texts[0], texts[1], texts[2], texts[3]};
  for (texts += 4; *texts != nullptr; ++texts) routine.providers.emplace_back(*texts);
  return routine;
}

std::vector<std::string> Routine::texts() const {
  std::vector<std::string> all{name, passing, traits, place};
  all.insert(all.end(), providers.begin(), providers.end());
  return all;
}

const std::string* Routine::provider() const {
  if (cluster::provides(*this)) return providers.data();
  for (const std::string& each : providers) {
    if (provider_named(each).handle != nullptr) return &each;
  }
  return nullptr;
}

const char* Routine::obstacle(const Setting& setting) const {
  if (!setting.uses_vendor) return "vendor libraries are turned off";
  if (has(cuda) && !setting.is_cuda) return "it needs a CUDA device";
  return provider() == nullptr ? "it is absent" : nullptr;
}

void Routine::call(std::span<const Argument> arguments, DeviceAllocator* cuda_memory) const {
  if (cluster::provides(*this)) return cluster::perform(*this, arguments);
  if (has(cuda) && cuda_memory == nullptr)
    throw Error(fmt::format("{}: error: `{}` has no body, and needs a CUDA device", place, name));
  (has(once) ? invoke_routine_once : invoke_routine)(function_of(*this), *this, arguments,
                                                     has(cuda) ? cuda_memory : nullptr);
}

}  // namespace treadle
