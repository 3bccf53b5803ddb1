// The operations that change a shared place and give what it held before.
#include <fmt/core.h>

#include "base/leaves.hpp"
#include "check/scope.hpp"

namespace treadle::check {
namespace {

using ir::Op;

struct Operation {
  Op op;
  Op combine;
  std::size_t values;
};

const std::map<std::string, Operation> operations{
    {"prefix_add", {Op::prefix, Op::add, 1}},
    {"atomic_add", {Op::atomic, Op::add, 1}},
    {"atomic_min", {Op::atomic, Op::min, 1}},
    {"atomic_max", {Op::atomic, Op::max, 1}},
    {"atomic_and", {Op::atomic, Op::bit_and, 1}},
    {"atomic_or", {Op::atomic, Op::bit_or, 1}},
    {"atomic_xor", {Op::atomic, Op::bit_xor, 1}},
    {"atomic_load", {Op::atomic, Op::add, 0}},
    {"atomic_cas", {Op::atomic_swap_if, Op::add, 2}},
    {"atomic_exchange", {Op::atomic_swap_if, Op::add, 1}}};

void require_supported(const std::string& name, const Term& place) {
  const Type& type = place.type;
  const bool takes_floats = name == "atomic_add" || name == "prefix_add";
  const bool takes_narrow = name == "prefix_add";
  if (type.is_scalar() && (is_integer(type.scalar) || (takes_floats && is_float(type.scalar))) &&
      (takes_narrow || width_of(type.scalar) >= 32)) {
    return;
  }
  throw Diagnostic(
      "bad-operand", place.where,
      fmt::format("`{}` takes {}{}, not `{}`", name, takes_floats ? "a number" : "an integer",
                  takes_narrow ? "" : " of 32 or 64 bits", type.spelling()));
}

}  // namespace

std::vector<std::string> Scope::atomic_names() {
  std::vector<std::string> names;
  names.reserve(operations.size());
  for (const auto& entry : operations) names.push_back(entry.first);
  return names;
}

std::optional<Term> Scope::atomic(const Node& node) {
  const std::string& name = node[0].text;
  const auto found = operations.find(name);
  if (found == operations.end()) return std::nullopt;
  const auto [op, combine, values] = found->second;
  const Nodes nodes = arguments_of(node, values + 1, values + 1);
  Term place = expression(*nodes[0]);
  require_place(place, fmt::format("use `{}` on", name));
  require_supported(name, place);
  const Type type = place.type;
  Term term = make_term(name == "atomic_exchange" ? Kind::exchange : Kind::atomic, type, node.where,
                        std::move(place));
  term.op = op;
  term.combine = combine;
  for (std::size_t i = 1; i < nodes.size(); ++i)
    term.operands.push_back(expression_as(*nodes[i], type));
  if (values == 0) term.operands.push_back(constant_term(scalar_value(type.scalar, 0), node.where));
  return term;
}

}  // namespace treadle::check
