#include "driver/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/files.hpp"

namespace treadle::driver {
namespace {

using Json = nlohmann::ordered_json;

constexpr int tuning_version = 1;
constexpr std::size_t max_tuning_bytes = std::size_t{16} << 20;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Tuned result_from(const Json& json) {
  Tuned result{json.at("function"), json.at("device"), json.at("kind"),
               json.at("sizes").get<runtime::Sizes>()};
  // Someone who edits the file may well leave the quotes off a number.
  for (const auto& [name, value] : json.at("choices").get<std::map<std::string, Json>>())
    result.choices[name] = value.is_string() ? value.get<std::string>() : value.dump();
  result.seconds = json.value("seconds", 0.0);
  result.untuned_seconds = json.value("untuned_seconds", 0.0);
  return result;
}

Json json_of(const Tuned& result) {
  Json sizes = Json::object();
  for (const auto& [name, size] : result.sizes) {
    const bool is_whole = std::trunc(size) == size && std::abs(size) < 1e15;
    sizes[name] = is_whole ? Json(static_cast<std::int64_t>(size)) : Json(size);
  }
  return {{"function", result.function},
          {"device", result.device},
          {"kind", result.kind},
          {"sizes", sizes},
          {"choices", result.choices},
          {"seconds", result.seconds},
          {"untuned_seconds", result.untuned_seconds}};
}

}  // namespace

Tuning Tuning::read(const std::string& path) {
  Tuning tuning;
  std::error_code unknown;
  if (!std::filesystem::exists(path, unknown)) return tuning;
  std::string within;
  try {
    // The library copies a tree by recursion.
    const auto require_shallow = [&](int depth, Json::parse_event_t, Json&) {
      if (depth < 32) return true;
      throw Error(
          fmt::format("{} is not a tuning: it nests over 32 deep; mend or delete it", path));
    };
    const Json file = Json::parse(read_file(path, max_tuning_bytes), require_shallow);
    if (const double written = file.at("version"); written != tuning_version) {
      throw Error(fmt::format("{} is a tuning of version {}, and this Treadle reads version {}",
                              path, written, tuning_version));
    }
    for (const Json& result : file.at("results").get<Json::array_t>()) {
      within = fmt::format("in result {}, ", tuning.results_.size() + 1);
      tuning.results_.push_back(result_from(result));
    }
  } catch (const Json::exception& fault) {
    const std::string_view text = fault.what();
    throw Error(fmt::format("{} is not a tuning: {}{}; mend or delete it", path, within,
                            text.substr(text.find("] ") + 2)));
  }
  return tuning;
}

void Tuning::save(const std::string& path, const Tuned& result) {
  Json results = Json::array();
  for (const Tuned& old : read(path).results_) {
    if (old.function != result.function || old.device != result.device ||
        runtime::classes_apart(old.sizes, result.sizes) != 0) {
      results.push_back(json_of(old));
    }
  }
  results.push_back(json_of(result));
  const Json file{{"version", tuning_version}, {"results", results}};
  write_file(path, file.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

const Tuned* Tuning::find(const std::string& function, const std::string& device,
                          const runtime::Sizes& sizes) const {
  const Tuned* nearest = nullptr;
  int least = std::numeric_limits<int>::max();
  for (const Tuned& result : results_) {
    if (result.function != function || result.device != device) continue;
    if (const auto gap = runtime::classes_apart(result.sizes, sizes); gap && *gap <= least) {
      least = *gap;
      nearest = &result;
    }
  }
  return nearest;
}

Home Home::of_file(const std::string& path) {
  return {[path](check::Modules& modules) -> const check::Module& { return modules.load(path); },
          std::filesystem::path(path).replace_extension(".tuning.json")};
}

Home Home::of_library(const std::string& name) {
  const auto read = [name](check::Modules& modules) -> const check::Module& {
    const check::Module* module = modules.library(name);
    if (module == nullptr) throw Error(fmt::format("the library has no module `{}`", name));
    return *module;
  };
  std::string data = setting("XDG_DATA_HOME");
  if (!data.starts_with('/') && !setting("HOME").empty()) data = setting("HOME") + "/.local/share";
  return {read, data.starts_with('/') ? fmt::format("{}/treadle/{}.tuning.json", data, name) : ""};
}

Tuning Home::tuning() const {
  return tuning_path.empty() || setting("TREADLE_NO_TUNING") == "1" ? Tuning()
                                                                    : Tuning::read(tuning_path);
}

std::string label_of(const Signature& function, const runtime::Interface& interface,
                     const Arguments& arguments) {
  std::vector<std::string> parts;
  std::vector<std::string> named;
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    const Parameter& parameter = function.parameters[i];
    const runtime::Interface::Parameter& settled = interface.parameters[i];
    if (parameter.type.kind == Type::Kind::parameter &&
        std::ranges::count(named, parameter.type.name) == 0) {
      named.push_back(parameter.type.name);
      parts.push_back(settled.type.element().spelling());
    }
    if (!parameter.is_const || !settled.type.is_scalar()) continue;
    const auto given = arguments.find(parameter.name);
    const Value& value = given == arguments.end() ? settled.fallback : given->second;
    parts.push_back(
        fmt::format("{}={}", parameter.name,
                    format_bits(value.scalar(), read_element(value.scalar(), value.bytes(), 0))));
  }
  return parts.empty() ? function.name
                       : fmt::format("{}<{}>", function.name, fmt::join(parts, ", "));
}

bool is_taken(const std::pair<const std::string, std::string>& choice,
              const std::vector<Knob>& knobs) {
  return std::ranges::any_of(knobs, [&](const Knob& knob) {
    return knob.name == choice.first && knob.chosen == choice.second;
  });
}

std::string sizes_text(const runtime::Sizes& sizes) {
  std::vector<std::string> parts;
  for (const auto& [name, size] : sizes) parts.push_back(fmt::format("{} = {}", name, size));
  return parts.empty() ? "any size" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace treadle::driver
