// gzip, through zlib.
#pragma once

#include <string>
#include <string_view>

namespace treadle::formats {

/// The contents of a file, unpacked if it is gzip. `max_bytes` bounds it packed and unpacked.
/// A pipe, and what gzip gives, are also bounded by a third of the machine's memory.
std::string read_unpacked(const std::string& path, std::size_t max_bytes);

/// Joins every member of a gzip stream. Throws an Error that names `origin` if it is damaged or cut
/// short, and as soon as it gives more than `max_bytes`.
std::string gunzip(std::string_view packed, std::size_t max_bytes, const std::string& origin);

std::string gzip(std::string_view contents);

/// `path` without a last `.gz`, in either case.
std::string_view without_gz(std::string_view path);

}  // namespace treadle::formats
