// A program as the code that runs it on each kind of device.
#pragma once

#include <map>

#include "runtime/interface.hpp"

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
  runtime::Interface interface;
  std::size_t first = 0;  ///< in each kind's table
  std::size_t count = 0;
};

struct Translation {
  std::vector<Overload> overloads;
  /// `NAME.KIND.cpp`, each of which defines the table `treadle_NAME_KIND`.
  Files files;
};

Translation translate(const std::string& path, const std::string& name,
                      const std::vector<Request>& requests);

}  // namespace treadle::exporting
