#include "query/answer.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "formats/numbers.hpp"
#include "harness/output.hpp"

namespace treadle::query {
namespace {

struct Spelling {
  std::string_view null;
  std::string (*text)(const std::string& text);
};

std::string csv_text(const std::string& text) {
  const std::string cell = harness::csv_cell(text);
  const bool would_be_trimmed = text.empty() || text.starts_with(' ') || text.ends_with(' ');
  return would_be_trimmed && !cell.starts_with('"') ? '"' + cell + '"' : cell;
}

std::string verbatim_text(const std::string& text) {
  std::string cell = csv_text(text);
  const std::size_t first = cell.starts_with('"') ? 1 : 0;
  return cell[first] == '\'' && !text.starts_with('\'') ? cell.erase(first, 1) : cell;
}

std::string json_text(const std::string& text) {
  try {
    return nlohmann::json(text).dump();
  } catch (const nlohmann::json::type_error&) {
    throw Error(fmt::format("{} is not UTF-8, which JSON needs", formats::quote(text)));
  }
}

std::string real_text(const Field& field, std::int64_t word) {
  const double size = std::bit_cast<double>(std::abs(word));
  if (!std::isfinite(size))
    throw Error(fmt::format("overflow: a value of {} is too large for a double",
                            formats::quote(field.name)));
  const std::string text = fmt::format("{}", word < 0 ? -size : size);
  return text.find_first_of(".e") == text.npos ? text + ".0" : text;
}

std::string cell_text(const Field& field, const std::int64_t* words, const Spelling& spelling) {
  const std::int64_t word = words[0];
  if (word == null_code(Scalar::i64)) return std::string(spelling.null);
  switch (field.type.kind) {
    case Kind::boolean: return word != 0 ? "true" : "false";
    case Kind::real: return real_text(field, word);
    case Kind::date: return spelling.text(date_text(word));
    case Kind::text: return spelling.text(field.type.dictionary->at(word));
    default:
      return decimal_text(
          {field.is_total ? Wide{word} * (Wide{1} << 32) + words[1] : word, field.type.scale});
  }
}

std::string header_text(const std::vector<Field>& fields, const Spelling& spelling) {
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(spelling.text(field.name));
  return fmt::format("{}", fmt::join(names, ","));
}

void append_row(const std::vector<Field>& fields, const Value& words, std::int64_t row,
                const Spelling& spelling, std::string& text) {
  const std::int64_t* word = words.elements<std::int64_t>().data() + row * words.shape()[1];
  for (const Field& field : fields) {
    if (&field != fields.data()) text += ',';
    text += cell_text(field, word, spelling);
    word += field.is_total ? 2 : 1;
  }
}

}  // namespace

std::string csv_of(const std::vector<Field>& fields, const Value& words, bool is_verbatim) {
  const Spelling spelling{"", is_verbatim ? verbatim_text : csv_text};
  std::string text = header_text(fields, spelling) + '\n';
  for (std::int64_t row = 0; row < words.shape()[0]; ++row) {
    append_row(fields, words, row, spelling, text);
    text += '\n';
  }
  return text;
}

std::string json_of(const std::vector<Field>& fields, const Value& words) {
  constexpr Spelling spelling{"null", json_text};
  std::string text = fmt::format(R"({{"columns":[{}],"rows":[)", header_text(fields, spelling));
  for (std::int64_t row = 0; row < words.shape()[0]; ++row) {
    text += row > 0 ? ",[" : "[";
    append_row(fields, words, row, spelling, text);
    text += ']';
  }
  return text + "]}\n";
}

}  // namespace treadle::query
