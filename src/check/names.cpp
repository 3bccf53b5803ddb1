// What a name stands for.
#include <fmt/core.h>

#include <algorithm>

#include "check/scope.hpp"

namespace treadle::check {

const Scope::Meaning* Scope::local(const std::string& name) const {
  for (auto entry = locals_.rbegin(); entry != locals_.rend(); ++entry) {
    if (entry->first == name) return &entry->second;
  }
  return nullptr;
}

std::size_t Scope::declare(const Node& name, Type type, Variable::Role role) {
  const std::size_t number = instance_.variables.size();
  instance_.variables.push_back({name.text, std::move(type), role, name.where});
  if (name.text != "_") locals_.emplace_back(name.text, number);
  return number;
}

Definition Scope::global(const Node& node) const {
  if (node.children.empty()) {
    if (node.kind == syntax::Kind::name && local(node.text) != nullptr) return {};
    return {&module_, module_.find(node.text)};
  }
  const Node& qualifier = node[0];
  const auto imported = module_.imports.find(qualifier.text);
  const bool is_word =
      qualifier.kind == syntax::Kind::name || qualifier.kind == syntax::Kind::named_type;
  if (!is_word || imported == module_.imports.end()) return {};
  // A variable without fields may share its name with a module, as in `image.at(image, y, x)`.
  if (const Meaning* meaning = local(qualifier.text)) {
    const auto* number = std::get_if<std::size_t>(meaning);
    if (number == nullptr || instance_.variables[*number].type.kind != Type::Kind::scalar)
      return {};
  }
  const Module& other = *imported->second;
  const syntax::Declaration* found = other.find(node.text);
  if (found == nullptr) {
    std::vector<std::string> names;
    for (const auto& [name, declaration] : other.names) {
      if (declaration->is_public) names.push_back(name);
    }
    const std::vector<std::string> builtins = builtin_names();
    const bool is_in_scope = in_library("core", node.text) || in_library("math32", node.text) ||
                             std::ranges::count(builtins, node.text) > 0;
    throw Diagnostic("unknown-name", node.where,
                     fmt::format("the module `{}` has no `{}`", qualifier.text, node.text),
                     is_in_scope
                         ? fmt::format("it is always in scope, without `{}.`", qualifier.text)
                         : suggest(node.text, names));
  }
  if (!found->is_public) {
    throw Diagnostic("private-name", node.where,
                     fmt::format("`{}` is private to the module `{}`", node.text, qualifier.text),
                     "mark it `pub` there");
  }
  return {&other, found};
}

Definition Scope::in_library(const std::string& module, const std::string& name) const {
  const Module* library = checker_.modules.library(module);
  const syntax::Declaration* found = library == nullptr ? nullptr : library->find(name);
  const bool is_offered =
      found != nullptr && found->is_public && found->kind == syntax::Declaration::Kind::function;
  return {library, is_offered ? found : nullptr};
}

const Constant* Scope::named_constant(const Node& node) {
  using Is = syntax::Declaration::Kind;
  if (node.kind == syntax::Kind::name && local(node.text) != nullptr) {
    return std::get_if<Constant>(local(node.text));
  }
  if (node.kind == syntax::Kind::member && node[0].kind == syntax::Kind::name &&
      node[0].text == "device" && device_.contains(node.text) && !global(node[0])) {
    checker_.has_asked_device = true;
    return &device_.at(node.text);
  }
  const Definition found = global(node);
  if (!found || (found->kind != Is::constant && found->kind != Is::tune)) return nullptr;
  return &checker_.constant(found);
}

void Scope::unknown_name(const Node& node, std::string_view what) const {
  std::vector<std::string> names;
  for (const auto& entry : locals_) names.push_back(entry.first);
  for (const auto& entry : module_.names) names.push_back(entry.first);
  if (what == "function") {
    for (std::string& name : builtin_names()) names.push_back(std::move(name));
    for (const char* library : {"core", "math32"}) {
      for (const auto& [name, declaration] : checker_.modules.library(library)->names) {
        if (in_library(library, name)) names.push_back(name);
      }
    }
  }
  std::string hint = suggest(node.text, names);
  if (what == "type" && hint.empty()) {
    hint = "the types of numbers are bool, i8 to i64, u8 to u64, f32, f64, c32 and c64";
  }
  for (const char* library : {"array", "fft", "image", "math", "random", "sort"}) {
    const syntax::Declaration* found = checker_.modules.library(library)->find(node.text);
    if (found == nullptr || !found->is_public) continue;
    if ((found->kind == syntax::Declaration::Kind::function) != (what == "function")) continue;
    hint = fmt::format("did you mean `{0}.{1}`, with `import {0};`?", library, node.text);
  }
  if (checker_.modules.library(node.text) != nullptr)
    hint = fmt::format("add `import {};`", node.text);
  throw Diagnostic("unknown-name", node.where, fmt::format("unknown {} `{}`", what, node.text),
                   hint);
}

}  // namespace treadle::check
