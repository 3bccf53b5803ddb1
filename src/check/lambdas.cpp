// Functions as arguments. A lambda is checked anew for each way it is called, and takes the
// variables that it uses as one more argument.
#include <fmt/core.h>

#include <algorithm>

#include "check/scope.hpp"

namespace treadle::check {
namespace {

using Is = syntax::Kind;
using Role = Variable::Role;

/// The names that a lambda uses and does not declare.
class FreeNames {
 public:
  explicit FreeNames(const syntax::Node& lambda) { visit(lambda); }

  std::map<std::string, bool> is_value;  ///< false for one that is only called

 private:
  void declare(const syntax::Node& pattern) {
    if (pattern.kind == Is::name) declared_.push_back(pattern.text);
    for (const syntax::Node& part : pattern.children) declare(part);
  }

  void visit(const syntax::Node& node, bool is_called = false) {
    if (node.kind == Is::name && std::count(declared_.begin(), declared_.end(), node.text) == 0)
      is_value[node.text] |= !is_called;
    const std::size_t outer = declared_.size();
    const bool declares = node.kind == Is::binding || node.kind == Is::range;
    for (std::size_t i = declares ? 1 : 0; i < node.children.size(); ++i) {
      visit(node[i], node.kind == Is::call && i == 0);
      if (node.kind == Is::lambda && node[i].kind == Is::labelled)
        declared_.push_back(node[i].text);
    }
    if (declares) return declare(node[0]);
    declared_.resize(outer);
  }

  std::vector<std::string> declared_;
};

/// `|a, b| function(a, b)`, with names that no program can write.
syntax::Node forwarding_lambda(const syntax::Node& function, std::size_t count) {
  syntax::Node lambda{Is::lambda, function.where};
  syntax::Node call{Is::call, function.where, "", {function, {Is::list}}};
  for (std::size_t i = 0; i < count; ++i) {
    const std::string name = fmt::format("argument {}", i + 1);
    lambda.children.push_back({Is::labelled, function.where, name, {{}}});
    call.children.push_back({Is::name, function.where, name});
  }
  lambda.children.push_back(std::move(call));
  return lambda;
}

Term with_sizes(Term term, const Term& sizes) {
  if (sizes.type.has_constant_size()) return term;
  Type type = term.type;
  const Location where = term.where;
  return make_term(Kind::conform, std::move(type), where, std::move(term), sizes);
}

}  // namespace

const Scope::Callable* Scope::callable_named(const Node& node) const {
  return node.kind == Is::name ? std::get_if<Callable>(local(node.text)) : nullptr;
}

Scope::Callable Scope::capture(const Node& lambda) {
  Closure closure{&module_, &lambda, {}, types_};
  for (std::size_t i = 0; i + 1 < lambda.children.size(); ++i)
    closure.parameters.push_back(sized_type(lambda[i][0]).type);
  Term captures{Kind::captures, {}, lambda.where};
  const FreeNames free(lambda);
  for (const auto& [text, is_value] : free.is_value) {
    const Meaning* meaning = local(text);
    if (const auto* function = std::get_if<Callable>(meaning)) {
      closure.captures.push_back({text, function->closure, function->signature.type});
      captures.operands.push_back(function->captures);
    } else if (const auto* constant = std::get_if<Constant>(meaning)) {
      closure.constants.emplace_back(text, *constant);
    } else if (meaning != nullptr && is_value) {
      closure.captures.push_back({text});
      captures.operands.push_back(name({Is::name, lambda.where, text}, nullptr));
    }
  }
  for (const Term& value : captures.operands) captures.type.fields.push_back(value.type);
  require_within_limits(captures.type, lambda.where);
  return {&checker_.keep(std::move(closure)), std::move(captures)};
}

Scope::Callable Scope::function_argument(const Node& node, std::size_t count) {
  Callable result;
  if (const Callable* named = callable_named(node)) {
    result = {named->closure, named->captures};
    result.captures.where = node.where;
  } else if (node.kind == Is::lambda) {
    result = capture(node);
  } else {
    const bool is_named = node.kind == Is::name || node.kind == Is::member;
    const Definition found = is_named ? global(node) : Definition();
    const bool is_function = found ? found->kind == syntax::Declaration::Kind::function
                                   : node.kind == Is::name && local(node.text) == nullptr;
    if (!is_function) mismatch(expression(node), "a function", "write one as in `|x| 2 * x`");
    Closure closure{&module_, &checker_.keep(forwarding_lambda(node, count)), {}, types_};
    closure.parameters.resize(count);
    for (std::size_t i = 0; found && i < std::min(count, found->parameters.size()); ++i) {
      const Type declared = checker_.signature_type(found, found->parameters[i].type, {});
      if (!is_open(declared)) closure.parameters[i] = declared;
    }
    result = {&checker_.keep(std::move(closure)), {Kind::record, {}, node.where}};
  }
  const std::size_t taken = result.closure->parameters.size();
  if (taken == count) return result;
  throw Diagnostic("argument-count", node.where,
                   fmt::format("this function takes {} argument{}, but is called with {}", taken,
                               taken == 1 ? "" : "s", count));
}

Term Scope::call_closure(Callable callable, const Node& node) {
  const Closure& closure = *callable.closure;
  const std::size_t count = closure.parameters.size();
  const Nodes nodes = arguments_of(node, count, count);
  Type signature = callable.signature.type;
  if (signature.kind != Type::Kind::function) {
    signature = {.kind = Type::Kind::function,
                 .field_names = std::vector<std::string>(count),
                 .fields = closure.parameters};
    signature.fields.push_back({.kind = Type::Kind::parameter, .name = "_"});
  }
  Term& sizes = callable.signature.sizes;
  sizes.operands.resize(count + 1);

  Term term{Kind::call, signature.fields.back(), node.where};
  bool takes_elements = !term.type.is_array() && !term.type.is_nothing();
  bool has_array = false;
  for (std::size_t i = 0; i < count; ++i) {
    Type& wanted = signature.fields[i];
    const Term& argument = term.operands.emplace_back(expression(*nodes[i], &wanted));
    if (wanted.is_nothing()) wanted = argument.type;
    if (!signature.field_names[i].empty()) require_inout(argument, wanted);
    takes_elements = takes_elements && !wanted.is_array() && signature.field_names[i].empty();
    has_array = has_array || argument.type.is_array();
  }
  const bool is_mapped = takes_elements && has_array;
  for (std::size_t i = 0; i < count; ++i) {
    Term& argument = term.operands[i];
    Type& wanted = signature.fields[i];
    const Type whole = is_mapped ? wanted.with_shape(argument.type.shape) : wanted;
    argument = coerced(std::move(argument), whole);
    if (is_mapped) continue;
    argument = with_sizes(std::move(argument), sizes[i]);
    wanted = argument.type;
  }
  if (closure.lambda == nullptr) {
    term.kind = Kind::device;  // a value that only a run could tell
  } else {
    try {
      term.callee = &checker_.instantiate(closure, signature, callable.captures.type);
    } catch (Diagnostic& diagnostic) {
      if (diagnostic.notes.size() < 4)
        diagnostic.notes.push_back({node.where, fmt::format("in this call of `{}`", node[0].text)});
      throw;
    }
    term.type = term.callee->result;
    term.operands.push_back(std::move(callable.captures));
    if (is_mapped) term.kind = Kind::mapped_call;
  }
  if (!is_mapped) return with_sizes(std::move(term), sizes[count]);
  if (term.type.is_array() || term.type.is_nothing() || !term.type.has_constant_size())
    mismatch(term, "one value for each element");
  term.type.shape = broadcast(term.operands, node.where);
  return term;
}

void Scope::lambda(const Closure& closure, const Type& signature, const Type& captures) {
  const Node& node = *closure.lambda;
  const std::size_t count = closure.parameters.size();
  instance_.is_lambda = true;
  for (std::size_t i = 0; i <= count; ++i) {
    const Role role = i == count                         ? Role::captures
                      : signature.field_names[i].empty() ? Role::parameter
                                                         : Role::inout;
    instance_.parameters.push_back({i});
    instance_.variables.push_back({i == count ? "captures" : node[i].text,
                                   i == count ? captures : signature.fields[i], role,
                                   node[i].where});
  }
  for (const auto& [text, constant] : closure.constants) locals_.emplace_back(text, constant);
  for (std::size_t i = 0; i < closure.captures.size(); ++i) {
    const auto& [text, function, declared] = closure.captures[i];
    Term field = make_term(Kind::field, captures.fields[i], node.where,
                           Term{Kind::variable, captures, node.where});
    field.number = i;
    field.operands[0].number = count;
    locals_.emplace_back(
        text, function == nullptr ? Meaning(field) : Callable{function, field, {declared}});
  }
  const std::size_t outer = locals_.size();
  for (std::size_t i = 0; i < count; ++i) {
    const std::string& text = node[i].text;
    const auto is_same = [&](const auto& entry) { return entry.first == text; };
    if (std::any_of(locals_.data() + outer, locals_.data() + locals_.size(), is_same)) {
      throw Diagnostic("duplicate-name", node[i].where,
                       fmt::format("there is already a parameter `{}`", text));
    }
    if (node[i][0]) {
      SizedType declared = sized_type(node[i][0]);
      const Term given{Kind::variable, signature.fields[i], node[i].where};
      const Term taken = coerced(given, declared.type);
      if (taken.kind != given.kind) mismatch(given, "`" + declared.type.spelling() + "`");
      instance_.variables[i].type = taken.type;
      instance_.parameters[i].sizes = std::move(declared.sizes);
    }
    if (text != "_") locals_.emplace_back(text, i);
  }

  const Type& wanted = signature.fields.back();
  Term body = wanted.is_nothing() ? statement(node.last())
              : is_open(wanted)   ? any_expression(node.last(), nullptr)
                                  : expression_as(node.last(), wanted);
  if (!wanted.is_nothing() && !body.type.is_nothing()) {
    instance_.result = body.type;
    body = make_term(Kind::leave_function, {}, node.last().where, std::move(body));
  }
  instance_.body = make_term(Kind::block, {}, node.where, std::move(body), Term());
}

}  // namespace treadle::check
