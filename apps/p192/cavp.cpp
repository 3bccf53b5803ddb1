#include "p192/cavp.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/gzip.hpp"
#include "formats/numbers.hpp"
#include "formats/table.hpp"
#include "harness/words.hpp"
#include "treadle/error.hpp"

namespace treadle::p192 {
namespace {

constexpr std::array field_names{"QCAVSx", "QCAVSy", "dIUT", "QIUTx", "QIUTy", "ZIUT"};

void require_whole_case(const Batch& batch, const std::string& path) {
  for (std::size_t i = 0; i < field_names.size(); ++i) {
    if (batch.columns[i].size() < batch.lines.size())
      formats::refuse_row(path, batch.lines.back(),
                          fmt::format("this case has no {}", field_names[i]));
  }
}

void add_field(Batch& batch, std::string_view name, std::string_view value) {
  const auto* field = std::ranges::find(field_names, name,
                                        [](const char* each) { return formats::lower_case(each); });
  if (field == field_names.end())
    throw Error(
        fmt::format("{} is none of {}", formats::quote(name), fmt::join(field_names, ", ")));
  std::vector<Number>& column = batch.columns[field - field_names.begin()];
  if (column.size() == batch.lines.size())
    throw Error(fmt::format("a line `COUNT = ...` must come before this {}", *field));
  column.push_back(parse_hex(value));
}

}  // namespace

Batch read_cavp(const std::string& path) {
  const std::string text = formats::read_unpacked(path, max_file_bytes);
  Batch batch{.columns = std::vector<std::vector<Number>>(field_names.size())};
  bool is_our_curve = false;
  for (harness::WordLines lines(text, path); lines.next();) {
    const std::string line = formats::lower_case(fmt::format("{}", fmt::join(lines.words(), "")));
    if (line.starts_with('[')) is_our_curve = line == "[p-192]";
    if (line.starts_with('[') || !is_our_curve) continue;
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) lines.fail(fmt::format("{} has no `=`", lines.quoted()));
    if (line.starts_with("count=")) {
      require_whole_case(batch, path);
      batch.lines.push_back(lines.line());
      continue;
    }
    try {
      add_field(batch, line.substr(0, equals), line.substr(equals + 1));
    } catch (const Error& error) {
      lines.fail(error.what());
    }
  }
  if (batch.lines.empty()) throw Error(fmt::format("{} has no cases under `[P-192]`", path));
  require_whole_case(batch, path);
  return batch;
}

}  // namespace treadle::p192
