// Finding, reading and parsing a module and those it imports.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "syntax/tree.hpp"

namespace treadle::check {

inline constexpr std::size_t max_source_bytes = std::size_t{4} << 20;

struct Module {
  std::string name;
  SourceFile source;
  std::optional<std::string> folder;  ///< where its imports are looked for before the library
  std::vector<syntax::Declaration> declarations;
  std::map<std::string, const syntax::Declaration*> names;
  std::map<std::string, const Module*> imports;

  const syntax::Declaration* find(const std::string& wanted) const {
    const auto found = names.find(wanted);
    return found == names.end() ? nullptr : found->second;
  }
};

class Modules {
 public:
  const Module& load(const std::string& path);
  const Module& add_text(std::string text, std::string name,
                         std::optional<std::string> folder = {});
  /// A module of the standard library, or null.
  const Module* library(const std::string& name);

 private:
  const Module& add(const std::string& key, Module module);
  const Module& import(const Module& importer, const syntax::Declaration& declaration);

  std::map<std::string, Module> modules_;
};

}  // namespace treadle::check
