// The parser's events go straight into the arrays of the wanted type. No tree is built, so numbers
// keep their digits and nesting deeper than the type's is refused at once.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/json.hpp"
#include "formats/numbers.hpp"
#include "formats/text.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

/// What has been read for a type, or for one field over all elements of the arrays around it.
struct Part {
  explicit Part(const Type& type)
      : type(&type),
        extents(type.shape),
        elements(type.is_complex() ? Type::of(type.scalar) : type) {
    if (type.is_complex()) extents.push_back(2);
    for (const Type& field : type.fields) fields.emplace_back(field);
  }

  Value finish(Shape shape) const {
    for (const std::int64_t extent : extents) shape.push_back(extent == any_size ? 0 : extent);
    if (type->is_complex()) return Value::complex(elements.finish(std::move(shape)));
    if (type->kind != Type::Kind::record) return elements.finish(std::move(shape));
    std::vector<Value> values;
    for (const Part& field : fields) values.push_back(field.finish(shape));
    return Value::record(type->field_names, std::move(values));
  }

  const Type* type;
  Shape extents;
  Elements elements;
  std::vector<Part> fields;
};

/// An array or object that is open, or the place of the next value.
struct Level {
  bool is_axis() const { return axis < part->extents.size(); }
  bool is_complex() const { return part->type->is_complex() && axis + 1 == part->extents.size(); }
  bool is_record() const { return !is_axis() && part->type->kind == Type::Kind::record; }

  Part* part;
  std::size_t axis = 0;
  std::size_t position = 0;  ///< of the element or field that comes next
  std::vector<bool> seen;    ///< for an object, its fields so far
};

class JsonReader final : public nlohmann::json::json_sax_t {
 public:
  JsonReader(const Type& type, const std::string& origin) : root_(type), origin_(origin) {}

  Value finish() const { return root_.finish({}); }

  bool null() override { unexpected(next(), "null"); }
  bool boolean(bool value) override { return number(value ? "true" : "false"); }
  // The parser calls this only after a minus sign.
  bool number_integer(std::int64_t value) override {
    return number(value == 0 ? "-0" : std::to_string(value));
  }
  bool number_unsigned(std::uint64_t value) override { return number(std::to_string(value)); }
  bool number_float(double, const std::string& text) override { return number(text); }
  bool binary(binary_t&) override { unexpected(next(), "binary data"); }
  bool string(std::string& text) override {
    if (text == "nan" || text == "inf" || text == "-inf") return number(text);
    unexpected(next(), "the string " + quote(text));
  }

  bool start_array(std::size_t) override {
    const Level level = next();
    if (!level.is_axis() && !level.is_record()) unexpected(level, "an array");
    open_.push_back(level);
    return true;
  }

  bool end_array() override {
    const Level level = close();
    std::int64_t fields = std::ssize(level.part->fields);
    std::int64_t& extent = level.is_axis() ? level.part->extents[level.axis] : fields;
    const auto length = static_cast<std::int64_t>(level.position);
    if (extent != any_size && extent != length) {
      const bool is_ragged =
          level.is_axis() && !level.is_complex() && level.part->type->shape[level.axis] == any_size;
      fail(fmt::format("the length is {}, but {} {}", length,
                       is_ragged ? "those before it have length" : "must be", extent));
    }
    extent = length;
    return advance();
  }

  bool start_object(std::size_t) override {
    Level level = next();
    if (!level.is_record() || level.part->type->field_names.empty()) unexpected(level, "an object");
    level.seen.resize(level.part->fields.size());
    open_.push_back(std::move(level));
    return true;
  }

  bool key(std::string& name) override {
    Level level = close();
    const std::vector<std::string>& names = level.part->type->field_names;
    level.position = std::find(names.begin(), names.end(), name) - names.begin();
    if (level.position == names.size()) {
      fail(fmt::format("there is no field {}; the fields are {}", quote(name),
                       fmt::join(names, ", ")));
    }
    if (level.seen[level.position]) fail(fmt::format("the field `{}` is given twice", name));
    level.seen[level.position] = true;
    open_.push_back(std::move(level));
    return true;
  }

  bool end_object() override {
    const Level level = close();
    for (std::size_t i = 0; i < level.seen.size(); ++i) {
      if (level.seen[i]) continue;
      fail(fmt::format("the field `{}` is missing", level.part->type->field_names[i]));
    }
    return advance();
  }

  bool parse_error(std::size_t, const std::string& token,
                   const nlohmann::json::exception& fault) override {
    // The text opens with the library's own error code, and may end with a very long token.
    constexpr std::size_t most_bytes = 300;
    const std::string_view text = fault.what();
    const bool is_special = token.ends_with('N') || token.ends_with('I') || token.ends_with('i') ||
                            token.ends_with("na");
    throw Error(fmt::format("{}: invalid JSON: {}{}", origin_,
                            text.substr(text.find("] ") + 2, most_bytes),
                            is_special ? R"(; write "nan", "inf" and "-inf" in quotes)" : ""));
  }

 private:
  Level next() {
    if (open_.empty()) return {&root_};
    const Level& around = open_.back();
    if (around.is_axis()) return {around.part, around.axis + 1};
    if (around.position == around.part->fields.size()) {
      fail(fmt::format("there are more than the {} fields", close().position));
    }
    return {&around.part->fields[around.position]};
  }

  Level close() {
    Level level = std::move(open_.back());
    open_.pop_back();
    return level;
  }

  bool advance() {
    if (!open_.empty()) ++open_.back().position;
    return true;
  }

  bool number(const std::string& text) {
    const Level level = next();
    if ((level.is_axis() && !level.is_complex()) || level.is_record())
      unexpected(level, quote(text));
    try {
      level.part->elements.append(text);
      if (level.is_complex()) level.part->elements.append("0");
    } catch (const Error& cause) {
      fail(cause.what());
    }
    return advance();
  }

  [[noreturn]] void unexpected(const Level& level, const std::string& found) const {
    const Type& type = *level.part->type;
    if (level.axis > type.shape.size())
      fail("expected a part of a complex number, but found " + found);
    if (level.is_complex()) fail("expected `[re, im]` or a number, but found " + found);
    const Shape rest(type.shape.begin() + static_cast<std::ptrdiff_t>(level.axis),
                     type.shape.end());
    fail(fmt::format("expected `{}`, but found {}", type.with_shape(rest).spelling(), found));
  }

  [[noreturn]] void fail(const std::string& cause) const {
    std::string path;
    for (const Level& level : open_) {
      path += level.seen.empty() ? fmt::format("[{}]", level.position)
                                 : "." + level.part->type->field_names[level.position];
    }
    throw Error(fmt::format("{}{}{}: {}", origin_, path.empty() ? "" : ", at ", path, cause));
  }

  Part root_;
  const std::string& origin_;
  std::vector<Level> open_;
};

}  // namespace

Value read_json(std::string_view text, const Type& type, const std::string& origin) {
  // The parser would take a zero byte for the end of the text.
  text = plain_text(text, origin);
  JsonReader reader(type, origin);
  nlohmann::json::sax_parse(text.begin(), text.end(), &reader);
  return reader.finish();
}

}  // namespace treadle::formats
