// The table of file formats. A new format is a reader, a writer and one row in format.cpp.
#pragma once

#include <string>
#include <string_view>

#include "treadle/value.hpp"

namespace treadle::formats {

struct Format {
  std::string_view extension;
  std::size_t max_bytes;
  /// Whether a file states its element type, which then settles a type parameter.
  bool is_typed;
  /// Converts to `type`, or throws an Error that names `origin`, the place and the cause. Where
  /// `type` is a type parameter, the elements keep the type that they have in the file.
  Value (*read)(std::string_view contents, const Type& type, const std::string& origin);
  /// Whether values of `type` can be read and written. Known before a program runs.
  bool (*holds)(const Type& type);
  /// Throws an Error that gives the cause, if the format cannot hold this very value.
  std::string (*write)(const Value& value, const Type& type);
  /// Another extension, which messages do not list.
  std::string_view alias;
  /// The package without which this build was made, when it lacks the format.
  std::string_view missing_package;
};

/// By the extension of `path`, in either case and before any `.gz`. Null when there is no such
/// format, and an Error when this build lacks it. `read_unpacked` (gzip.hpp) gives the contents.
const Format* find_format(std::string_view path);

/// Reads the file at `path` as `type`. An Error names it, also if its format cannot hold the type.
Value load(const std::string& path, const Type& type);

/// The bytes that `save` writes. An Error names `path`.
std::string encode(const Format& format, const std::string& path, const Value& value,
                   const Type& type);
/// Replaces the file at `path`, packed if that ends in `.gz`. An Error names it.
void save(const Format& format, const std::string& path, const Value& value, const Type& type);

/// The extensions of the formats that hold `type`, as a list for a message.
std::string extensions_for(const Type& type);

}  // namespace treadle::formats
