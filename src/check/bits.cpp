// The built-in functions that see a number as bits or as packed bytes.
#include <fmt/core.h>

#include "check/scope.hpp"

namespace treadle::check {

using ir::Op;

Term Scope::bitcast(const Node& node) {
  const Type type = node[1].children.size() == 1 ? sized_type(node[1][0]).type : Type();
  if (type.kind != Type::Kind::scalar || type.scalar == Scalar::boolean || type.shape.size() > 1 ||
      !type.has_constant_size()) {
    throw Diagnostic("cannot-infer", node.where, "`bitcast` needs the type of its result",
                     "give it, as in `bitcast<u32>(x)` or `bitcast<[4]u8>(x)`");
  }
  const Node& argument = *arguments_of(node, 1, 1)[0];
  const std::int64_t count = type.is_array() ? std::min<std::int64_t>(type.shape[0], 1024) : 1;
  const std::int64_t width = width_of(type.scalar) * count;
  const auto literal_count = std::max<std::int64_t>(
      argument.kind == syntax::Kind::array && !type.is_array() ? std::ssize(argument.children) : 1,
      1);
  const std::int64_t each = width / literal_count;
  const bool is_width = each == 8 || each == 16 || each == 32 || each == 64;
  const int literal_width = is_width ? static_cast<int>(each) : width_of(type.scalar);
  const Type literal =
      Type::of(literal_kind(argument) != Literal::real ? integer_type(literal_width, false)
               : literal_width == 32                   ? Scalar::f32
                                                       : Scalar::f64);
  Term term = primitive(Op::bitcast, Domain::number, alike({&argument}, &literal, true), node);
  Shape& shape = term.type.shape;
  const int given = width_of(term.type.scalar);
  term.type.scalar = type.scalar;
  if (given == width && !type.is_array()) return term;
  term.kind = Kind::repack;
  if (given == width) {
    shape.push_back(count);
    require_within_limits(term.type, node.where);
  } else if (!type.is_array() && given < width && !shape.empty() &&
             (shape.back() == any_size || shape.back() == width / given)) {
    shape.pop_back();
  } else {
    mismatch(term[0], fmt::format("a number of {} bits", width));
  }
  return term;
}

Term Scope::packed_bytes(Op op, const Node& node, const Type* hint) {
  const Type word = Type::of(Scalar::u32);
  const auto suits = [&](const Type& type) {
    return type.scalar == Scalar::u32 || (op == Op::dot_bytes && type.scalar == Scalar::i32);
  };
  const std::size_t count = info(op).arity;
  if (hint == nullptr || !suits(*hint)) hint = &word;
  Term term =
      primitive(op, Domain::integer, alike(arguments_of(node, count, count), hint, true), node);
  if (suits(term.type)) return term;
  throw Diagnostic("bad-operand", node.where,
                   fmt::format("`{}` takes words of {}`u32`, not `{}`", node[0].text,
                               op == Op::dot_bytes ? "`i32` or " : "", name_of(term.type.scalar)),
                   "pack four bytes with `bitcast<u32>(bytes)`");
}

}  // namespace treadle::check
