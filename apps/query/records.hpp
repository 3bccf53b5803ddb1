// A CSV file with a header, read a record at a time. Any cell may be text, so unlike in
// formats/table.hpp no line is a comment and quoted text is kept as it is.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace treadle::query {

struct Record {
  std::size_t line = 1;
  std::vector<std::string_view> cells;  ///< without quotes, or the padding outside them
};

class CsvFile {
 public:
  /// `origin` stands in messages. The header follows `skipped_lines`.
  CsvFile(std::string contents, std::string origin, std::size_t skipped_lines);

  const std::string& origin() const { return origin_; }
  char separator() const { return separator_; }
  const std::vector<std::string>& names() const { return names_; }
  /// Each record has a cell for each name. Its text lasts until the next.
  void each_record(const std::function<void(const Record&)>& visit) const;

 private:
  std::string contents_;
  std::string origin_;
  char separator_ = ',';
  std::vector<std::string> names_;
  std::size_t data_start_ = 0;
  std::size_t data_line_ = 1;
};

}  // namespace treadle::query
