// The files of one result.
#pragma once

#include "base/drafts.hpp"
#include "treadle/value.hpp"

namespace treadle::harness {

/// `commit` replaces them all, so a failure before it leaves every older file as it was. A file
/// whose name ends in `.gz` is packed.
class OutputFiles {
 public:
  void add(const std::string& path, std::string_view contents);
  /// In the format that the name has, which must have been checked.
  void add(const std::string& path, const Value& value, const Type& type);
  void add(const std::string& path, const Value& array) { add(path, array, array.type()); }
  void commit() { drafts_.commit(); }

 private:
  Drafts drafts_;
};

}  // namespace treadle::harness
