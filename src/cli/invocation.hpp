// From the words `[FUNCTION] name=value ...` to a function and its arguments.
#pragma once

#include "treadle/program.hpp"

namespace treadle::cli {

struct Invocation {
  /// Throws a UsageError for a word that has no `=` and is not the first, and for a repeated name.
  explicit Invocation(const std::vector<std::string>& words);

  /// The `pub fn` that was named, or the only one. `path` stands in messages.
  const Signature& function_in(const Program& program, const std::string& path) const;
  /// Throws a UsageError if a parameter that has no default was given no value.
  void require_all(const Signature& function) const;
  /// Reads each value as its parameter's type, having settled the type parameters.
  Arguments arguments_for(const Signature& function) const;
  /// The same, with a stand-in wherever one is needed to carry a stated type, as in `T=u8`.
  Arguments arguments_to_show(const Signature& function) const;

  std::string function_name;
  std::map<std::string, std::string> texts;  ///< by the name of a parameter or a type parameter
};

/// `name: type = default`, as in the program.
std::string declaration_of(const Parameter& parameter);

}  // namespace treadle::cli
