#include "export/translation.hpp"

#include <fmt/format.h>

#include <algorithm>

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

class Translator {
 public:
  explicit Translator(const std::string& path) {
    front_end_.check_module([&](check::Modules & modules) -> auto& { return modules.load(path); });
  }

  /// Puts the requests in the order of the tables, without those that repeat another.
  std::vector<Overload> arrange(const std::vector<Request>& requests) {
    std::vector<Overload> overloads;
    std::vector<std::vector<const Request*>> members;
    std::set<const check::Instance*> seen;
    for (const Request& request : requests) {
      exported::Manifest manifest;
      if (!seen.insert(&instance_of(request, Target(), manifest)).second) continue;
      const auto is_alike = [&](const Overload& other) {
        const auto element = [](const auto& parameter) { return parameter.type.element(); };
        return other.function == request.function &&
               std::ranges::equal(other.interface.parameters, manifest.interface.parameters, {},
                                  element, element);
      };
      const std::size_t place = std::ranges::find_if(overloads, is_alike) - overloads.begin();
      if (place == overloads.size()) {
        overloads.push_back({request.function, manifest.interface});
        members.emplace_back();
      }
      members[place].push_back(&request);
    }
    for (std::size_t i = 0; i < overloads.size(); ++i) {
      overloads[i].first = ordered_.size();
      overloads[i].count = members[i].size();
      ordered_.insert(ordered_.end(), members[i].begin(), members[i].end());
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
    for (std::size_t i = 0; i < ordered_.size(); ++i) {
      const std::string space = fmt::format("instance{}_{}", i, ordered_[i]->function->name);
      text += fmt::format("\nnamespace {} {{\n{}}}\n", space, code_of(*ordered_[i], kind));
      table += fmt::format(is_gpu ? fmt::runtime("    {{{0}::manifest, {0}::treadle_main, {{}}, "
                                                 "prelude, {{{0}::narrow, {0}::wide}}}},\n")
                                  : fmt::runtime("    {{{0}::manifest, {0}::treadle_main, "
                                                 "{{{0}::narrow::all, {0}::wide::all}}}},\n"),
                           space);
    }
    return fmt::format("{}}}\n\nextern \"C\" const TreadleCode treadle_{}_{}[] = {{\n{}}};\n", text,
                       name, kind.name, table);
  }

 private:
  const check::Instance& instance_of(const Request& request, const Target& target,
                                     exported::Manifest& manifest) {
    std::vector<Value> values;
    const check::Instance& instance = front_end_.instance_for(
        request.function->name, request.arguments, values, true, driver::facts_of(target));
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

  std::string code_of(const Request& request, const exported::Kind& kind) {
    exported::Manifest manifest{kind.name};
    const check::Instance& instance = instance_of(request, kind.target, manifest);
    const passes::Split& split =
        entries_.try_emplace(&instance, instance).first->second.split_for(kind.target);
    manifest.messages = split.host.messages;
    std::string text = localised("\n" + emit::host_function(split.host, emit::Audience::reader));
    for (std::size_t i = 0; i < variants.size(); ++i) {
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
    return fmt::format("{}\nconst char manifest[] = {};\n", text,
                       raw_string(exported::write_manifest(manifest)));
  }

  driver::FrontEnd front_end_;
  std::map<const check::Instance*, driver::Entry> entries_;
  std::vector<const Request*> ordered_;
};

}  // namespace

Translation translate(const std::string& path, const std::string& name,
                      const std::vector<Request>& requests) {
  Translator translator(path);
  try {
    Translation translation{translator.arrange(requests)};
    for (const exported::Kind& kind : exported::kinds())
      translation.files[fmt::format("{}.{}.cpp", name, kind.name)] =
          translator.source_for(kind, name);
    return translation;
  } catch (const Diagnostic& diagnostic) {
    throw Error(diagnostic.render());
  }
}

}  // namespace treadle::exporting
