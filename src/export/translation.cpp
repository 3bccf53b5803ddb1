#include "export/translation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "driver/arguments.hpp"
#include "driver/entry.hpp"
#include "emit/emit.hpp"
#include "exported/kinds.hpp"
#include "exported/manifest.hpp"

namespace treadle::exporting {
namespace {

constexpr std::array variants{Variant::narrow, Variant::wide};
constexpr std::array variant_names{"narrow", "wide"};

std::string raw_string(std::string_view text) {
  std::string mark = "code";
  for (int i = 0; text.find(")" + mark) != std::string_view::npos; ++i)
    mark = fmt::format("c{}", i);
  return fmt::format("R\"{0}({1}){0}\"", mark, text);
}

/// Each function that would be found by its name, as one that only its file sees.
std::string localised(std::string text) {
  constexpr std::string_view linkage = "\nextern \"C\" ";
  for (std::size_t at = 0; (at = text.find(linkage, at)) != std::string::npos;)
    text.replace(at, linkage.size(), "\n");
  return text;
}

std::string table_name(const exported::Kind& kind, const std::string& name) {
  return fmt::format("treadle_{}_{}", kind.name, name);
}

std::string list_of_tables(const std::string& name) {
  std::string declarations;
  std::string tables;
  for (const exported::Kind& kind : exported::kinds()) {
    const std::string table = table_name(kind, name);
    declarations += fmt::format("extern \"C\" const TreadleCode {}[];\n", table);
    tables += kind.target.lanes > 4 ? fmt::format("#ifdef __x86_64__\n    {},\n#endif\n", table)
                                    : fmt::format("    {},\n", table);
  }
  return fmt::format(
      "// The module `{0}` for each kind of device, as `treadle export` wrote it.\n"
      "#include <treadle/runtime.h>\n\n{1}\n"
      "extern \"C\" const TreadleCode* const treadle_code_{0}[] = {{\n{2}    nullptr}};\n",
      name, declarations, tables);
}

/// Each is the element type of some parameter, or the function could not be exported.
std::vector<Type> type_arguments(const Signature& function, const runtime::Interface& interface) {
  std::vector<Type> types;
  for (const std::string& name : function.type_parameters) {
    const auto found = std::ranges::find_if(function.parameters, [&](const Parameter& parameter) {
      return parameter.type.kind == Type::Kind::parameter && parameter.type.name == name;
    });
    types.push_back(interface.parameters.at(found - function.parameters.begin()).type.element());
  }
  return types;
}

class Translator {
 public:
  Translator(const driver::Home& home, Size size) : size_(size), tuning_(home.tuning()) {
    front_end_.check_module(home.read);
  }

  /// Drops the requests that repeat another.
  std::vector<Overload> arrange(const std::vector<Request>& requests) {
    std::vector<Overload> overloads;
    std::set<const check::Instance*> seen;
    for (const Request& request : requests) {
      exported::Manifest manifest;
      if (!seen.insert(&instance_of(request, Target(), manifest)).second) continue;
      const Overload overload{request.function,
                              type_arguments(*request.function, manifest.interface),
                              manifest.interface};
      if (std::ranges::count(overloads, overload.label(), &Overload::label) == 0)
        overloads.push_back(overload);
      labelled_.emplace_back(overload.label(), &request);
    }
    return overloads;
  }

  std::string source_for(const exported::Kind& kind, const std::string& name) {
    const bool is_gpu = kind.target.has_groups();
    std::string text = fmt::format(
        "// The module `{}` for {}, as `treadle export` wrote it.\n#include "
        "<treadle/runtime.h>\n\nnamespace {{\n{}",
        name, kind.name,
        is_gpu ? std::string(embedded::prelude("scalars.inc"))
               : emit::kernels_prelude(kind.target));
    if (is_gpu)
      text += fmt::format("\nconst char prelude[] = {};\n",
                          raw_string(emit::kernels_prelude(kind.target)));
    std::string table;
    int count = 0;
    const auto add = [&](const std::string& label, const Request& request,
                         const driver::Tuned& tuned) {
      const std::string space = fmt::format("instance{}_{}", count++, request.function->name);
      text += fmt::format("\nnamespace {} {{\n{}}}\n", space, code_of(request, kind, tuned));
      table +=
          fmt::format("    {{\"{1}\", {0}::manifest, {0}::treadle_main, {2}}},\n", space, label,
                      is_gpu ? fmt::format("{{}}, prelude, {{{0}::narrow, {0}::wide}}", space)
                             : fmt::format("{{{0}::narrow::all, {0}::wide::all}}", space));
    };
    for (const auto& [label, request] : labelled_) {
      add(label, *request, {});
      exported::Manifest manifest;
      instance_of(*request, kind.target, manifest);
      const std::string function =
          driver::label_of(*request->function, manifest.interface, request->arguments);
      for (const driver::Tuned& tuned : tuning_.results()) {
        if (tuned.function == function && tuned.kind == kind.name) add(label, *request, tuned);
      }
    }
    return fmt::format("{}}}\n\nextern \"C\" const TreadleCode {}[] = {{\n{}    {{}}}};\n", text,
                       table_name(kind, name), table);
  }

 private:
  const check::Instance& instance_of(const Request& request, const Target& target,
                                     exported::Manifest& manifest, const Choices& choices = {}) {
    std::vector<Value> values;
    const check::Instance& instance = front_end_.instance_for(
        request.function->name, request.arguments, values, true, driver::facts_of(target, choices));
    manifest.interface =
        driver::interface_of(*request.function, instance, request.arguments, values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Parameter& parameter = request.function->parameters[i];
      if (!parameter.is_const) continue;
      if (!instance.parameter(i).type.is_scalar())
        throw Error(fmt::format(
            "`{}` cannot be exported, as its `const` parameter `{}` is no real number or bool",
            request.function->name, parameter.name));
      manifest.constants[parameter.name] = exported::constant_text(values[i]);
    }
    return instance;
  }

  std::string code_of(const Request& request, const exported::Kind& kind,
                      const driver::Tuned& tuned) {
    exported::Manifest manifest{
        .kind = kind.name, .tuned_device = tuned.device, .tuned_sizes = tuned.sizes};
    const check::Instance& instance = instance_of(request, kind.target, manifest, tuned.choices);
    const passes::Split& split =
        entries_.try_emplace(&instance, instance, passes::Chooser(tuned.choices))
            .first->second.split_for(kind.target);
    manifest.messages = split.host.messages;
    ir::Function host = split.host;
    // The export will run where this machine's paths mean nothing.
    for (Routine& routine : host.routines) {
      for (std::string& provider : routine.providers)
        provider = std::filesystem::path(provider).filename();
    }
    std::string text = localised("\n" + emit::host_function(host, emit::Audience::reader));
    const bool is_only_wide = size_ == Size::small && !kind.target.has_groups();
    for (std::size_t i = is_only_wide ? 1 : 0; i < variants.size(); ++i) {
      std::string kernels;
      std::string all;
      for (const passes::Kernel& kernel : split.kernels) {
        const passes::Kernel finished = passes::finish_kernel(kernel, kind.target, variants[i]);
        manifest.kernels[i].push_back(finished.descriptor);
        kernels += emit::kernel_function(finished, kind.target, emit::Audience::reader);
        all += fmt::format("(TreadleKernel){}, ", finished.descriptor.name);
      }
      text +=
          kind.target.has_groups()
              ? fmt::format("\nconst char {}[] = {};\n", variant_names[i], raw_string(kernels))
              : fmt::format("\nnamespace {} {{{}\nconst TreadleKernel all[] = {{{}nullptr}};\n}}\n",
                            variant_names[i], localised(kernels), all);
    }
    if (is_only_wide) {
      manifest.kernels[0] = manifest.kernels[1];
      text += "namespace narrow = wide;\n";
    }
    return fmt::format("{}\nconst char manifest[] = {};\n", text,
                       raw_string(exported::write_manifest(manifest)));
  }

  Size size_;
  driver::Tuning tuning_;
  driver::FrontEnd front_end_;
  std::map<const check::Instance*, driver::Entry> entries_;
  std::vector<std::pair<std::string, const Request*>> labelled_;
};

}  // namespace

std::string Overload::label() const {
  std::vector<std::string> names;
  for (const Type& type : type_arguments) names.push_back(type.spelling());
  return names.empty() ? function->name
                       : fmt::format("{}<{}>", function->name, fmt::join(names, ", "));
}

std::string build_file(const std::string& name, std::string_view function) {
  static const std::set<std::string> reserved{
      "all",     "clean",          "edit_cache", "help",          "install",
      "package", "package_source", "preinstall", "rebuild_cache", "test"};
  return fmt::format(
      "# As `treadle export` wrote it.\ncmake_minimum_required(VERSION 3.22)\nproject({0} CXX)\n\n"
      "find_package(treadle REQUIRED)\n{1}({2} ${{CMAKE_CURRENT_SOURCE_DIR}} {0})\n",
      name, function, reserved.contains(name) ? name + "_" : name);
}

Translation translate(const driver::Home& home, const std::string& name,
                      const std::vector<Request>& requests, Size size) {
  Translator translator(home, size);
  try {
    Translation translation{translator.arrange(requests)};
    for (const exported::Kind& kind : exported::kinds())
      translation.files[fmt::format("{}.{}.cpp", name, kind.name)] =
          translator.source_for(kind, name);
    translation.files[name + ".code.cpp"] = list_of_tables(name);
    return translation;
  } catch (const Diagnostic& diagnostic) {
    throw Error(diagnostic.render());
  }
}

}  // namespace treadle::exporting
