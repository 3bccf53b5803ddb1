#include "base/routine.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <cstring>
#include <map>
#include <mutex>
#include <tuple>

#include "base/buffer.hpp"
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

}  // namespace

bool Routine::is_provided() const { return provider_named(provider).handle != nullptr; }

void Routine::call(std::span<const Argument> arguments) const {
  const Provider& library = provider_named(provider);
  if (library.handle == nullptr) {
    throw Error(fmt::format("{}: error: `{}` has no body, and its provider cannot be loaded: {}",
                            place, name, library.fault));
  }
  void* function = dlsym(library.handle, name.c_str());
  if (function == nullptr) {
    throw Error(fmt::format("{}: error: {} has no function `{}`", place, provider, name));
  }
  Buffer* result = passing[0] == nothing ? nullptr : arguments[0].array;
  arguments = arguments.last(passing.size() - 1);
  Frame frame;
  auto* real_slot = frame.reals.data();
  auto* word_slot = frame.words.data();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const char mode = passing[i + 1];
    if (mode == real) {
      *real_slot++ = from_bits<double>(arguments[i].bits);
    } else if (mode == integer) {
      *word_slot++ = arguments[i].bits;
    } else {
      *word_slot++ = reinterpret_cast<std::uintptr_t>(
          arguments[i].array->on_host(mode == modify ? Use::modify : Use::read));
    }
  }
  const Bits value = passing[0] == real ? frame.call<double>(function) : frame.call<Bits>(function);
  if (result != nullptr) std::memcpy(result->on_host(Use::overwrite), &value, result->size());
}

}  // namespace treadle
