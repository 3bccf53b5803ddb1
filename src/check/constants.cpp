// Literals, which take the type of their context, and values found at compile time.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/leaves.hpp"
#include "check/scope.hpp"
#include "treadle/error.hpp"

namespace treadle::check {
namespace {

using Is = syntax::Kind;

constexpr std::size_t max_constant_elements = 1 << 16;

Scalar wanted_number(const Type* hint, Scalar otherwise) {
  const bool is_number = hint != nullptr && hint->scalar != Scalar::boolean;
  return is_number ? hint->scalar : otherwise;
}

}  // namespace

Type with_extents_of(Type type, const Value& value, const Location& where) {
  const Value* leaf = &value;
  while (leaf->is_record() && !leaf->fields().empty()) leaf = &leaf->fields().front();
  std::copy_n(leaf->shape().begin(), type.shape.size(), type.shape.begin());
  if (leaf->count() > max_constant_elements) {
    throw Diagnostic("too-large", where,
                     fmt::format("a constant has at most {} elements", max_constant_elements));
  }
  for (std::size_t i = 0; !type.is_array() && i < type.fields.size(); ++i) {
    type.fields[i] = with_extents_of(type.fields[i], value.fields()[i], where);
  }
  return type;
}

bool needs_run(const Term& term) {
  return term.kind == Kind::device || term.kind == Kind::foreign ||
         term.kind == Kind::is_provided || (term.kind == Kind::parallel && term.number == 1) ||
         (term.callee != nullptr && term.callee->needs_run);
}

Term constant_term(Value value, Location where) {
  Term term{Kind::constant, Type::of(value.scalar()), where};
  term.value = std::move(value);
  return term;
}

std::optional<std::int64_t> integer_of(const Term& term) {
  if (term.kind != Kind::constant || !term.type.is_scalar() || !is_integer(term.type.scalar)) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(read_element(term.type.scalar, term.value.bytes(), 0));
}

Literal Scope::literal_kind(const Node& node) {
  if (const auto known = literal_kinds_.find(&node); known != literal_kinds_.end()) {
    return known->second;
  }
  const auto of_children = [&](std::size_t first, std::size_t end) {
    Literal kind = Literal::integer;
    for (std::size_t i = first; i < end && kind != Literal::no; ++i) {
      const Literal child = literal_kind(node[i]);
      if (child != Literal::integer) kind = child;
    }
    return kind;
  };
  const std::size_t count = node.children.size();
  Literal kind = Literal::no;
  switch (node.kind) {
    case Is::integer: return Literal::integer;
    case Is::real: return Literal::real;
    case Is::name:
    case Is::member:
      if (const Constant* constant = named_constant(node)) return constant->literal;
      if (node.kind == Is::name && (node.text == "inf" || node.text == "nan") &&
          local(node.text) == nullptr) {
        return Literal::real;
      }
      return Literal::no;
    case Is::unary:
    case Is::array: kind = of_children(0, count); break;
    case Is::block: kind = count == 1 ? of_children(0, 1) : Literal::no; break;
    case Is::conditional: kind = of_children(1, 3); break;
    case Is::binary:
      if (node.text == "<<" || node.text == ">>") {
        kind = of_children(0, 1);
      } else if (node.text.size() == 1 && node.text != "<" && node.text != ">") {
        kind = of_children(0, 2);
      }
      break;
    case Is::call:
      if (node[0].kind != Is::name || global(node[0]) || callable_named(node[0]) != nullptr ||
          count == 2)
        break;
      kind = of_children(node[0].text == "select" ? 3 : 2, count);
      if (kind == Literal::no || keeps_literals(node[0].text)) break;
      kind = node[0].text == "sqrt" || in_library("math32", node[0].text) ? Literal::real
                                                                          : Literal::no;
      break;
    default: break;
  }
  return literal_kinds_[&node] = kind;
}

Term Scope::integer_literal(Bits magnitude, bool is_negative, const Node& node, const Type* hint) {
  const Scalar type = wanted_number(hint, Scalar::i64);
  const std::string digits = fmt::format("{}{}", is_negative ? "-" : "", magnitude);
  if (is_float(type)) return real_literal(digits, node, hint);
  if (magnitude > (is_negative ? -lowest(type) : highest(type))) {
    throw Diagnostic(
        "literal-range", node.where, fmt::format("{} does not fit in `{}`", digits, name_of(type)),
        fmt::format("`{}` holds {} to {}", name_of(type), format_bits(type, lowest(type)),
                    format_bits(type, highest(type))));
  }
  return constant_term(scalar_value(type, is_negative ? -magnitude : magnitude), node.where);
}

Term Scope::real_literal(const std::string& digits, const Node& node, const Type* hint) {
  const bool is_single = wanted_number(hint, Scalar::f64) == Scalar::f32;
  const auto parse = [&](auto value) {
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, value).ec == std::errc()) return Value::of(value);
    long double wide = 0;
    const bool is_read = std::from_chars(digits.data(), end, wide).ec == std::errc();
    if (is_read && std::fabs(wide) < 1) return Value::of(static_cast<decltype(value)>(wide));
    throw Diagnostic("literal-range", node.where,
                     fmt::format("{:.40} does not fit in `{}`", digits, is_single ? "f32" : "f64"));
  };
  return constant_term(is_single ? parse(float{}) : parse(double{}), node.where);
}

Term Scope::number(const Node& node, bool is_negative, const Type* hint) {
  const std::string& text = is_negative ? node[0].text : node.text;
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0b") ? 2 : 10;
  const bool is_real = (is_negative ? node[0] : node).kind == Is::real;
  if (is_real || (base == 10 && is_float(wanted_number(hint, Scalar::i64)))) {
    return real_literal((is_negative ? "-" : "") + text, node, hint);
  }
  Bits magnitude = 0;
  const char* first = text.data() + (base == 10 ? 0 : 2);
  if (std::from_chars(first, text.data() + text.size(), magnitude, base).ec != std::errc()) {
    throw Diagnostic("literal-range", node.where,
                     fmt::format("{:.40} does not fit in 64 bits", text));
  }
  return integer_literal(magnitude, is_negative, node, hint);
}

Term Scope::use_constant(const Constant& constant, const Node& node, const Type* hint) {
  if (constant.literal == Literal::integer) {
    const auto value = constant.value.as<std::int64_t>();
    return integer_literal(value < 0 ? -to_bits(value) : value, value < 0, node, hint);
  }
  if (constant.literal == Literal::real) {
    return real_literal(format_bits(Scalar::f64, to_bits(constant.value.as<double>())), node, hint);
  }
  Term term{Kind::constant, constant.type, node.where};
  term.value = constant.value;
  return term;
}

std::optional<Value> Scope::value_now(const Term& term) {
  if (term.kind == Kind::constant) return term.value;
  const auto is_unknown = [](const Term& part) {
    return part.kind == Kind::variable || needs_run(part) || part.kind >= Kind::leave_loop;
  };
  if (contains(term, is_unknown)) return std::nullopt;
  Instance program{instance_.name, term.where};
  program.variables = instance_.variables;
  program.result = term.type;
  program.body = make_term(Kind::block, {}, term.where,
                           make_term(Kind::leave_function, {}, term.where, term), Term());
  try {
    return checker_.evaluate(program);
  } catch (const Error& error) {
    std::string cause = error.what();
    cause = cause.substr(0, cause.find('\n'));
    if (const std::size_t at = cause.find("error: "); at != std::string::npos)
      cause.erase(0, at + 7);
    throw Diagnostic("constant-failed", term.where, "this constant cannot be computed: " + cause);
  }
}

Constant Scope::required_constant(const Term& term) {
  const auto value = value_now(term);
  if (!value) {
    throw Diagnostic("not-constant", term.where, "this value must be known at compile time",
                     "it may use literals, constants, `const` parameters and calls");
  }
  return {with_extents_of(term.type, *value, term.where), *value};
}

Constant Scope::constant(const Node& declared, const Node& value) {
  if (declared) return required_constant(conformed(value, sized_type(declared)));
  const Literal literal = literal_kind(value);
  Constant result = required_constant(expression(value));
  if (literal != Literal::no && result.type.is_scalar()) {
    result.literal = is_float(result.type.scalar) ? Literal::real : Literal::integer;
  }
  return result;
}

void Scope::let_device_be_known() {
  const auto count = [](std::int64_t value) {
    return Constant{Type::of(Scalar::i64), Value::of(value), Literal::integer};
  };
  const DeviceFacts& device = checker_.device;
  device_ = {{"is_gpu", {Type::of(Scalar::boolean), Value::of(device.is_gpu)}},
             {"has_team_threads", {Type::of(Scalar::boolean), Value::of(device.has_team_threads)}},
             {"lanes", count(device.lanes)},
             {"on_chip_bytes", count(device.on_chip_bytes)}};
}

Constant Scope::constant_as(const Type& type, const Node& value) {
  return required_constant(expression_as(value, type));
}

}  // namespace treadle::check
