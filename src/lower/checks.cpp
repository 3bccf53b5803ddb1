// Run-time checks and their messages, and the limits on lowering itself.
#include <fmt/core.h>

#include "base/leaves.hpp"
#include "lower/lowering.hpp"

namespace treadle::lower {
namespace {

constexpr int max_nesting = 1024;
constexpr std::size_t max_steps = 500'000;

}  // namespace

Lowering::Within::Within(Lowering& lowering, const Context& context)
    : lowering_(lowering), outer_(lowering.context()) {
  if (lowering.nesting_ == max_nesting) {
    throw Diagnostic(
        "too-deep", context.where,
        fmt::format("with its calls, the source nests over {} levels deep", max_nesting));
  }
  if (++lowering.steps_ > max_steps || lowering.function_.size() > max_steps) {
    throw Diagnostic(
        "too-large", context.where,
        fmt::format("with its calls expanded, the function has over {} operations", max_steps),
        "every call is expanded in place, so turn repeated calls into a loop");
  }
  ++lowering.nesting_;
  lowering.builder_.where = context.where;
  lowering.builder_.is_fast = context.is_fast;
  lowering.is_unchecked_ = context.is_unchecked;
  lowering.library_call_ = context.library_call;
}

Lowering::Within::Within(Lowering& lowering, const Location& where, const check::Mode& mode)
    : Within(lowering,
             Context{where.file != nullptr ? where : lowering.builder_.where,
                     mode.is_fast.value_or(lowering.builder_.is_fast),
                     mode.is_unchecked || lowering.is_unchecked_, lowering.library_call_}) {
  if (is_in_library(where) && !is_in_library(outer_.where)) lowering.library_call_ = outer_.where;
  lowering.builder_.where.origin = outer_.where.origin;
  if (mode.region != nullptr) lowering.open_origin(*mode.region, true);
}

void Lowering::open_origin(const std::string& name, bool is_region) {
  function_.origins.push_back({builder_.where, name, is_region});
  builder_.where.origin = function_.origins.size() - 1;
}

Lowering::Within::~Within() {
  --lowering_.nesting_;
  lowering_.builder_.where = outer_.where;
  lowering_.builder_.is_fast = outer_.is_fast;
  lowering_.is_unchecked_ = outer_.is_unchecked;
  lowering_.library_call_ = outer_.library_call;
}

void Lowering::add(Text& text, Id value) const {
  const ir::Node& node = function_[value];
  if (node.op == ir::Op::constant) return add(text, format_bits(node.type, node.number));
  text.message.add_value(node.type);
  text.values.push_back(value);
}

void Lowering::add(Text& text, const Ids& shape) const {
  add(text, "[");
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (axis > 0) add(text, ", ");
    add(text, shape[axis]);
  }
  add(text, "]");
}

void Lowering::add(Text& text, const Type& type, std::span<const Tensor> value) {
  if (type.is_scalar()) return add(text, element(builder_, value[0]));
  if (type.is_complex() && !type.is_array()) {
    const Pair parts = pair_at(builder_, value[0], {});
    for (const int part : {0, 1}) {
      add(text, part == 0 ? type.spelling() + "(" : ", ");
      add(text, parts[part]);
    }
    return add(text, ")");
  }
  add(text, type.is_array() ? "[" : type.name.empty() ? "(" : type.name + " { ");
  for (std::int64_t i = 0; type.is_array() && i < type.shape[0]; ++i) {
    Parts row;
    for (const Tensor& leaf : value) row.push_back(item_of(leaf, {builder_.i64(i)}));
    if (i > 0) add(text, ", ");
    add(text, type.with_shape({type.shape.begin() + 1, type.shape.end()}), row);
  }
  for (std::size_t i = 0; !type.is_array() && i < type.fields.size(); ++i) {
    if (i > 0) add(text, ", ");
    if (!type.field_names.empty()) add(text, type.field_names[i] + ": ");
    const std::size_t count = leaf_types(type.fields[i]).size();
    add(text, type.fields[i], value.first(count));
    value = value.subspan(count);
  }
  add(text, type.is_array() ? "]" : type.name.empty() ? ")" : " }");
}

Id Lowering::check(Id condition, Text text) {
  if (function_.constant_bits(condition) == 1) return Id::none;
  text.message.pieces.front().insert(0, builder_.where.place() + ": error: ");
  text.message.add_text(builder_.where.excerpt());
  if (is_in_library(builder_.where) && library_call_.file != nullptr) {
    text.message.add_text(
        fmt::format("\n{}: note: in this call{}", library_call_.place(), library_call_.excerpt()));
  }
  text.values.insert(text.values.begin(), condition);
  return builder_.append({.op = ir::Op::check,
                          .operands = std::move(text.values),
                          .number = function_.add_message(std::move(text.message))});
}

void Lowering::require_in_bounds(Id condition, Text text) {
  const Id id = check(condition, std::move(text));
  if (id != Id::none) function_[id].is_unchecked = is_unchecked_;
}

void Lowering::assume(Id condition) {
  const Id id = require(condition, "the compiler assumed something that is false");
  if (id != Id::none) function_[id].is_unchecked = true;
}

void Lowering::message(const Term& term) {
  const bool is_assertion = term.kind == Kind::assertion;
  const std::vector<Parts> operands = values(term.operands);
  const std::size_t first = is_assertion ? 1 : 0;
  Text text;
  add(text, (is_assertion ? "assertion failed: " : "") + term.pieces[0]);
  for (std::size_t i = first; i < operands.size(); ++i) {
    add(text, term[i].type, operands[i]);
    add(text, term.pieces[i - first + 1]);
  }
  if (is_assertion) {
    check(element(builder_, operands[0][0]), std::move(text));
  } else {
    builder_.append({.op = ir::Op::print,
                     .operands = std::move(text.values),
                     .number = function_.add_message(std::move(text.message))});
  }
}

}  // namespace treadle::lower
