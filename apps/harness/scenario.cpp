#include "harness/scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "formats/numbers.hpp"
#include "formats/text.hpp"
#include "treadle/error.hpp"

namespace treadle::harness {

/// Unlike the library's tree, it keeps the digits of a number and both of two equal names.
struct ScenarioNode {
  enum class Kind { null, flag, number, text, list, object };

  Kind kind = Kind::null;
  std::string name;  ///< in its object
  std::string text;
  std::vector<ScenarioNode> children;
  mutable std::vector<std::string> asked;
};

namespace {

using NodeKind = ScenarioNode::Kind;

class ScenarioParser final : public nlohmann::json::json_sax_t {
 public:
  explicit ScenarioParser(const std::string& origin) : origin_(origin), open_(1) {}

  ScenarioNode finish() { return std::move(open_[0].children[0]); }

  bool null() override { return add(NodeKind::null, "null"); }
  bool boolean(bool value) override { return add(NodeKind::flag, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) override { return number(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) override { return number(std::to_string(value)); }
  bool number_float(double, const std::string& text) override { return number(text); }
  bool string(std::string& text) override { return add(NodeKind::text, text); }
  bool binary(binary_t&) override { return null(); }
  bool start_array(std::size_t) override { return open(NodeKind::list); }
  bool start_object(std::size_t) override { return open(NodeKind::object); }
  bool end_array() override { return close(); }
  bool end_object() override { return close(); }
  bool key(std::string& name) override {
    name_ = name;
    return true;
  }

  bool parse_error(std::size_t, const std::string&,
                   const nlohmann::json::exception& fault) override {
    // The text opens with the library's own error code, and may end with a very long token.
    const std::string_view text = fault.what();
    throw Error(
        fmt::format("{}: invalid JSON: {}", origin_, text.substr(text.find("] ") + 2, 300)));
  }

 private:
  bool number(const std::string& text) { return add(NodeKind::number, text); }

  bool add(NodeKind kind, std::string text) {
    open_.back().children.push_back({.kind = kind, .name = name_, .text = std::move(text)});
    return true;
  }

  bool open(NodeKind kind) {
    if (open_.size() > 32) throw Error(origin_ + ": lists and objects nest over 32 deep");
    open_.push_back({.kind = kind, .name = name_});
    return true;
  }

  bool close() {
    ScenarioNode node = std::move(open_.back());
    open_.pop_back();
    open_.back().children.push_back(std::move(node));
    return true;
  }

  const std::string& origin_;
  std::string name_;
  std::vector<ScenarioNode> open_;
};

bool has_kind(const ScenarioNode* node, NodeKind kind) { return node && node->kind == kind; }

bool is_asked_for(const ScenarioNode& object, std::string_view name) {
  return std::ranges::find(object.asked, name) != object.asked.end();
}

std::string wording_of(Range range) {
  const Range all;
  const std::string low =
      fmt::format(" {} {}", range.excludes_low ? "over" : "of at least", range.low);
  if (range.high == all.high) return "a number" + (range.low == all.low ? "" : low);
  if (range.low == all.low) return fmt::format("a number of at most {}", range.high);
  return fmt::format("a number{} and at most {}", low, range.high);
}

}  // namespace

Field Field::operator[](std::string_view name) const {
  Field field = *this;
  field.node_ = nullptr;
  field.parent_ = node_;
  field.place_ += fmt::format("{}{}", place_.empty() ? "" : ".", name);
  if (!node_) return field;
  if (node_->kind != NodeKind::object) expected("an object, in braces");
  if (!is_asked_for(*node_, name)) node_->asked.emplace_back(name);
  for (const ScenarioNode& child : node_->children) {
    if (child.name != name) continue;
    if (field.node_) field.fail("the field is given twice");
    field.node_ = &child;
  }
  return field;
}

std::vector<Field> Field::items() const {
  if (!node_) return {};
  if (!is_list()) expected("a list, in square brackets");
  std::vector<Field> all(node_->children.size(), *this);
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].node_ = &node_->children[i];
    all[i].place_ += fmt::format("[{}]", i);
  }
  return all;
}

bool Field::is_number() const { return has_kind(node_, NodeKind::number); }
bool Field::is_text() const { return has_kind(node_, NodeKind::text); }
bool Field::is_list() const { return has_kind(node_, NodeKind::list); }

double Field::number(Range range) const {
  const auto bits = is_number() ? formats::try_number(node_->text, Scalar::f64) : std::nullopt;
  if (!bits) expected(wording_of(range));
  const auto value = std::bit_cast<double>(*bits);
  if (value < range.low || value > range.high || (range.excludes_low && value == range.low))
    expected(wording_of(range));
  return value;
}

double Field::number_or(double usual, Range range) const { return node_ ? number(range) : usual; }

std::int64_t Field::whole(std::int64_t least, std::int64_t most) const {
  const auto bits = is_number() ? formats::try_number(node_->text, Scalar::i64) : std::nullopt;
  const auto value = static_cast<std::int64_t>(bits.value_or(0));
  if (!bits || value < least || value > most)
    expected(fmt::format("a whole number from {} to {}", least, most));
  return value;
}

std::int64_t Field::whole_or(std::int64_t usual, std::int64_t least, std::int64_t most) const {
  return node_ ? whole(least, most) : usual;
}

std::string Field::text() const {
  if (!is_text()) expected("a text, in quotes");
  return node_->text;
}

std::string Field::text_or(std::string usual) const { return node_ ? text() : std::move(usual); }

std::size_t Field::choice(const std::vector<std::string_view>& names) const {
  const auto found =
      is_text() ? std::ranges::find(names, formats::lower_case(text())) : names.end();
  if (found == names.end()) expected(fmt::format("one of \"{}\"", fmt::join(names, "\", \"")));
  return found - names.begin();
}

std::size_t Field::choice_or(std::size_t usual, const std::vector<std::string_view>& names) const {
  return node_ ? choice(names) : usual;
}

std::vector<double> Field::numbers(std::size_t count, Range range) const {
  if (!is_list() || node_->children.size() != count)
    expected(fmt::format("a list of {} numbers", count));
  std::vector<double> values;
  for (const Field& item : items()) values.push_back(item.number(range));
  return values;
}

std::array<double, 3> Field::triple(Range range) const {
  const std::vector<double> values = numbers(3, range);
  return {values[0], values[1], values[2]};
}

std::array<double, 3> Field::triple_or(std::array<double, 3> usual, Range range) const {
  return node_ ? triple(range) : usual;
}

std::string Field::file() const { return std::filesystem::path(*origin_).parent_path() / text(); }

void Field::fail(std::string_view cause) const {
  throw Error(fmt::format("{}{}{}: {}", *origin_, place_.empty() ? "" : ", at ", place_, cause));
}

void Field::expected(std::string_view what) const {
  if (!node_) {
    // A misspelt name shows among those that are there.
    std::vector<std::string> others;
    for (std::size_t i = 0; parent_ && i < parent_->children.size() && others.size() < 20; ++i)
      others.push_back(formats::quote(parent_->children[i].name));
    fail(fmt::format("the field is missing, and should be {}{}{}", what,
                     others.empty() ? "" : "; beside it are ", fmt::join(others, ", ")));
  }
  const std::string found = is_list() ? fmt::format("a list of {}", node_->children.size())
                            : node_->kind == NodeKind::object
                                ? "an object"
                                : (is_text() ? "the text " : "") + formats::quote(node_->text);
  fail(fmt::format("expected {}, but found {}", what, found));
}

void Field::refuse_unknown() const {
  if (is_list()) {
    for (const Field& item : items()) item.refuse_unknown();
    return;
  }
  for (const ScenarioNode& child : node_->children) {
    if (!is_asked_for(*node_, child.name)) {
      fail(fmt::format("there is no field {}; the fields here are {}", formats::quote(child.name),
                       fmt::join(node_->asked, ", ")));
    }
    (*this)[child.name].refuse_unknown();
  }
}

Scenario Scenario::read(const std::string& path) { return {read_file(path, 64 << 20), path}; }

Scenario::Scenario(std::string_view text, std::string origin)
    : origin_(std::make_shared<const std::string>(std::move(origin))) {
  // The parser would take a zero byte for the end of the text.
  text = formats::plain_text(text, *origin_);
  ScenarioParser parser(*origin_);
  nlohmann::json::sax_parse(text.begin(), text.end(), &parser, nlohmann::json::input_format_t::json,
                            /*strict=*/true, /*ignore_comments=*/true);
  root_ = std::make_shared<const ScenarioNode>(parser.finish());
  const Field version = root()["version"];
  if (version.number_or(1) != 1) version.fail("only version 1 is read");
  root()["description"].text_or("");
}

Field Scenario::root() const {
  Field field;
  field.origin_ = origin_.get();
  field.node_ = root_.get();
  return field;
}

}  // namespace treadle::harness
