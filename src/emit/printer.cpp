#include "emit/printer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "ir/traverse.hpp"

namespace treadle::emit {

using ir::Id;
using ir::Node;
using ir::Op;

namespace {

constexpr int max_inlined_depth = 3;

std::size_t place_of(Id id) { return static_cast<std::size_t>(id); }

}  // namespace

Printer::Printer(const ir::Function& function, const Dialect& dialect, Audience audience)
    : function_(function), dialect_(dialect), audience_(audience), is_inlined_(function.size()) {
  ir::SideTable<int> uses = ir::count_uses(function);
  ir::SideTable<int> depths;
  choose_inlined(function.body, uses, depths);
}

/// A nameless value with one use, in its own region, is written where it is used.
void Printer::choose_inlined(const ir::Region& region, ir::SideTable<int>& uses,
                             ir::SideTable<int>& depths) {
  std::set<Id> candidates;
  for (const Id id : region) {
    const Node& node = function_[id];
    for (const Id operand : node.operands) {
      if (!candidates.contains(operand)) continue;
      is_inlined_[place_of(operand)] = true;
      depths[id] = std::max(depths[id], depths[operand] + 1);
    }
    if (node.effect() == ir::Effect::pure && node.name.empty() && uses[id] == 1 &&
        depths[id] < max_inlined_depth) {
      candidates.insert(id);
    }
    choose_inlined(node.body, uses, depths);
    choose_inlined(node.otherwise, uses, depths);
  }
}

std::string Printer::name(Id id) const {
  const Node& node = function_[id];
  if (node.op == Op::table) return fmt::format("{}_table{}", function_.name, node.number);
  const std::string stem = identifier(
      node.op == Op::load && node.name.empty() ? function_[node.operands[0]].name : node.name);
  return fmt::format("{}_{}", stem.empty() ? "t" : stem, place_of(id));
}

std::string Printer::element_type(Scalar type) {
  return std::string(name_of(type == Scalar::boolean ? Scalar::u8 : type));
}

std::string Printer::type_of(const Node& node) const {
  if (!node.is_vector) return std::string(name_of(node.type));
  return node.type == Scalar::boolean ? "Mask" : fmt::format("{}v", name_of(node.type));
}

std::string Printer::poll_counter() const {
  const auto is_poll = [](const Node& node) { return node.op == Op::poll; };
  return ir::contains(function_, function_.body, is_poll) ? "  u32 polls = 0;\n" : "";
}

std::string Printer::tables() const {
  std::map<Bits, Id> used;
  ir::walk(function_, function_.body, [&](Id, const Node& node) {
    for (const Id operand : node.operands) {
      if (function_[operand].op == Op::table) used[function_[operand].number] = operand;
    }
  });
  std::string text;
  for (const auto& [number, id] : used) {
    const Scalar type = function_[id].type;
    const std::vector<Bits>& elements = function_.tables[number];
    text += fmt::format("{} {} {}[] = {{", dialect_.table, element_type(type), name(id));
    for (std::size_t i = 0; i < elements.size(); ++i) {
      text += (i % 6 == 0 ? "\n    " : " ") + literal(type, elements[i]) + ",";
    }
    text += elements.empty() ? "0};\n" : "\n};\n";
  }
  return text;
}

std::string Printer::body() {
  region(function_.body);
  return std::move(text_);
}

void Printer::line(const std::string& text) {
  if (audience_ == Audience::compiler && where_.file != nullptr) {
    text_ += fmt::format("#line {} {}\n", where_.line, quoted(where_.file->name));
  }
  text_.append(static_cast<std::size_t>(depth_) * 2, ' ');
  text_ += text + '\n';
}

void Printer::define(Id id, const std::string& value) {
  line(fmt::format("const {} {} = {};", type_of(function_[id]), name(id), value));
}

std::string Printer::value(Id id) const {
  const Node& node = function_[id];
  if (node.op == Op::constant) return literal(node.type, node.number);
  return is_inlined_[place_of(id)] ? expression(node) : name(id);
}

std::string Printer::term(Id id) const {
  const std::string text = value(id);
  const bool needs_brackets =
      text[0] == '-' || (is_inlined_[place_of(id)] && is_infix(function_[id]));
  return needs_brackets ? "(" + text + ")" : text;
}

std::string Printer::lanes(Id id) const {
  const Node& node = function_[id];
  if (node.is_vector) return value(id);
  // In C++, `&` of two bools is an int.
  const bool is_logic = node.type == Scalar::boolean && is_inlined_[place_of(id)];
  return fmt::format("splat({})", is_logic ? "(bool)" + term(id) : value(id));
}

std::string Printer::record(const Node& node) const {
  std::string text = fmt::format("const u64 words[] = {{{}", node.number);
  for (const Id operand : node.operands) text += ", " + value(operand);
  return text + "};";
}

/// g++ divides lanes by a constant well, and by anything else one at a time.
bool Printer::divides_as_reals(const Node& node) const {
  return (node.op == Op::divide || node.op == Op::remainder) && node.is_vector &&
         is_integer(node.type) && size_of(node.type) == 4 &&
         function_[node.operands[1]].op != Op::constant;
}

/// g++ makes a product of a division by a power of two.
bool Printer::is_guarded(const Node& node) const {
  const bool is_product = node.op == Op::multiply ||
                          (node.op == Op::divide && function_[node.operands[1]].op == Op::constant);
  return dialect_.guards_products && is_product && is_float(node.type) && !node.is_vector;
}

bool Printer::is_infix(const Node& node) const {
  if (node.op == Op::select) return !function_[node.operands[0]].is_vector;
  if (operator_of(node.op).empty() || (node.op == Op::remainder && is_float(node.type)))
    return false;
  if (info(node.op).typing == ir::Typing::compares) return !node.is_vector;
  if (divides_as_reals(node) || is_guarded(node)) return false;
  const bool could_overflow = node.op == Op::add || node.op == Op::subtract ||
                              node.op == Op::multiply || node.op == Op::negate;
  return !could_overflow || !is_signed(node.type) || node.is_lossless ||
         dialect_.signed_integers_wrap;
}

std::string Printer::call(std::string_view callee, const Node& node) const {
  const bool takes_lanes = node.is_vector || !ir::is_arithmetic(node.op);
  std::string text = fmt::format("{}(", callee);
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    const bool is_lane_number = node.op == Op::lane_of && i == 1;
    text += (i > 0 ? ", " : "") +
            (takes_lanes && !is_lane_number ? lanes(node.operands[i]) : value(node.operands[i]));
  }
  return text + ")";
}

std::string Printer::expression(const Node& node) const {
  const auto operand = [&](std::size_t i) {
    const Id id = node.operands[i];
    return node.is_vector && !function_[id].is_vector ? lanes(id) : term(id);
  };
  const std::string_view type = name_of(node.type);
  const std::string_view op = info(node.op).name;
  if (is_guarded(node))
    return fmt::format("unfused({} {} {})", operand(0), operator_of(node.op), operand(1));
  if (is_infix(node)) {
    if (node.op == Op::select)
      return fmt::format("{} ? {} : {}", term(node.operands[0]), operand(1), operand(2));
    const bool is_logical = node.op == Op::bit_not && node.type == Scalar::boolean;
    const std::string_view sign = is_logical ? "!" : operator_of(node.op);
    return node.operands.size() == 1 ? fmt::format("{}{}", sign, operand(0))
                                     : fmt::format("{} {} {}", operand(0), sign, operand(1));
  }
  if (divides_as_reals(node))
    return fmt::format("{}_{}({}, {})", op, type, value(node.operands[0]), value(node.operands[1]));
  const bool takes_floats = !node.operands.empty() && is_float(function_[node.operands[0]].type);
  switch (node.op) {
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::negate: return call(fmt::format("{}_{}", op, type), node);
    case Op::convert:
      return call(
          fmt::format("{}_{}", takes_floats && is_integer(node.type) ? "saturate" : "to", type),
          node);
    case Op::bitcast: return call(fmt::format("as_{}", type), node);
    case Op::select: return call("blend", node);
    case Op::reduce_lanes:
      return call(fmt::format("reduce_lanes<by_{}>", info(node.combine).name), node);
    case Op::min:
    case Op::max:
    case Op::abs:
    case Op::remainder:
    case Op::sqrt:
    case Op::fma:
    case Op::floor:
    case Op::ceil:
    case Op::round:
    case Op::trunc: return call(fmt::format("{}_{}", takes_floats ? "float" : "integer", op), node);
    default: return call(op, node);
  }
}

std::string Printer::element(const Node& access) const {
  const std::string storage = name(access.operands[0]);
  return access.subscripts().empty()
             ? storage
             : fmt::format("{}[{}]", storage, value(access.subscripts()[0]));
}

void Printer::region(std::span<const Id> nodes) {
  for (const Id id : nodes) {
    if (is_inlined_[place_of(id)]) continue;
    const Node& node = function_[id];
    const bool is_new_line = node.where.file != nullptr && !node.where.file->is_library &&
                             (node.where.file != where_.file || node.where.line != where_.line);
    if (is_new_line) where_ = node.where;
    const std::size_t start = text_.size();
    statement(id, node);
    if (is_new_line && audience_ == Audience::reader && text_.size() > start) {
      text_.insert(text_.find('\n', start), fmt::format("  // line {}", node.where.line));
    }
  }
}

void Printer::statement(Id id, const Node& node) {
  const auto stored = [&](Id source) { return node.is_vector ? lanes(source) : value(source); };
  if (node.effect() == ir::Effect::controls) return construct(id, node);
  if (node.effect() == ir::Effect::pure) return define(id, expression(node));
  if (node.op == Op::array && node.is_private) {
    return line(fmt::format("{} {}[{}]{};", element_type(node.type), name(id),
                            std::max<std::int64_t>(*function_.constant_count(id), 1),
                            node.is_undefined ? "" : " = {}"));
  }
  switch (node.op) {
    case Op::variable:
      return line(fmt::format("{} {} = {};", type_of(node), name(id), stored(node.operands[0])));
    case Op::load: return define(id, element(node));
    case Op::store: return line(fmt::format("{} = {};", element(node), stored(node.operands[1])));
    case Op::exit: return line(jump(node.target()));
    default: return special(id, node);
  }
}

std::string Printer::jump(Id target) {
  if (!loops_.empty() && loops_.back() == target) return "break;";
  labelled_.push_back(target);
  return fmt::format("goto end_{};", place_of(target));
}

void Printer::construct(Id id, const Node& node) {
  const auto indented = [&](std::span<const Id> nodes) {
    ++depth_;
    region(nodes);
    --depth_;
  };
  if (node.op == Op::branch) {
    const Id condition = node.operands[0];
    if (node.body.size() == 1 && node.otherwise.empty() && function_[node.body[0]].op == Op::exit) {
      return line(
          fmt::format("if ({}) {}", value(condition), jump(function_[node.body[0]].target())));
    }
    if (node.body.empty()) {
      line(fmt::format("if (!{}) {{", term(condition)));
    } else {
      const auto fails = [&](Id inner) { return function_[inner].op == Op::fail; };
      const bool is_rare = std::any_of(node.body.begin(), node.body.end(), fails);
      line(fmt::format("if ({}) {{",
                       is_rare ? "rarely(" + value(condition) + ")" : value(condition)));
      indented(node.body);
      if (!node.otherwise.empty()) line("} else {");
    }
    indented(node.otherwise);
    return line("}");
  }
  if (node.op == Op::counted) {
    const Node& index = function_[node.body[0]];
    const auto is_constant = [&](Id bound) { return function_[bound].op == Op::constant; };
    if (node.pins.unroll && dialect_.has_unroll_pragma &&
        std::ranges::all_of(index.operands, is_constant))
      line("#pragma unroll");
    if (node.pins.rounds_at_once > 0) {
      line(fmt::format("#pragma {}unroll {}", dialect_.has_unroll_pragma ? "" : "GCC ",
                       node.pins.rounds_at_once));
    }
    line(fmt::format("for ({0} {1} = {2}; {1} < {3}; ++{1}) {{", name_of(index.type),
                     name(node.body[0]), value(index.operands[0]), value(index.operands[1])));
  } else {
    line(node.op == Op::loop ? "while (true) {" : "{");
  }
  if (node.is_loop()) loops_.push_back(id);
  indented(node.statements());
  if (node.is_loop()) loops_.pop_back();
  line(std::erase(labelled_, id) > 0 ? fmt::format("}} end_{}:;", place_of(id)) : "}");
}

}  // namespace treadle::emit
