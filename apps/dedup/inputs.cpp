#include "dedup/inputs.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>

#include "treadle/error.hpp"

namespace treadle::dedup {
namespace {

[[noreturn]] void refuse_input(const std::string& path, int code = errno) {
  throw Error(fmt::format("cannot read {}: {}", path, std::strerror(code)));
}

class Lister {
 public:
  /// A link, a pipe or a device is read only where the user names it.
  void add(const std::string& path, bool is_named) {
    struct stat status {};
    if ((is_named ? stat(path.c_str(), &status) : lstat(path.c_str(), &status)) != 0)
      refuse_input(path);
    const bool is_folder = S_ISDIR(status.st_mode);
    const bool is_regular = S_ISREG(status.st_mode);
    if (!is_folder && !is_regular && !is_named) {
      ++listing.special;
    } else if (!seen_.emplace(status.st_dev, status.st_ino).second) {
      ++listing.repeated;
    } else if (is_folder) {
      add_folder(path);
    } else {
      listing.files.push_back({path, static_cast<std::uint64_t>(status.st_size), !is_regular});
    }
  }

  Listing listing;

 private:
  void add_folder(const std::string& path) {
    std::error_code failure;
    std::vector<std::string> entries;
    for (std::filesystem::directory_iterator entry(path, failure);
         !failure && entry != std::filesystem::end(entry); entry.increment(failure))
      entries.push_back(entry->path());
    if (failure) refuse_input(path, failure.value());
    std::ranges::sort(entries);
    for (const std::string& entry : entries) add(entry, false);
  }

  std::set<std::pair<dev_t, ino_t>> seen_;
};

}  // namespace

Listing list_files(const std::vector<std::string>& paths) {
  Lister lister;
  for (const std::string& path : paths) lister.add(path, true);
  return std::move(lister.listing);
}

std::vector<Piece> Reader::fill(std::span<char> batch) {
  std::vector<Piece> pieces;
  for (std::size_t used = 0; used < batch.size() && next_ < files_.size();) {
    const std::string& path = files_[next_].path;
    if (!open_) open_.reset(std::fopen(path.c_str(), "rbe"));
    if (!open_) refuse_input(path);
    const std::size_t got = std::fread(batch.data() + used, 1, batch.size() - used, open_.get());
    if (std::ferror(open_.get()) != 0) refuse_input(path);
    used += got;
    pieces.push_back({next_, offset_, used, used < batch.size()});
    offset_ += got;
    if (!pieces.back().is_last) break;
    open_.reset();
    offset_ = 0;
    ++next_;
  }
  return pieces;
}

}  // namespace treadle::dedup
