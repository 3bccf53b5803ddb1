#include <algorithm>

#include "formats/json.hpp"
#include "formats/numbers.hpp"

namespace treadle::formats {
namespace {

/// A record's arrays all start with the axes of the arrays around it, so any one gives those.
const Shape& shape_within(const Value& value) {
  return value.fields().empty() ? value.shape() : shape_within(value.fields()[0]);
}

class Writer {
 public:
  explicit Writer(bool for_people) : for_people_(for_people) {}

  std::string text_of(const Value& value, const Type& type) && {
    write({value, type, 0}, 0, 0);
    return std::move(text_) + '\n';
  }

 private:
  struct Part {
    const Value& value;
    const Type& type;
    std::size_t outer_axes;
  };

  /// `index` is the row-major position over the outer axes and those before `axis`.
  void write(const Part& part, std::size_t axis, std::size_t index) {
    if (axis < part.type.shape.size()) {
      write_axis(part, axis, index);
    } else if (part.value.is_record()) {
      write_record(part, index);
    } else if (part.value.is_complex()) {
      write_complex(part.value, index);
    } else {
      write_number(part.value, index);
    }
  }

  void write_axis(const Part& part, std::size_t axis, std::size_t index) {
    constexpr double most_shown = 256;
    constexpr std::size_t ends = 3;
    const Shape& shape = shape_within(part.value);
    const std::size_t rank = part.type.shape.size();
    const std::size_t extent = shape.at(part.outer_axes + axis);
    double count = 1;
    for (std::size_t i = 0; i < part.outer_axes + rank; ++i) {
      count *= static_cast<double>(std::max<std::int64_t>(shape[i], 1));
    }
    const bool is_cut = for_people_ && count > most_shown && extent > 2 * ends;
    const bool has_rows =
        for_people_ && part.outer_axes == 0 && (axis + 1 < rank || part.value.is_record());
    const std::string separator = has_rows ? ",\n" + std::string(axis + 1, ' ') : ", ";
    text_ += '[';
    for (std::size_t i = 0; i < extent; ++i) {
      if (i > 0) text_ += separator;
      if (is_cut && i == ends) {
        text_ += "..." + separator;
        i = extent - ends;
      }
      write(part, axis + 1, index * extent + i);
    }
    text_ += ']';
  }

  void write_record(const Part& part, std::size_t index) {
    const std::vector<std::string>& names = part.type.field_names;
    const char* quote = for_people_ ? "" : "\"";
    text_ += names.empty() ? '[' : '{';
    for (std::size_t i = 0; i < part.type.fields.size(); ++i) {
      if (i > 0) text_ += ", ";
      if (!names.empty()) text_ += quote + names[i] + quote + ": ";
      const std::size_t outer_axes = part.outer_axes + part.type.shape.size();
      write({part.value.fields().at(i), part.type.fields[i], outer_axes}, 0, index);
    }
    text_ += names.empty() ? ']' : '}';
  }

  void write_complex(const Value& value, std::size_t index) {
    if (for_people_) {
      text_ += complex_literal_of(value, index, 'i');
      return;
    }
    text_ += '[';
    write_number(value, 2 * index);
    text_ += ", ";
    write_number(value, 2 * index + 1);
    text_ += ']';
  }

  void write_number(const Value& value, std::size_t index) {
    const std::string number = literal_of(value, index);
    const bool is_string = !for_people_ && (number == "nan" || number.ends_with("inf"));
    text_ += is_string ? '"' + number + '"' : number;
  }

  bool for_people_;
  std::string text_;
};

}  // namespace

std::string write_json(const Value& value, const Type& type) {
  return type.is_nothing() ? "null\n" : Writer(false).text_of(value, type);
}

std::string abridge(const Value& value, const Type& type) {
  return Writer(true).text_of(value, type);
}

}  // namespace treadle::formats
