// `print` and `assert`.
#include <fmt/core.h>

#include <algorithm>

#include "base/leaves.hpp"
#include "check/scope.hpp"

namespace treadle::check {
namespace {

/// Splits at each `{}`; `{{` and `}}` stand for braces.
std::vector<std::string> split_format(const syntax::Node& text) {
  std::vector<std::string> pieces{""};
  for (std::size_t i = 0; i < text.text.size(); ++i) {
    const std::string_view pair = std::string_view(text.text).substr(i, 2);
    if (pair == "{}") {
      pieces.emplace_back();
    } else {
      pieces.back() += pair[0];
    }
    if (pair == "{}" || pair == "{{" || pair == "}}") ++i;
  }
  return pieces;
}

}  // namespace

Term Scope::message(const Node& node) {
  const bool is_assertion = node[0].text == "assert";
  const Nodes nodes = arguments_of(node, 1, SIZE_MAX);
  Term term{is_assertion ? Kind::assertion : Kind::print, {}, node.where};
  std::size_t next = 0;
  if (is_assertion) {
    term.operands.push_back(expression_as(*nodes[next++], Type::of(Scalar::boolean)));
    term.pieces = {std::string(nodes[0]->where.text())};
    if (nodes.size() == 1) return term;
  }
  const Node& text = *nodes[next++];
  if (text.kind != syntax::Kind::string) {
    throw Diagnostic("bad-format", text.where, "expected text in quotes",
                     "values go where it has `{}`, as in `\"x = {}\", x`");
  }
  term.pieces = split_format(text);
  if (term.pieces.size() - 1 != nodes.size() - next) {
    throw Diagnostic("bad-format", text.where,
                     fmt::format("the text has {} `{{}}` for {} values", term.pieces.size() - 1,
                                 nodes.size() - next),
                     "each value needs a plain `{}`, with no name, width or precision in it");
  }
  double numbers = 0;
  for (; next < nodes.size(); ++next) {
    const Term& value = term.operands.emplace_back(expression(*nodes[next]));
    for (const Type& leaf : leaf_types(value.type)) {
      double count = 1;
      for (const std::int64_t extent : leaf.shape)
        count *= static_cast<double>(std::max<std::int64_t>(extent, 1));
      numbers += count;
    }
    if (!value.type.has_constant_size() || numbers > Message::max_values) {
      throw Diagnostic("bad-format", value.where,
                       fmt::format("a message shows at most {} numbers", Message::max_values),
                       "print the elements of an array in a loop");
    }
  }
  return term;
}

}  // namespace treadle::check
