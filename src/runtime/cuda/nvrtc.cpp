#include "runtime/cuda/nvrtc.hpp"

#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <optional>

#include "runtime/library.hpp"
#include "treadle/error.hpp"

namespace treadle::runtime::cuda {
namespace {

namespace fs = std::filesystem;
using Program = void*;

#define TREADLE_NVRTC_FUNCTIONS(X)                                                   \
  X(nvrtcVersion, int*, int*)                                                        \
  X(nvrtcCreateProgram, Program*, const char*, const char*, int, const char* const*, \
    const char* const*)                                                              \
  X(nvrtcDestroyProgram, Program*)                                                   \
  X(nvrtcCompileProgram, Program, int, const char* const*)                           \
  X(nvrtcGetProgramLogSize, Program, std::size_t*)                                   \
  X(nvrtcGetProgramLog, Program, char*)                                              \
  X(nvrtcGetCUBINSize, Program, std::size_t*)                                        \
  X(nvrtcGetCUBIN, Program, char*)

struct Nvrtc {
  /// NVRTC opens its second library by name alone, which the loader may not find.
  Nvrtc() {
    int major = 0;
    int minor = 0;
    nvrtcVersion(&major, &minor);
    const fs::path second =
        fs::path(library.path())
            .replace_filename(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
    if (fs::exists(second)) builtins.emplace(second);
  }

  Library library{find_nvrtc()};
  std::optional<Library> builtins;
#define X(name, ...) int (*name)(__VA_ARGS__) = library.find<int(__VA_ARGS__)>(#name);
  TREADLE_NVRTC_FUNCTIONS(X)
#undef X
};

/// Loading it takes a quarter of a second, so the toolkit's folders are looked at first.
std::string search() {
  if (const char* chosen = std::getenv("TREADLE_NVRTC")) return chosen;
  constexpr std::array names{"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"};
  const char* home = std::getenv("CUDA_HOME");
  for (const char* toolkit : {home != nullptr ? home : "/usr/local/cuda", "/usr/local/cuda"}) {
    for (const char* name : names) {
      const fs::path path = fs::path(toolkit) / "lib64" / name;
      if (std::error_code ignored; fs::exists(path, ignored)) return path;
    }
  }
  for (const char* name : names) {
    try {
      return Library(name).path();
    } catch (const Error&) {
      continue;
    }
  }
  throw Error("cannot find libnvrtc: install the CUDA toolkit, or name its folder in CUDA_HOME");
}

void require(int result) {
  if (result != 0) throw Error(fmt::format("{} failed with status {}", find_nvrtc(), result));
}

}  // namespace

const std::string& find_nvrtc() {
  static const std::string path = search();
  return path;
}

std::string compile_to_cubin(const std::string& source, int architecture) {
  static const Nvrtc& nvrtc = *new Nvrtc;  // never closed, as it has work to do at exit
  const std::string target = fmt::format("--gpu-architecture=sm_{}", architecture);
  const std::array options{target.c_str(), "--std=c++17", "--fmad=false", "--generate-line-info",
                           "--disable-warnings"};
  Program program = nullptr;
  require(nvrtc.nvrtcCreateProgram(&program, source.c_str(), "kernels.cu", 0, nullptr, nullptr));
  const std::shared_ptr<Program> owner(&program, nvrtc.nvrtcDestroyProgram);
  const bool has_failed = nvrtc.nvrtcCompileProgram(program, options.size(), options.data()) != 0;
  std::size_t size = 0;
  require((has_failed ? nvrtc.nvrtcGetProgramLogSize : nvrtc.nvrtcGetCUBINSize)(program, &size));
  std::string output(size, '\0');
  require((has_failed ? nvrtc.nvrtcGetProgramLog : nvrtc.nvrtcGetCUBIN)(program, output.data()));
  if (!has_failed) return output;
  throw Error(
      fmt::format("{} failed on generated code. Unless it does not know sm_{}, this is a bug in "
                  "Treadle:\n{:.4000}",
                  find_nvrtc(), architecture, output.c_str()));
}

}  // namespace treadle::runtime::cuda
