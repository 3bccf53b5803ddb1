#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/leaves.hpp"
#include "formats/cells.hpp"
#include "formats/columns.hpp"
#include "formats/csv.hpp"
#include "formats/numbers.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

using Places = std::vector<std::size_t>;

/// A header cell as a field would be spelled: `Mean Steps` names `mean_steps`.
std::string as_field_name(std::string_view cell) {
  std::string name = lower_case(cell);
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c == ' ' || c == '-'; }, '_');
  return name;
}

/// The cells of `row` that name `column`; an exact spelling goes before the others.
Places cells_naming(const Row& row, const Column& column) {
  Places exact;
  Places loose;
  const std::string name = as_field_name(column.name);
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    if (row.cells[i] == column.name) exact.push_back(i);
    if (row.cells[i].size() == name.size() && as_field_name(row.cells[i]) == name) {
      loose.push_back(i);
    }
  }
  return exact.empty() ? loose : exact;
}

class CsvReader {
 public:
  CsvReader(std::string_view text, const Type& type, const std::string& origin)
      : table_(split_table(text, origin)), type_(type), origin_(origin) {}

  Value numbers() && {
    take_data(first_data_row());
    const Places places = data_places();
    const auto rows = std::ssize(table_.rows);
    const auto width = std::ssize(places);
    if (type_.shape.size() < 2 && width > 1 && (rows > 1 || !type_.is_array())) {
      refuse(table_.rows[0],
             fmt::format("`{}` needs {}, but the table is {} by {}{}", type_.spelling(),
                         type_.is_array() ? "one row or one column" : "one cell", rows, width,
                         type_.is_complex() ? "; or head two columns `re` and `im`"
                                            : comma_hint(width, 1)));
    }
    const Shape shape = type_.shape.size() == 2 ? Shape{rows, width} : Shape{rows * width};
    std::vector<Elements> elements{Elements(type_)};
    read_cells(places, Places(places.size(), 0), elements);
    return elements[0].finish(checked(shape));
  }

  /// Whether a header gives the parts of complex numbers a column each.
  bool names_parts() const {
    const std::size_t first = first_data_row();
    const auto names = [&](const char* part) {
      return !cells_naming(table_.rows[first - 1], {part}).empty();
    };
    return type_.is_complex() && type_.shape.size() < 2 && first > 0 && names("re") && names("im");
  }

  Value records() && {
    const std::vector<Column> columns = columns_of(type_.element());
    const Places places = places_of(columns);
    const Shape outer = checked({std::ssize(table_.rows)});
    const std::vector<Type> types = leaf_types(type_.element());
    std::vector<Elements> elements(types.begin(), types.end());
    Places targets;
    for (const Column& column : columns) targets.push_back(column.leaf);
    read_cells(places, targets, elements);
    std::vector<Value> leaves;
    for (std::size_t i = 0; i < types.size(); ++i) {
      Shape shape = outer;
      shape.insert(shape.end(), types[i].shape.begin(), types[i].shape.end());
      leaves.push_back(elements[i].finish(std::move(shape)));
    }
    std::size_t next = 0;
    return assemble(type_, leaves, next);
  }

 private:
  [[noreturn]] void refuse(const Row& row, std::string_view cause) const {
    refuse_row(origin_, row.line, cause);
  }

  std::string comma_hint(std::size_t found, std::size_t wanted) const {
    if (table_.separator != ',' || found <= wanted || found > 2 * wanted) return "";
    return "; if these are decimal commas, write points or separate the cells with `;`";
  }

  std::size_t first_data_row() const {
    const std::vector<Row>& rows = table_.rows;
    const auto last =
        std::find_if(rows.rbegin(), rows.rend(), [](const Row& row) { return !row.is_comment; });
    const std::size_t width = last == rows.rend() ? 0 : filled_cells(*last);
    const auto is_above = [&](const Row& row) { return is_heading(row, width); };
    return std::find_if_not(rows.begin(), rows.end(), is_above) - rows.begin();
  }

  /// Keeps only the data, and the row above it as the header.
  void take_data(std::size_t first) {
    if (first > 0) header_ = table_.rows[first - 1];
    table_.rows.erase(table_.rows.begin(),
                      table_.rows.begin() + static_cast<std::ptrdiff_t>(first));
    std::erase_if(table_.rows, [](const Row& row) { return row.is_comment; });
  }

  /// Every column of the data, apart from empty ones at the left.
  Places data_places() const {
    if (table_.rows.empty()) {
      throw Error(fmt::format("{} holds no numbers; an empty array is written []", origin_));
    }
    const Row& first = table_.rows[0];
    std::size_t margin = first.cells.size();
    for (const Row& row : table_.rows) {
      const auto is_filled = [](std::string_view cell) { return !cell.empty(); };
      const auto filled = std::find_if(row.cells.begin(), row.cells.end(), is_filled);
      margin = std::min<std::size_t>(margin, filled - row.cells.begin());
      if (row.cells.size() == first.cells.size()) continue;
      const auto [fewer, more] = std::minmax({row.cells.size(), first.cells.size()});
      refuse(row, fmt::format("the number of cells is {}, but {} on line {}{}", row.cells.size(),
                              first.cells.size(), first.line, comma_hint(more, fewer)));
    }
    Places places(first.cells.size() - margin);
    std::iota(places.begin(), places.end(), margin);
    if (header_.cells.empty()) {
      require_no_numbered_header();
    } else if (!header_.is_comment) {
      require_fitting_header(places);
    }
    return places;
  }

  /// The row above the data is about to be dropped, so it must not hide a fault.
  void require_fitting_header(const Places& places) const {
    const std::vector<std::string_view>& names = header_.cells;
    const std::size_t width = places.back() + 1;
    if (places.size() == 1 && mentions_number(names.back())) {
      refuse(header_, fmt::format("{} is not a number; if it is a title, start the line with #",
                                  quote(names.back())));
    }
    if (names.size() == width && places.size() > 1 && names[places[0]].empty()) {
      refuse(header_, "the first column has no name, so it may be row labels; name or remove it");
    }
    const auto is_name = [](std::string_view cell) {
      return cell.find(' ') == std::string_view::npos && !is_number(cell);
    };
    // One word is a title, unless all that follows may be one number with a decimal comma.
    const bool is_title = !std::all_of(names.begin(), names.end(), is_name) ||
                          (filled_cells(header_) == 1 && (table_.rows.size() > 1 || width != 2));
    if (!is_title && names.size() != width) refuse_unlike_header(table_.rows[0]);
  }

  /// pandas heads columns that have no names with 0, 1, 2 and so on.
  void require_no_numbered_header() const {
    const std::vector<Row>& rows = table_.rows;
    if (rows.size() < 2 || rows[0].cells.size() < 2) return;
    for (std::size_t i = 0; i < rows[0].cells.size(); ++i) {
      const auto has_point = [&](const Row& row) {
        return row.cells[i].find('.') != std::string_view::npos;
      };
      if (rows[0].cells[i] != std::to_string(i)) return;
      if (!std::all_of(rows.begin() + 1, rows.end(), has_point)) return;
    }
    refuse(rows[0], "this row may number the columns; remove it, or write 0.0 if it is data");
  }

  [[noreturn]] void refuse_unlike_header(const Row& row) const {
    refuse(row, fmt::format("the number of cells is {}, but the header on line {} has {}{}",
                            row.cells.size(), header_.line, header_.cells.size(),
                            comma_hint(row.cells.size(), header_.cells.size())));
  }

  /// Finds each column by its name in the header or, when there is none, by its position.
  Places places_of(const std::vector<Column>& columns) {
    const std::size_t first_data = first_data_row();
    // A header with a cell such as `2024` counts as data so far, so one more row is tried.
    for (std::size_t i = 0; i <= first_data && i < table_.rows.size(); ++i) {
      const auto is_named = [&](const Column& column) {
        return !cells_naming(table_.rows[i], column).empty();
      };
      if (!std::all_of(columns.begin(), columns.end(), is_named)) continue;
      take_data(i + 1);
      return places_by_name(columns);
    }
    take_data(first_data);
    const bool has_header = !table_.rows.empty() && filled_cells(header_) > 1 &&
                            (!header_.is_comment || filled_cells(header_) == columns.size());
    if (has_header) return places_by_name(columns);
    Places places = data_places();
    if (places.size() == columns.size()) return places;
    refuse(
        table_.rows[0],
        fmt::format("`{}` needs {} cells or a header that names its fields, but this row has {}{}",
                    type_.element().spelling(), columns.size(), places.size(),
                    comma_hint(places.size(), columns.size())));
  }

  Places places_by_name(const std::vector<Column>& columns) const {
    Places places;
    for (const Column& column : columns) {
      const Places found = cells_naming(header_, column);
      if (found.size() != 1 || std::count(places.begin(), places.end(), found[0]) > 0) {
        refuse(header_, fmt::format("the header has {} column `{}`",
                                    found.size() > 1 ? "more than one" : "no", column.name));
      }
      places.push_back(found[0]);
    }
    for (const Row& row : table_.rows) {
      if (row.cells.size() > header_.cells.size()) refuse_unlike_header(row);
    }
    return places;
  }

  /// Appends the cell `places[i]` of each row to `elements[targets[i]]`.
  void read_cells(const Places& places, const Places& targets,
                  std::vector<Elements>& elements) const {
    const auto cell_of = [](const Row& row, std::size_t place) {
      return place < row.cells.size() ? row.cells[place] : std::string_view();
    };
    Notation notation;
    for (const Row& row : table_.rows) {
      for (const std::size_t place : places) notation.observe(cell_of(row, place));
    }
    for (const Row& row : table_.rows) {
      for (std::size_t i = 0; i < places.size(); ++i) {
        const std::string_view cell = cell_of(row, places[i]);
        try {
          if (cell.empty()) throw Error("it is empty; write nan for a float that is missing");
          elements[targets[i]].append(notation.plain(cell));
        } catch (const Error& cause) {
          refuse(row, fmt::format("cell {}: {}", places[i] + 1, cause.what()));
        }
      }
    }
  }

  /// `found` has one axis for a type that has none.
  Shape checked(const Shape& found) const {
    const Shape wanted = type_.is_array() ? type_.shape : Shape{1};
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (wanted[i] == any_size || wanted[i] == found[i]) continue;
      throw Error(fmt::format("{}: expected `{}`, but the table has the shape ({})", origin_,
                              type_.spelling(), fmt::join(found, ", ")));
    }
    return type_.is_array() ? found : Shape();
  }

  Table table_;
  Row header_;
  const Type& type_;
  const std::string& origin_;
};

}  // namespace

Value read_csv(std::string_view text, const Type& type, const std::string& origin) {
  CsvReader reader(text, type, origin);
  return type.kind == Type::Kind::record || reader.names_parts() ? std::move(reader).records()
                                                                 : std::move(reader).numbers();
}

}  // namespace treadle::formats
