#include "cli/invocation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/checker.hpp"
#include "formats/format.hpp"
#include "formats/gzip.hpp"
#include "formats/json.hpp"
#include "formats/numbers.hpp"
#include "harness/options.hpp"

namespace treadle::cli {
namespace {

using harness::UsageError;
using Bindings = std::map<std::string, Type>;

/// One argument: the text that was typed, or the contents of the file that it names.
class Source {
 public:
  Source(const Parameter& parameter, const std::string& text)
      : origin_(fmt::format("the argument `{}`", parameter.name)), contents_(text) {
    const Type& type = parameter.type;
    if (type.kind == Type::Kind::function) {
      throw Error(fmt::format("{} is a function, which only Treadle code can pass", origin_));
    }
    format_ = formats::find_format(text);
    is_json_ =
        format_ == nullptr && text.find_first_of("[{\"") == text.find_first_not_of(" \t\r\n");
    const bool is_single = !type.is_array() && !type.is_record();
    if (format_ != nullptr ? !format_->holds(type) : !is_json_ && !is_single) {
      throw Error(fmt::format("{} is `{}`, which needs JSON or a {} file, not {}", origin_,
                              parameter.type_text, formats::extensions_for(type),
                              formats::quote(text)));
    }
    if (format_ == nullptr) return;
    origin_ = text;
    contents_ = formats::read_unpacked(text, format_->max_bytes);
  }

  bool is_typed() const { return format_ != nullptr && format_->is_typed; }

  Value read(const Type& type) const {
    if (format_ != nullptr) return format_->read(contents_, type, origin_);
    if (is_json_) return formats::read_json(contents_, type, origin_);
    try {
      formats::Elements number(type);
      number.append(contents_);
      return number.finish({});
    } catch (const Error& cause) {
      throw Error(fmt::format("{}: {}", origin_, cause.what()));
    }
  }

 private:
  std::string origin_;
  std::string contents_;
  const formats::Format* format_;
  bool is_json_;
};

/// The type that suits values of both. Whether each value fits is checked when it is converted.
Scalar common_type(Scalar a, Scalar b) {
  if (is_float(a) || is_float(b) || a == Scalar::boolean || b == Scalar::boolean) {
    return std::max(a, b);
  }
  if (a == Scalar::u64 || b == Scalar::u64) return Scalar::u64;
  return widens_to(a, b) ? b : widens_to(b, a) ? a : Scalar::i64;
}

void infer(const Type& pattern, const Value& value, Bindings& bindings) {
  if (pattern.kind == Type::Kind::parameter) {
    Type& bound = bindings.emplace(pattern.name, value.type().element()).first->second;
    bound.scalar = common_type(bound.scalar, value.scalar());
    if (value.is_complex()) bound.kind = Type::Kind::complex;
  }
  for (std::size_t i = 0; i < pattern.fields.size(); ++i) {
    infer(pattern.fields[i], value.fields()[i], bindings);
  }
}

Type substitute(Type type, const Bindings& bindings) {
  const std::size_t dot = type.name.find('.');
  const auto bound = bindings.find(type.name.substr(0, dot));
  if (type.kind == Type::Kind::parameter && bound != bindings.end()) {
    if (dot == std::string::npos) return bound->second.with_shape(type.shape);
    return bound->second.member(type.name.substr(dot + 1)).value_or(type).with_shape(type.shape);
  }
  for (Type& field : type.fields) field = substitute(field, bindings);
  return type;
}

/// Refuses the names that `function` lacks, and gives the types that were stated, as in `T=f32`.
Bindings stated_types(const Signature& function, const std::map<std::string, std::string>& texts) {
  std::vector<std::string> names;
  for (const Parameter& parameter : function.parameters) names.push_back(parameter.name);
  const std::vector<std::string>& generics = function.type_parameters;
  Bindings bindings;
  for (const auto& [name, text] : texts) {
    if (std::count(names.begin(), names.end(), name) > 0) continue;
    if (std::count(generics.begin(), generics.end(), name) == 0) {
      throw UsageError(fmt::format("`{}` has no parameter {}; it has {}{}", function.name,
                                   formats::quote(name), names.empty() ? "none" : "",
                                   fmt::join(names, ", ")));
    }
    const std::optional<Type> scalar = Type::named(text);
    if (!scalar) {
      throw UsageError(
          fmt::format("`{}` needs a scalar type such as f32, not {}", name, formats::quote(text)));
    }
    bindings[name] = *scalar;
  }
  return bindings;
}

}  // namespace

Invocation::Invocation(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos && &word == &words[0]) {
      function_name = word;
    } else if (equals == std::string::npos || equals == 0 || equals + 1 == word.size()) {
      throw UsageError(fmt::format("expected name=value, but found {}; quote a value with spaces",
                                   formats::quote(word)));
    } else if (!texts.emplace(word.substr(0, equals), word.substr(equals + 1)).second) {
      throw UsageError(fmt::format("`{}` is given twice; quote a value with braces or spaces",
                                   word.substr(0, equals)));
    }
  }
}

const Signature& Invocation::function_in(const Program& program, const std::string& path) const {
  const std::vector<Signature>& functions = program.functions();
  if (functions.empty()) throw Error(fmt::format("{} has no `pub fn`", path));
  std::vector<std::string> names;
  for (const Signature& function : functions) {
    if (function_name.empty() ? functions.size() == 1 : function.name == function_name) {
      return function;
    }
    names.push_back(function.name);
  }
  throw UsageError(fmt::format(
      "{} has {}; name one of: {}", path,
      function_name.empty() ? "several functions" : fmt::format("no `pub fn {}`", function_name),
      fmt::join(names, ", ")));
}

void Invocation::require_all(const Signature& function) const {
  // A misspelt name is the likelier cause of a missing one.
  stated_types(function, texts);
  std::vector<std::string> missing;
  for (const Parameter& parameter : function.parameters) {
    if (!parameter.default_text.empty() || texts.contains(parameter.name)) continue;
    missing.push_back(declaration_of(parameter));
  }
  if (missing.empty()) return;
  throw UsageError(fmt::format("`{}` needs the argument{} `{}`", function.name,
                               missing.size() > 1 ? "s" : "", fmt::join(missing, "`, `")));
}

Arguments Invocation::arguments_for(const Signature& function) const {
  struct Pending {
    const Parameter& parameter;
    Source source;
    Bindings own;
  };
  Bindings bindings = stated_types(function, texts);
  Bindings from_files;
  Bindings from_literals;
  Arguments arguments;
  std::vector<Pending> pending;
  for (const Parameter& parameter : function.parameters) {
    if (!texts.contains(parameter.name)) continue;
    Source source(parameter, texts.at(parameter.name));
    const Type type = substitute(parameter.type, bindings);
    const Value& value = arguments[parameter.name] = source.read(type);
    if (!check::is_open(type)) continue;
    infer(type, value, source.is_typed() ? from_files : from_literals);
    pending.push_back({parameter, std::move(source)});
    infer(parameter.type, value, pending.back().own);
  }
  // As in a program, a literal takes the type that its context wants.
  bindings.merge(from_files);
  bindings.merge(from_literals);
  for (const Pending& generic : pending) {
    const Type type = substitute(generic.parameter.type, bindings);
    // The parts of a tuple may each have been read as another type.
    if (type.fields.empty() && type == substitute(generic.parameter.type, generic.own)) continue;
    arguments[generic.parameter.name] = generic.source.read(type);
  }
  return arguments;
}

Arguments Invocation::arguments_to_show(const Signature& function) const {
  Arguments arguments = arguments_for(function);
  const Bindings bindings = stated_types(function, texts);
  for (const Parameter& parameter : function.parameters) {
    Type type = substitute(parameter.type, bindings);
    if (parameter.is_const || type == parameter.type || !type.fields.empty() ||
        check::is_open(type))
      continue;
    std::replace(type.shape.begin(), type.shape.end(), any_size, std::int64_t{0});
    arguments.emplace(parameter.name, Value::zeros_of(type));
  }
  return arguments;
}

std::string declaration_of(const Parameter& parameter) {
  return fmt::format("{}{}{}: {}{}{}", parameter.is_const ? "const " : "",
                     parameter.is_inout ? "inout " : "", parameter.name, parameter.type_text,
                     parameter.default_text.empty() ? "" : " = ", parameter.default_text);
}

}  // namespace treadle::cli
