// What a directive such as `@fast` does to the function or the statement after it.
#include <fmt/core.h>

#include "check/scope.hpp"

namespace treadle::check {
namespace {

/// The value of a `let` or a `var`, or null.
Term* bound_value(Term* statement) {
  const bool is_binding = statement != nullptr && statement->kind == Kind::block &&
                          statement->operands.size() == 2 && (*statement)[0].kind == Kind::bind;
  return is_binding ? statement->operands[0].operands.data() : nullptr;
}

}  // namespace

Term Scope::directed(const Node& node) {
  Term term = make_term(Kind::directed, {}, node.where, statement(node[1]));
  Term* covered = &term;
  while (covered->kind == Kind::directed) covered = &covered->operands[0];
  apply_directive(node[0], term.mode, covered);
  return term;
}

void Scope::apply_directive(const Node& directive, Mode& mode, Term* statement) {
  const std::string& name = directive.text;
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds)
      throw Diagnostic("bad-directive", directive.where, fmt::format("`@{}` {}", name, rule));
  };
  const auto before = [&](Kind kind) -> ir::Pins& {
    require(statement != nullptr && statement->kind == kind,
            kind == Kind::parallel ? "stands before a `parallel`" : "stands before a `for`");
    return statement->pins;
  };
  const std::size_t count = directive.children.size();
  if (name == "profile") {
    require(count == 1 && directive[0].kind == syntax::Kind::string, "takes a name in quotes");
    mode.region = &directive[0].text;
    return;
  }
  if (name == "associative" || name == "commutative")
    return require(statement == nullptr, "stands before a function");
  if (name == "cuda" || name == "once" || name == "strided" || name == "symbol") {
    require(statement == nullptr && instance_.is_extern, "stands before an `extern fn`");
    return require(name == "symbol" || count == 0, "takes no arguments");
  }
  if (name == "team") {
    const std::int64_t size =
        count == 1 ? constant_as(Type::of(Scalar::i64), directive[0]).value.as<std::int64_t>() : 0;
    require(size >= 1 && size <= 1024 && (size & (size - 1)) == 0,
            "takes a power of two up to 1024");
    before(Kind::parallel).team = static_cast<int>(size);
    return;
  }
  if (name == "disjoint") {
    before(Kind::parallel);
    require(count > 0, "takes the arrays that it vouches for");
    for (const Node& argument : directive.children) {
      const Term& array = statement->promised.emplace_back(expression(argument));
      const Term* root = &array;
      while (root->kind == Kind::field) root = &(*root)[0];
      require(root->kind == Kind::variable && array.type.is_array(), "takes the names of arrays");
      require_place(array, "promise anything about");
    }
    return;
  }
  if (name == "fast" || name == "exact") {
    mode.is_fast = name == "fast";
  } else if (name == "unchecked") {
    mode.is_unchecked = true;
  } else if (name == "unfilled") {
    Term* const value = bound_value(statement);
    require(value != nullptr && value->kind == Kind::zeros && value->type.is_array(),
            "stands before the `var` of an array that has no value");
    value->is_unfilled = true;
  } else if (name == "unroll") {
    before(Kind::for_loop).unroll = true;
  } else if (name == "serial") {
    before(Kind::parallel).serial = true;
  } else if (name == "lanes") {
    before(Kind::parallel).lanes = true;
  } else if (name == "distributed") {
    before(Kind::parallel);
    statement->number = 1;
  } else if (name == "progress") {
    before(Kind::parallel).progress = true;
  } else {
    throw Diagnostic(
        "bad-directive", directive.where, fmt::format("unknown directive `@{}`", name),
        suggest(name, {"fast", "exact", "unchecked", "unroll", "serial", "team", "lanes",
                       "disjoint", "profile", "progress", "unfilled", "associative", "commutative",
                       "cuda", "once", "strided", "symbol", "distributed"}));
  }
  require(count == 0, "takes no arguments");
}

}  // namespace treadle::check
