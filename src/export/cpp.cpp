#include "export/cpp.hpp"

#include <fmt/format.h>

#include <sstream>

#include "export/names.hpp"

namespace treadle::exporting {
namespace {

/// A name that C++, its library or the code around it has a use for gets an underscore.
std::string cpp_identifier(const std::string& name) {
  constexpr std::string_view taken =
      " alignas alignof alloca and and_eq asm assert auto bitand bitor bool case catch char "
      "char8_t "
      "char16_t char32_t class co_await co_return co_yield compl concept const_cast consteval "
      "constexpr constinit decltype default delete do double dynamic_cast enum errno explicit "
      "export float friend goto inline int linux long main mutable namespace new noexcept not "
      "not_eq nullptr offsetof operator or or_eq private protected public register "
      "reinterpret_cast requires short "
      "signed sizeof static static_assert static_cast std stderr stdin stdout switch template this "
      "thread_local throw try typedef typeid typename union unix unsigned using virtual void "
      "volatile wchar_t xor xor_eq ";
  const bool is_like_a_macro =
      name.size() > 2 &&
      std::ranges::none_of(name, [](unsigned char c) { return std::islower(c); }) && name[0] != '_';
  const bool is_taken = taken.find(" " + name + " ") != std::string_view::npos || is_like_a_macro ||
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

std::string cpp_literal(const Value& value) {
  if (value.is_record()) return {};
  const std::string limits = fmt::format("std::numeric_limits<{}>::", number_type(value.type()));
  std::string text = decimal_literal(value, limits + "infinity()", limits + "quiet_NaN()");
  if (text == std::to_string(INT64_MIN)) return limits + "min()";
  return !text.empty() && is_unsigned(value.scalar()) ? text + "u" : text;
}

std::string comment(const std::string& documentation) {
  std::string text;
  std::istringstream lines(documentation);
  // A backslash at the end of a line would take the next one into the comment.
  for (std::string line; std::getline(lines, line);)
    text += fmt::format("/// {}{}\n", line, line.find('\\') == std::string::npos ? "" : " .");
  return text;
}

class CppWriter {
 public:
  /// A namespace at the top could have the name of a function of the C library.
  CppWriter(const std::string& module, const std::vector<Overload>& overloads)
      : module_(module), space_("tdl::" + cpp_identifier(module)) {
    for (const Overload& overload : overloads)
      fields_by_struct_[cpp_identifier(overload.function->name)] = "a function";
  }

  void add(const Overload& overload) {
    const Signature& function = *overload.function;
    const auto& parameters = overload.interface.parameters;
    std::vector<std::string> declared;
    std::string passed;
    std::string updates;
    const Type& result = overload.interface.result;
    std::size_t next = runtime::number_types(result).size();
    for (const auto& parameter : parameters) {
      const std::string type = spelled(parameter.type, function.name + "_" + parameter.name);
      const std::string name = cpp_identifier(parameter.name);
      const bool is_number =
          parameter.type.kind != Type::Kind::record && !parameter.type.is_array();
      const bool is_numbers = parameter.type.kind != Type::Kind::record && !is_number;
      declared.push_back(parameter.is_inout && is_numbers ? fmt::format("{}::InOut {}", type, name)
                         : parameter.is_inout             ? fmt::format("{}& {}", type, name)
                         : is_number                      ? fmt::format("{} {}", type, name)
                                     : fmt::format("const {}& {}", type, name));
      for (const auto& [leaf, object] : leaves_of(parameter.type, name, field_name)) {
        passed += leaf.is_array() ? fmt::format("\n      {}.{}(),", object,
                                                parameter.is_inout ? "to_change" : "value")
                                  : fmt::format("\n      treadle::Value::of({}),", object);
        if (parameter.is_inout && !leaf.is_array())
          updates += fmt::format("  {} = {};\n", object, from_results(leaf, "", next));
      }
    }
    std::string with_defaults;
    bool is_trailing = true;
    for (std::size_t i = parameters.size(); i-- > 0;) {
      const std::string fallback = cpp_literal(parameters[i].fallback);
      is_trailing = is_trailing && !fallback.empty();
      with_defaults.insert(
          0, fmt::format("\n    {}{},", declared[i], is_trailing ? " = " + fallback : ""));
    }
    declared.emplace_back("const treadle::Device& treadle_device");
    const std::string type =
        result.is_nothing() ? "void" : spelled(result, function.name + "_result");
    const std::string name = cpp_identifier(function.name);
    declarations_ += fmt::format(
        "\n{}{} {}({}\n    const treadle::Device& = treadle::Device::open(),\n    const "
        "treadle::CallOptions& = {{}});\n",
        comment(function.documentation), type, name, with_defaults);
    next = 0;
    definitions_ += fmt::format(
        "\nauto {}({},\n    const treadle::CallOptions& treadle_options) -> {} {{\n"
        "  static const treadle::exported::Function treadle_function(treadle_code_{}, \"{}\");\n"
        "  const auto treadle_results = treadle_function.call(Leaves_{{{}}},\n"
        "      treadle_device, treadle_options);\n{}{}}}\n",
        name, fmt::join(declared, ", "), type, module_, overload.label(), passed, updates,
        result.is_nothing() ? "" : fmt::format("  return {};\n", from_results(result, type, next)));
  }

  std::string header() const {
    return fmt::format(
        "// The module `{}`, as `treadle export` wrote it.\n#pragma once\n\n#include "
        "<limits>\n#include "
        "<treadle/array.hpp>\n#include <treadle/program.hpp>\n\nnamespace {} {{\n{}{}\n}}\n",
        module_, space_, structs_, declarations_);
  }

  std::string source() const {
    return fmt::format(
        "// The typed functions, as `treadle export` wrote them.\n#include \"{0}.hpp\"\n\n"
        "#include <treadle/exported.hpp>\n\n"
        "extern \"C\" const TreadleCode* const treadle_code_{0}[];\n\nnamespace {1} {{\n\n"
        "using Leaves_ = std::vector<treadle::exported::Function::Argument>;\n{2}\n}}\n",
        module_, space_, definitions_);
  }

 private:
  static std::string field_name(const Type& record, std::size_t i) {
    return record.field_names.empty() ? fmt::format("_{}", i)
                                      : cpp_identifier(record.field_names[i]);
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
          fmt::format("  {} {}{{}};\n",
                      spelled(runtime::field_type(type, i), field_role(type, role, name)), name);
    }
    const std::string stem = record_name(type, role);
    for (int number = 1;; ++number) {
      const std::string name = cpp_identifier(number == 1 ? stem : stem + std::to_string(number));
      const auto [entry, is_new] = fields_by_struct_.emplace(name, fields);
      if (is_new) structs_ += fmt::format("\nstruct {} {{\n{}}};\n", name, fields);
      if (entry->second == fields) return fmt::format("::{}::{}", space_, name);
    }
  }

  /// `spelling` may be empty for a record inside another.
  std::string from_results(const Type& type, const std::string& spelling, std::size_t& next) {
    if (type.kind != Type::Kind::record) {
      return type.is_array()
                 ? fmt::format("{}(treadle_results[{}])", spelled(type, ""), next++)
                 : fmt::format("treadle_results[{}].as<{}>()", next++, number_type(type));
    }
    std::vector<std::string> fields;
    for (std::size_t i = 0; i < type.fields.size(); ++i)
      fields.push_back(from_results(runtime::field_type(type, i), "", next));
    return fmt::format("{}{{{}}}", spelling, fmt::join(fields, ",\n      "));
  }

  std::string module_;
  std::string space_;
  std::map<std::string, std::string> fields_by_struct_;
  std::string structs_;
  std::string declarations_;
  std::string definitions_;
};

}  // namespace

Files cpp_interface(const std::string& name, const std::vector<Overload>& overloads) {
  CppWriter writer(name, overloads);
  for (const Overload& overload : overloads) writer.add(overload);
  return {{name + ".hpp", writer.header()},
          {name + ".cpp", writer.source()},
          {"CMakeLists.txt", build_file(name, "treadle_add_export")}};
}

}  // namespace treadle::exporting
