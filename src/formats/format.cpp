#include "formats/format.hpp"

#include <array>

#include "formats/csv.hpp"
#include "formats/json.hpp"
#include "formats/npy.hpp"
#include "formats/numbers.hpp"

namespace treadle::formats {
namespace {

constexpr std::size_t gibibyte = std::size_t{1} << 30;

constexpr std::array table{
    Format{".npy", 64 * gibibyte, true, read_npy, npy_holds, write_npy},
    Format{".csv", gibibyte, false, read_csv, csv_holds, write_csv},
    Format{".json", gibibyte, false, read_json, [](const Type&) { return true; }, write_json},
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
