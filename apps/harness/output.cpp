#include "harness/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>

#include "base/cluster/launcher.hpp"
#include "base/files.hpp"
#include "formats/gzip.hpp"
#include "treadle/error.hpp"

namespace treadle::harness {

void print(std::string_view text) {
  if (cluster::rank() > 0) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

void note(std::string_view line) {
  if (cluster::rank() > 0) return;
  const std::string text = std::string(line) + '\n';
  std::fwrite(text.data(), 1, text.size(), stderr);
}

std::string frame_path(const std::string& path, std::size_t frame, std::size_t frames) {
  const std::size_t dot = formats::without_gz(path).rfind('.');
  const std::size_t digits = std::max<std::size_t>(4, std::to_string(frames - 1).size());
  return std::string(path).insert(dot, fmt::format("_{:0{}}", frame, digits));
}

std::string csv_cell(std::string_view text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  for (const char each : text) cell.append(each == '"' ? 2 : 1, each);
  return text.find_first_of(",;\"\r\n") == text.npos ? cell : '"' + cell + '"';
}

void require_outputs(const std::vector<std::string>& paths,
                     const std::vector<std::string>& inputs) {
  namespace fs = std::filesystem;
  if (cluster::rank() > 0) return;
  std::map<fs::path, std::string> taken;
  for (const std::string& path : paths) {
    require_writable(path);
    // Several outputs may share a device such as /dev/null.
    if (fs::is_other(path)) continue;
    for (const std::string& input : inputs) {
      std::error_code absent;
      if (fs::equivalent(path, input, absent)) {
        throw Error(fmt::format("cannot write {}: it would replace the input {}", path, input));
      }
    }
    const auto [first, is_new] = taken.emplace(fs::weakly_canonical(fs::absolute(path)), path);
    if (!is_new) {
      throw Error(fmt::format("cannot write {}: another output goes to {}", path, first->second));
    }
  }
}

}  // namespace treadle::harness
