#include <fmt/core.h>

#include "ir/inspect.hpp"

namespace treadle::ir {
namespace {

std::string reference(const Function& function, Id id) {
  const Node& node = function[id];
  if (node.op == Op::constant) return format_bits(node.type, node.number);
  if (node.op == Op::table) return fmt::format("table{}", node.number);
  return fmt::format("%{}{}{}", node.name, node.name.empty() ? "" : ".", static_cast<int>(id));
}

bool shows_number(Op op) {
  return op == Op::parameter || op == Op::array_parameter || op == Op::result || op == Op::launch ||
         op == Op::check || op == Op::print || op == Op::fail;
}

void print_region(const Function& function, const Region& region, int depth, std::string& text) {
  const std::string indent(static_cast<std::size_t>(depth) * 2, ' ');
  for (const Id id : region) {
    const Node& node = function[id];
    text += indent;
    if (node.has_value()) {
      text += fmt::format("{}: {}{} = ", reference(function, id), name_of(node.type),
                          node.is_vector ? " x lanes" : "");
    } else if (node.effect() == Effect::controls && node.op != Op::branch) {
      text += reference(function, id) + ": ";
    }
    text += info(node.op).name;
    if (node.op == Op::update || node.op == Op::atomic || node.op == Op::scatter_update ||
        node.op == Op::reduce_lanes) {
      text += fmt::format(".{}", info(node.combine).name);
    }
    if (shows_number(node.op)) text += fmt::format(" #{}", node.number);
    if (node.op == Op::foreign || node.op == Op::is_provided)
      text += " " + function.routines[node.number].name;
    if (node.op == Op::exit) text += " " + reference(function, node.target());
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      text += (i == 0 ? " " : ", ") + reference(function, node.operands[i]);
    }
    if (node.is_fast && is_float(node.type) && is_arithmetic(node.op)) text += " @fast";
    if (node.is_undefined) text += " unfilled";
    if (node.effect() == Effect::controls) {
      text += " {\n";
      print_region(function, node.body, depth + 1, text);
      if (!node.otherwise.empty()) text += indent + "} else {\n";
      print_region(function, node.otherwise, depth + 1, text);
      text += indent + "}";
    }
    text += '\n';
  }
}

}  // namespace

std::string print(const Function& function) {
  std::string text = fmt::format("function {} {{\n", function.name);
  print_region(function, function.body, 1, text);
  return text + "}\n";
}

}  // namespace treadle::ir
