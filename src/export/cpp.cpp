#include "export/cpp.hpp"

#include <fmt/format.h>

#include <sstream>

#include "exported/kinds.hpp"
#include "exported/manifest.hpp"

namespace treadle::exporting {
namespace {

/// A name that C++, its library or the code around it has a use for gets an underscore.
std::string identifier(const std::string& name) {
  constexpr std::string_view taken =
      " alignas alignof and and_eq asm assert auto bitand bitor bool case catch char char8_t "
      "char16_t char32_t class co_await co_return co_yield compl concept const_cast consteval "
      "constexpr constinit decltype default delete do double dynamic_cast enum errno explicit "
      "export float friend goto inline int linux long main mutable namespace new noexcept not "
      "not_eq "
      "nullptr operator or or_eq private protected public register reinterpret_cast requires short "
      "signed sizeof static static_assert static_cast std stderr stdin stdout switch template this "
      "thread_local throw try typedef typeid typename union unix unsigned using virtual void "
      "volatile wchar_t xor xor_eq EOF NULL ";
  const bool is_taken = taken.find(" " + name + " ") != std::string_view::npos ||
                        name.starts_with("treadle") || name.ends_with('_');
  return is_taken ? name + "_" : name;
}

std::string number_type(const Type& type) {
  const Scalar scalar = type.scalar;
  const std::string real =
      scalar == Scalar::boolean ? "bool"
      : is_float(scalar)
          ? (scalar == Scalar::f32 ? "float" : "double")
          : fmt::format("std::{}int{}_t", is_signed(scalar) ? "" : "u", 8 * size_of(scalar));
  return type.is_complex() ? fmt::format("std::complex<{}>", real) : real;
}

/// Empty unless it is a finite real number or a bool.
std::string literal(const Value& value) {
  if (value.is_record() || !value.type().is_scalar()) return {};
  const std::string text = exported::constant_text(value);
  if (value.scalar() == Scalar::boolean) return text;
  if (is_integer(value.scalar())) return is_unsigned(value.scalar()) ? text + "u" : text;
  if (text.find('n') != std::string::npos) return {};
  return text + (text.find_first_of(".e") == std::string::npos ? ".0" : "") +
         (value.scalar() == Scalar::f32 ? "f" : "");
}

std::string comment(const std::string& documentation) {
  std::string text;
  std::istringstream lines(documentation);
  // A backslash at the end of a line would take the next one into the comment.
  for (std::string line; std::getline(lines, line);)
    text += fmt::format("/// {}{}\n", line, line.find('\\') == std::string::npos ? "" : " .");
  return text;
}

class Writer {
 public:
  explicit Writer(const std::string& module) : space_(identifier(module)) {}

  void add(const Overload& overload) {
    const Signature& function = *overload.function;
    const auto& parameters = overload.interface.parameters;
    std::vector<std::string> declared;
    std::string passed;
    std::string updates;
    for (const auto& parameter : parameters) {
      const std::string type = spelled(parameter.type, function.name + "_" + parameter.name);
      const std::string name = identifier(parameter.name);
      const bool is_number =
          parameter.type.kind != Type::Kind::record && !parameter.type.is_array();
      declared.push_back(parameter.is_inout ? fmt::format("{}& {}", type, name)
                         : is_number        ? fmt::format("{} {}", type, name)
                                            : fmt::format("const {}& {}", type, name));
      passed +=
          fmt::format("\n      {{\"{}\", {}}},", parameter.name, to_value(parameter.type, name));
      if (!parameter.is_inout) continue;
      updates +=
          fmt::format("  {} = {};\n", name,
                      from_value(parameter.type, type,
                                 fmt::format("treadle_arguments.at(\"{}\")", parameter.name)));
    }
    std::string with_defaults;
    bool is_trailing = true;
    for (std::size_t i = parameters.size(); i-- > 0;) {
      const std::string fallback = literal(parameters[i].fallback);
      is_trailing = is_trailing && !fallback.empty();
      with_defaults.insert(
          0, fmt::format("\n    {}{},", declared[i], is_trailing ? " = " + fallback : ""));
    }
    declared.emplace_back("const treadle::Device& treadle_device");
    const Type& result = overload.interface.result;
    const std::string type =
        result.is_nothing() ? "void" : spelled(result, function.name + "_result");
    const std::string name = identifier(function.name);
    declarations_ += fmt::format(
        "\n{}{} {}({}\n    const treadle::Device& = treadle::Device::open(),\n    const "
        "treadle::CallOptions& = {{}});\n",
        comment(function.documentation), type, name, with_defaults);
    definitions_ += fmt::format(
        "\nauto {}({},\n    const treadle::CallOptions& treadle_options) -> {} {{\n"
        "  static const treadle::exported::Function treadle_function(\"{}\", treadle_forms(), {}, "
        "{});\n"
        "  treadle::Arguments treadle_arguments{{{}}};\n"
        "  const treadle::Value treadle_result =\n      treadle_function.call(treadle_arguments, "
        "treadle_device, treadle_options);\n{}{}}}\n",
        name, fmt::join(declared, ", "), type, function.name, overload.first, overload.count,
        passed, updates,
        result.is_nothing()
            ? ""
            : fmt::format("  return {};\n", from_value(result, type, "treadle_result")));
  }

  std::string header(const std::string& name) const {
    return fmt::format(
        "// The module `{}`, as `treadle export` wrote it.\n#pragma once\n\n#include "
        "<treadle/array.hpp>\n#include <treadle/program.hpp>\n\nnamespace {} {{\n{}{}\n}}\n",
        name, space_, structs_, declarations_);
  }

  std::string source(const std::string& name) const {
    std::string tables;
    std::string forms;
    for (const exported::Kind& kind : exported::kinds()) {
      const std::string table = fmt::format("treadle_{}_{}", name, kind.name);
      tables += fmt::format("extern \"C\" const TreadleCode {}[];\n", table);
      forms += kind.target.lanes > 4 ? fmt::format("#ifdef __x86_64__\n    {},\n#endif\n", table)
                                     : fmt::format("    {},\n", table);
    }
    return fmt::format(
        "// The typed functions, as `treadle export` wrote them.\n#include \"{}.hpp\"\n\n#include "
        "<treadle/exported.hpp>\n\n{}\nstatic std::vector<const TreadleCode*> treadle_forms() {{\n "
        " return {{\n{}  }};\n}}\n\nnamespace {} {{\n{}\n}}\n",
        name, tables, forms, space_, definitions_);
  }

 private:
  static Type field_type(const Type& record, std::size_t i) {
    Type field = record.fields[i];
    field.shape.insert(field.shape.begin(), record.shape.begin(), record.shape.end());
    return field;
  }
  static std::string field_name(const Type& record, std::size_t i) {
    return record.field_names.empty() ? fmt::format("_{}", i) : identifier(record.field_names[i]);
  }

  /// Declares a struct for each record in `type`. `role` names one that has no name.
  std::string spelled(const Type& type, const std::string& role) {
    if (type.kind != Type::Kind::record) {
      return type.is_array()
                 ? fmt::format("treadle::Array<{}, {}>", number_type(type), type.shape.size())
                 : number_type(type);
    }
    std::string fields;
    for (std::size_t i = 0; i < type.fields.size(); ++i) {
      const std::string name = field_name(type, i);
      fields +=
          fmt::format("  {} {}{{}};\n", spelled(field_type(type, i), role + "_" + name), name);
    }
    std::string stem = type.name.empty() ? role : type.name.substr(type.name.find('.') + 1);
    if (type.is_array())
      stem += type.shape.size() == 1 ? "Array" : fmt::format("Array{}", type.shape.size());
    for (int number = 1;; ++number) {
      const std::string name = identifier(number == 1 ? stem : stem + std::to_string(number));
      const auto [entry, is_new] = fields_by_struct_.emplace(name, fields);
      if (is_new) structs_ += fmt::format("\nstruct {} {{\n{}}};\n", name, fields);
      if (entry->second == fields) return fmt::format("::{}::{}", space_, name);
    }
  }

  static std::string to_value(const Type& type, const std::string& object) {
    if (type.kind != Type::Kind::record)
      return type.is_array() ? object + ".value()" : fmt::format("treadle::Value::of({})", object);
    std::vector<std::string> fields;
    for (std::size_t i = 0; i < type.fields.size(); ++i)
      fields.push_back(to_value(field_type(type, i), object + "." + field_name(type, i)));
    return fmt::format("treadle::Value::record({{}}, {{{}}})", fmt::join(fields, ", "));
  }

  /// `spelling` may be empty for a record inside another.
  std::string from_value(const Type& type, const std::string& spelling, const std::string& value) {
    if (type.kind != Type::Kind::record) {
      return type.is_array() ? fmt::format("{}({})", spelled(type, ""), value)
                             : fmt::format("{}.as<{}>()", value, number_type(type));
    }
    std::vector<std::string> fields;
    for (std::size_t i = 0; i < type.fields.size(); ++i)
      fields.push_back(
          from_value(field_type(type, i), "", fmt::format("{}.fields()[{}]", value, i)));
    return fmt::format("{}{{{}}}", spelling, fmt::join(fields, ",\n      "));
  }

  std::string space_;
  std::map<std::string, std::string> fields_by_struct_;
  std::string structs_;
  std::string declarations_;
  std::string definitions_;
};

}  // namespace

Files cpp_interface(const std::string& name, const std::vector<Overload>& overloads) {
  Writer writer(name);
  for (const Overload& overload : overloads) writer.add(overload);
  return {{name + ".hpp", writer.header(name)},
          {name + ".cpp", writer.source(name)},
          {"CMakeLists.txt",
           fmt::format("# As `treadle export` wrote it.\ncmake_minimum_required(VERSION "
                       "3.22)\nproject({0} CXX)\n\nfind_package(treadle REQUIRED)\n"
                       "treadle_add_export({0} ${{CMAKE_CURRENT_SOURCE_DIR}} {0})\n",
                       name)}};
}

}  // namespace treadle::exporting
