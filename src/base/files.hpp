// Whole-file input, and output that is never seen half written.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace treadle {

/// Throws an Error with the path and the cause, also for a file of more than `max_bytes`.
std::string read_file(const std::string& path, std::size_t max_bytes);

/// Replaces `path` by way of a temporary file beside it, so an interrupt or a full disk leaves the
/// older file whole. Symbolic links are followed; a device or a pipe is written directly.
void write_file(const std::string& path, std::string_view contents);

/// Throws the Error that `write_file` would for a path that cannot be written. Changes nothing.
void require_writable(const std::string& path);

}  // namespace treadle
