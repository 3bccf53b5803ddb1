#include "formats/format.hpp"

#include <array>

#include "formats/csv.hpp"
#include "formats/json.hpp"
#include "formats/npy.hpp"
#include "formats/numbers.hpp"

namespace treadle::formats {
namespace {

constexpr std::size_t max_text_bytes = std::size_t{256} << 20;
constexpr std::size_t max_binary_bytes = std::size_t{64} << 30;

constexpr std::array table{
    Format{".npy", max_binary_bytes, true, read_npy, npy_holds, write_npy},
    Format{".csv", max_text_bytes, false, read_csv, csv_holds, write_csv},
    Format{".json", max_text_bytes, false, read_json, [](const Type&) { return true; }, write_json},
};

}  // namespace

const Format* find_format(std::string_view path) {
  const std::string name = lower_case(path);
  for (const Format& format : table) {
    if (name.ends_with(format.extension)) return &format;
  }
  return nullptr;
}

std::string extensions_for(const Type& type) {
  std::string list;
  for (const Format& format : table) {
    if (format.holds(type)) list.append(list.empty() ? "" : ", ").append(format.extension);
  }
  const std::size_t last = list.rfind(',');
  return last == std::string::npos ? list : list.replace(last, 1, " or");
}

}  // namespace treadle::formats
