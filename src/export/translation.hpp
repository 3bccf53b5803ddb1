// A program as the code that runs it on each kind of device.
#pragma once

#include <map>

#include "driver/tuning.hpp"

namespace treadle::exporting {

using Files = std::map<std::string, std::string>;

/// One instance to export. The arguments need only settle its type and `const` parameters.
struct Request {
  const Signature* function;
  Arguments arguments;
};

/// The instances of a function that have the same types.
struct Overload {
  const Signature* function;
  std::vector<Type> type_arguments;
  /// An extent that differs between the instances is that of the first.
  runtime::Interface interface;

  /// What `exported::Function` finds it by.
  std::string label() const;
};

struct Translation {
  std::vector<Overload> overloads;
  /// `NAME.KIND.cpp` for each kind of device, and `NAME.code.cpp`, which lists their tables as
  /// `treadle_code_NAME`.
  Files files;
};

/// A small export has only the wide variant of each CPU kernel, so it builds in half the time. Its
/// gathers are slower.
enum class Size { full, small };

/// `requests` are of the module at `home`. Each result of its tuning gets code of its own.
Translation translate(const driver::Home& home, const std::string& name,
                      const std::vector<Request>& requests, Size size = Size::full);

/// A `CMakeLists.txt` that calls this function of the CMake package.
std::string build_file(const std::string& name, std::string_view function);

}  // namespace treadle::exporting
