#include "export/java.hpp"

#include <fmt/format.h>

#include <set>
#include <sstream>

#include "export/java_spelling.hpp"
#include "export/names.hpp"

namespace treadle::exporting {
namespace {

using namespace java;
using Parameters = std::vector<runtime::Interface::Parameter>;

/// How the arrays among a method's parameters, and an array that it gives, are held.
enum class Form { device_arrays, primitive_arrays };

bool is_numbers(const Type& type) { return type.is_array() && type.kind != Type::Kind::record; }

bool has_leaf(const Type& type, bool is_array) {
  return std::ranges::count(runtime::number_types(type), is_array, &Type::is_array) > 0;
}

/// Java cannot change a number in place, so it is passed as element 0 of an array.
bool needs_holder(const runtime::Interface::Parameter& parameter) {
  return parameter.is_inout && has_leaf(parameter.type, false);
}

/// With each single complex number as a record of its parts.
Type without_complex(Type type) {
  if (type.is_array()) return type;
  for (Type& field : type.fields) field = without_complex(field);
  if (!type.is_complex()) return type;
  return {.name = title(type.scalar) + "Complex",
          .field_names = {"re", "im"},
          .fields = {Type::of(type.scalar), Type::of(type.scalar)}};
}

std::string field_name(const Type& record, std::size_t i) {
  return record.field_names.empty() ? fmt::format("_{}", i) : member_name(record.field_names[i]);
}

std::string accessor(const Type& record, std::size_t i) { return field_name(record, i) + "()"; }

std::string nested_array(const Type& type) {
  std::string text = primitive(type.scalar);
  for (std::size_t axis = 0; axis < type.shape.size() + (type.is_complex() ? 1 : 0); ++axis)
    text += "[]";
  return text;
}

/// Types that Java cannot tell from others go into the name.
std::string method_name(const Overload& overload) {
  std::string name = overload.function->name;
  const auto is_foreign = [](const Type& type) {
    return type.is_complex() || is_unsigned(type.scalar);
  };
  if (std::ranges::any_of(overload.type_arguments, is_foreign)) {
    for (const Type& type : overload.type_arguments) name += "_" + type.spelling();
  }
  return member_name(name);
}

std::string javadoc(const Overload& overload, std::size_t count) {
  const Signature& function = *overload.function;
  std::string text = function.documentation.empty() ? fmt::format("Runs `{}`.", overload.label())
                                                    : function.documentation;
  for (std::size_t i = count; i < function.parameters.size(); ++i) {
    text += fmt::format("\n`{}` is `{}`.", function.parameters[i].name,
                        function.parameters[i].default_text);
  }
  text = "  /**\n" + javadoc_lines(text) + "   *\n";
  const auto tag = [&](const std::string& name, const std::string& words) {
    text += fmt::format("   * {} {}", name, javadoc_lines(words).substr(5));
  };
  for (std::size_t i = 0; i < count; ++i) {
    const Parameter& parameter = function.parameters[i];
    tag("@param " + member_name(parameter.name),
        fmt::format("`{}`{}", parameter.type_text,
                    needs_holder(overload.interface.parameters[i])
                        ? " in element 0, which is replaced"
                    : parameter.is_inout ? ", which is changed in place"
                                         : ""));
  }
  if (!overload.interface.result.is_nothing()) tag("@return", "`" + function.result_text + "`");
  return text + "   * @throws treadle.TreadleException if the program faults\n   */\n";
}

std::string indented(const std::string& text) {
  std::istringstream lines(text);
  std::string result;
  for (std::string line; std::getline(lines, line);) result += "  " + line + "\n";
  return result;
}

std::string closing(const std::vector<std::string>& resources, const std::string& body) {
  if (resources.empty()) return body;
  return fmt::format("try ({}) {{\n{}}}\n", fmt::join(resources, ";\n    "), indented(body));
}

void require_distinct(const std::vector<std::string>& names, const std::string& owner) {
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (!seen.insert(member_name(name)).second)
      throw Error(
          fmt::format("two names in {} would both be `{}` in Java", owner, member_name(name)));
  }
}

class JavaWriter {
 public:
  explicit JavaWriter(const std::string& module) : module_(module), class_(class_name(module)) {}

  void add(Overload overload) {
    Parameters& parameters = overload.interface.parameters;
    std::vector<std::string> names;
    for (auto& parameter : parameters) {
      parameter.type = without_complex(parameter.type);
      names.push_back(parameter.name);
    }
    require_distinct(names, fmt::format("`{}`", overload.function->name));
    overload.interface.result = without_complex(overload.interface.result);
    for (const Form form : {Form::device_arrays, Form::primitive_arrays}) {
      for (std::size_t count = parameters.size();; --count) {
        if (form == Form::primitive_arrays &&
            std::ranges::none_of(std::span(parameters).first(count), is_numbers,
                                 &Parameters::value_type::type)) {
          break;
        }
        add_method(overload, form, count);
        if (count == 0 || literal(parameters[count - 1].fallback).empty()) break;
      }
    }
  }

  std::string path() const { return class_ + ".java"; }

  std::string text() const {
    return fmt::format(R"(// As `treadle export` wrote it.
package {0};

import treadle.*;

/** The Treadle module <code>{1}</code>, on one device. Any thread may call it. */
public final class {2} {{
  private static final treadle.Module MODULE$ = treadle.Module.load({2}.class, "{1}");

  private final treadle.Device device$;

  /** Runs on the best device. */
  public {2}() {{
    this(treadle.Device.open("auto"));
  }}

  /**
   * Runs on a chosen device.
   *
   * @param device where the methods run
   */
  public {2}(treadle.Device device) {{
    device$ = device;
  }}
{3}{4}}}
)",
                       identifier(module_), module_, class_, records_, methods_);
  }

 private:
  /// With the first `count` parameters. The others take their defaults.
  void add_method(const Overload& overload, Form form, std::size_t count) {
    const std::string& function = overload.function->name;
    const Type& result = overload.interface.result;
    const auto is_copied = [&](const Type& type) {
      return form == Form::primitive_arrays && is_numbers(type);
    };
    std::vector<std::string> declared;
    std::vector<std::string> resources;
    std::string puts;
    std::string updates;
    for (const auto& parameter : overload.interface.parameters) {
      const Type& type = parameter.type;
      if (declared.size() == count) {
        puts += fmt::format("call$.put({});\n", literal(parameter.fallback));
        continue;
      }
      const std::string name = member_name(parameter.name);
      const std::string role = function + "_" + parameter.name;
      declared.push_back(fmt::format("{}{} {}",
                                     is_copied(type) ? nested_array(type) : spelled(type, role),
                                     needs_holder(parameter) ? "[]" : "", name));
      const std::string object = is_copied(type)           ? name + "$copy"
                                 : needs_holder(parameter) ? name + "[0]"
                                                           : name;
      for (const auto& leaf : leaves_of(type, object, accessor))
        puts += fmt::format("call$.put({});\n", leaf.second);
      if (is_copied(type)) {
        resources.push_back(
            fmt::format("{0} {1} = {0}.of({2})", spelled(type, role), object, name));
        if (!parameter.is_inout) continue;
        puts += fmt::format("call$.changes({});\n", name);
        updates += fmt::format("{}.copyTo({});\n", object, name);
      } else if (needs_holder(parameter)) {
        updates += fmt::format("{} = {};\n", object, taken(type, role, object));
      }
    }
    const std::string role = function + "_result";
    std::string type = result.is_nothing() ? "void" : spelled(result, role);
    std::string ending = updates;
    if (!result.is_nothing()) {
      const std::string take = fmt::format("{} result$ = {}", type, taken(result, role, ""));
      if (is_copied(result)) type = nested_array(result);
      ending =
          is_copied(result)
              ? closing({take}, fmt::format("{}return ({}) result$.toNested();\n", updates, type))
              : fmt::format("{};\n{}return result$;\n", take, updates);
    }
    const std::string body =
        fmt::format("Call call$ = MODULE$.call(\"{}\");\n{}call$.run(device$);\n{}",
                    overload.label(), puts, ending);
    methods_ +=
        "\n" + javadoc(overload, count) +
        indented(fmt::format("public {} {}({}) {{\n{}}}\n", type, method_name(overload),
                             fmt::join(declared, ", "), indented(closing(resources, body))));
  }

  /// Declares a Java record for each record in `type`. `role` names one that has no name.
  std::string spelled(const Type& type, const std::string& role) {
    if (type.kind != Type::Kind::record)
      return type.is_array() ? title(type.scalar) + "Array" : primitive(type.scalar);
    require_distinct(type.field_names, fmt::format("`{}`", type.spelling()));
    std::vector<std::string> fields;
    std::string tags;
    std::string closes;
    for (std::size_t i = 0; i < type.fields.size(); ++i) {
      const Type field = runtime::field_type(type, i);
      const std::string name = field_name(type, i);
      fields.push_back(spelled(field, field_role(type, role, name)) + " " + name);
      tags += fmt::format("   * @param {} <code>{}</code>\n", name, field.spelling());
      if (has_leaf(field, true)) closes += fmt::format("      {}.close();\n", name);
    }
    const std::string rest = fmt::format(
        "({}) {}", fmt::join(fields, ", "),
        closes.empty() ? "{}"
                       : "implements AutoCloseable {\n    @Override\n    public void close() {\n" +
                             closes + "    }\n  }");
    for (int number = 1;; ++number) {
      std::string name =
          class_name(record_name(type, role) + (number == 1 ? "" : std::to_string(number)));
      if (name == class_) name += "_";
      const auto [entry, is_new] = rest_by_record_.emplace(name, rest);
      if (is_new) {
        records_ += fmt::format(
            "\n  /**\n   * Treadle's <code>{}</code>.\n   *\n{}   */\n"
            "  public record {}{}\n",
            type.spelling(), tags, name, rest);
      }
      if (entry->second == rest) return name;
    }
  }

  /// What reads a value from the call's results. The arrays of an `inout` `object` stay its own.
  std::string taken(const Type& type, const std::string& role, const std::string& object) {
    if (is_numbers(type)) return object.empty() ? spelled(type, role) + ".take(call$)" : object;
    if (type.kind != Type::Kind::record) return fmt::format("call$.take{}()", title(type.scalar));
    std::vector<std::string> fields;
    for (std::size_t i = 0; i < type.fields.size(); ++i) {
      fields.push_back(taken(runtime::field_type(type, i),
                             field_role(type, role, field_name(type, i)),
                             object.empty() ? "" : object + "." + accessor(type, i)));
    }
    return fmt::format("new {}({})", spelled(type, role), fmt::join(fields, ", "));
  }

  std::string module_;
  std::string class_;
  std::map<std::string, std::string> rest_by_record_;
  std::string records_;
  std::string methods_;
};

}  // namespace

Files java_interface(const std::string& name, const std::vector<Overload>& overloads) {
  std::map<std::string, const Overload*> by_method;
  for (const Overload& overload : overloads) {
    const Overload& first = *by_method.emplace(method_name(overload), &overload).first->second;
    if (first.function == overload.function) continue;
    throw Error(fmt::format("`{}` and `{}` would both be `{}` in Java", first.label(),
                            overload.label(), method_name(overload)));
  }
  JavaWriter writer(name);
  for (const Overload& overload : overloads) writer.add(overload);
  return {{writer.path(), writer.text()},
          {"CMakeLists.txt", build_file(name, "treadle_add_java_export")}};
}

}  // namespace treadle::exporting
