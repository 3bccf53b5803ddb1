#include "harness/output.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>
#include <optional>

#include "base/cluster/launcher.hpp"
#include "base/drafts.hpp"
#include "base/files.hpp"
#include "formats/gzip.hpp"
#include "treadle/error.hpp"

namespace treadle::harness {
namespace {

namespace fs = std::filesystem;

using Inode = std::pair<dev_t, ino_t>;

std::optional<Inode> inode_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return Inode(status.st_dev, status.st_ino);
}

std::vector<std::string>& reserved_outputs() {
  static std::vector<std::string> paths;
  return paths;
}

}  // namespace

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
  if (cluster::rank() > 0) return;
  std::vector<std::string> outputs = reserved_outputs();
  outputs.insert(outputs.end(), paths.begin(), paths.end());
  std::erase(outputs, "");
  if (outputs.empty()) return;
  std::map<Inode, const std::string*> read;
  for (const std::string& input : inputs) {
    if (const std::optional<Inode> inode = inode_of(input)) read.emplace(*inode, &input);
  }
  std::map<std::string, const std::string*> taken;
  for (const std::string& path : outputs) {
    require_writable(path);
    // Several outputs may share a device such as /dev/null.
    if (fs::is_other(path)) continue;
    if (const std::optional<Inode> inode = inode_of(path); inode && read.contains(*inode)) {
      throw Error(
          fmt::format("cannot write {}: it would replace the input {}", path, *read.at(*inode)));
    }
    const auto [first, is_new] = taken.emplace(identity_of(path), &path);
    if (!is_new) {
      throw Error(fmt::format("cannot write {}: another output goes to {}", path, *first->second));
    }
  }
}

void reserve_output(const std::string& path) { reserved_outputs().push_back(path); }

void require_folder(const std::string& folder) {
  fs::path nearest = fs::absolute(folder);
  std::error_code unknown;
  while (!fs::exists(nearest, unknown)) nearest = nearest.parent_path();
  if (access((nearest / ".").c_str(), W_OK) == 0) return;
  const char* cause = std::strerror(errno);
  throw Error(fmt::format("cannot write into {}: {}", folder, cause));
}

}  // namespace treadle::harness
