#include "editing/roles.hpp"

#include <algorithm>

#include "syntax/parser.hpp"

namespace treadle::editing {

std::vector<Role> roles_of(const SourceFile& file, const std::vector<syntax::Token>& tokens) {
  using syntax::Kind;
  std::vector<Role> roles(tokens.size());
  const auto first_from = [&](std::uint32_t offset) {
    const auto is_before = [&](const syntax::Token& token) { return token.where.begin < offset; };
    return std::ranges::partition_point(tokens, is_before) - tokens.begin();
  };
  std::vector<const syntax::Node*> pending;
  const std::vector<syntax::Declaration> declarations = syntax::parse(file);
  for (const syntax::Declaration& each : declarations) {
    pending.insert(pending.end(), {&each.type, &each.body, &each.condition});
    for (const syntax::Node& directive : each.directives) pending.push_back(&directive);
    for (const syntax::Parameter& parameter : each.parameters)
      pending.insert(pending.end(), {&parameter.type, &parameter.default_value});
    if (each.condition) roles[first_from(each.condition.where.begin) - 1] = Role::infix;
  }
  while (!pending.empty()) {
    const syntax::Node& node = *pending.back();
    pending.pop_back();
    for (const syntax::Node& child : node.children) pending.push_back(&child);
    if (node.kind == Kind::binary) roles[first_from(node[0].where.end)] = Role::infix;
    if (node.kind == Kind::range && node[3]) roles[first_from(node[2].where.end)] = Role::infix;
    if (node.kind == Kind::block && roles[first_from(node.where.begin)] == Role::plain)
      roles[first_from(node.where.begin)] = Role::opens_block;
    for (const syntax::Node& child : node.children) {
      if (child.kind == Kind::block && (node.kind == Kind::block || node.kind == Kind::directed))
        roles[first_from(child.where.begin)] = Role::opens_statement;
    }
    if (node.kind == Kind::directive) roles[first_from(node.where.end) - 1] = Role::ends_directive;
  }
  return roles;
}

}  // namespace treadle::editing
