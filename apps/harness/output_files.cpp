#include "harness/output_files.hpp"

#include "formats/format.hpp"
#include "formats/gzip.hpp"

namespace treadle::harness {

void OutputFiles::add(const std::string& path, std::string_view contents) {
  if (formats::without_gz(path) == path) return drafts_.add(path, contents);
  drafts_.add(path, formats::gzip(contents));
}

void OutputFiles::add(const std::string& path, const Value& value, const Type& type) {
  drafts_.add(path, formats::encode(*formats::find_format(path), path, value, type));
}

}  // namespace treadle::harness
