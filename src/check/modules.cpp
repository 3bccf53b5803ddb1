#include "check/modules.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/files.hpp"
#include "syntax/parser.hpp"
#include "treadle/error.hpp"
#include "treadle/type.hpp"

namespace treadle::embedded {
std::string_view library_source(std::string_view name);
}

namespace treadle::check {

namespace fs = std::filesystem;
using syntax::Declaration;

const Module& Modules::load(const std::string& path) {
  std::error_code unknown;
  const std::string key = "file " + fs::weakly_canonical(path, unknown).string();
  if (const auto found = modules_.find(key); found != modules_.end()) return found->second;
  const fs::path file = path;
  return add(key, {file.stem(), {path, read_file(path, max_source_bytes)}, file.parent_path()});
}

const Module& Modules::add_text(std::string text, std::string name,
                                std::optional<std::string> folder) {
  if (text.size() > max_source_bytes) {
    throw Error(fmt::format("{} is over the limit of {} bytes", name, max_source_bytes));
  }
  const std::string key = "text " + name;
  return add(key, {fs::path(name).stem(), {std::move(name), std::move(text)}, std::move(folder)});
}

const Module* Modules::library(const std::string& name) {
  const std::string file = name + ".tdl";
  if (const auto found = modules_.find(file); found != modules_.end()) return &found->second;
  const std::string_view text = embedded::library_source(file);
  if (text.empty()) return nullptr;
  return &add(file, {name, {"lib/" + file, std::string(text), true}});
}

const Module& Modules::add(const std::string& key, Module unparsed) {
  Module& module = modules_[key] = std::move(unparsed);
  module.declarations = syntax::parse(module.source);
  for (const Declaration& declaration : module.declarations) {
    if (declaration.kind == Declaration::Kind::test) continue;
    const auto [earlier, is_new] = module.names.emplace(declaration.name, &declaration);
    if (is_new && !Type::named(declaration.name)) continue;
    Diagnostic diagnostic("duplicate-name", declaration.where,
                          fmt::format("`{}` is already defined", declaration.name));
    if (!is_new) diagnostic.notes.push_back({earlier->second->where, "first defined here"});
    throw diagnostic;
  }
  for (const Declaration& declaration : module.declarations) {
    if (declaration.kind != Declaration::Kind::import) continue;
    module.imports[declaration.name] = &import(module, declaration);
  }
  return module;
}

const Module& Modules::import(const Module& importer, const Declaration& declaration) {
  const std::string& name = declaration.name;
  // A file may share its name with the library module that it imports.
  if (importer.folder && name != importer.name) {
    const fs::path beside = fs::path(*importer.folder) / (name + ".tdl");
    std::error_code unknown;
    if (fs::exists(beside, unknown)) return load(beside);
  }
  if (const Module* found = library(name)) return *found;
  throw Diagnostic("unknown-module", declaration.where,
                   fmt::format("there is no `{}.tdl` beside this file or in the library", name));
}

}  // namespace treadle::check
