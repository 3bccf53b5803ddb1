#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include "base/drafts.hpp"
#include "base/files.hpp"
#include "cli/commands.hpp"
#include "cli/invocation.hpp"
#include "export/cpp.hpp"
#include "export/java.hpp"
#include "formats/numbers.hpp"
#include "harness/output.hpp"

namespace treadle::cli {
namespace {

namespace fs = std::filesystem;
using Count = harness::Option::Count;
using harness::UsageError;

/// The file's stem, as an identifier. `treadle_add_library` makes the same.
std::string module_name(const std::string& path) {
  std::string name = fs::path(path).stem();
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? '_' + name : name;
}

/// Why a function needs `--instance`, or cannot be exported at all. Empty if neither.
std::string obstacle_of(const Signature& function, bool is_listed) {
  for (const Parameter& parameter : function.parameters) {
    if (parameter.type.kind == Type::Kind::function) return "it takes a function";
    if (!is_listed && parameter.is_const && parameter.default_text.empty())
      return fmt::format("it needs --instance '{}<{}=VALUE>'", function.name, parameter.name);
  }
  for (const std::string& type : function.type_parameters) {
    const auto has_it = [&](const Parameter& parameter) {
      return parameter.type.kind == Type::Kind::parameter && parameter.type.name == type &&
             !parameter.is_const;
    };
    if (std::ranges::none_of(function.parameters, has_it))
      return fmt::format("no parameter is a `{0}` or an array of `{0}`", type);
    if (!is_listed)
      return fmt::format("it needs an instance, such as --instance '{}<f32>'", function.name);
  }
  return {};
}

/// From `name<f32, count=4>`.
exporting::Request request_for(const Program& program, std::string text) {
  std::erase(text, ' ');
  const std::size_t opening = text.find('<');
  if (opening == std::string::npos || !text.ends_with('>'))
    throw UsageError(
        fmt::format("--instance {} is not like `name<f32, count=4>`", formats::quote(text)));
  const Signature& function = program.function(text.substr(0, opening));
  if (const std::string obstacle = obstacle_of(function, true); !obstacle.empty())
    throw Error(fmt::format("`{}` cannot be exported, as {}", function.name, obstacle));
  std::vector<std::string> words{function.name};
  std::size_t types = 0;
  std::istringstream parts(text.substr(opening + 1, text.size() - opening - 2));
  for (std::string part; std::getline(parts, part, ',');) {
    const bool is_type = part.find('=') == std::string::npos;
    if (is_type && types++ >= function.type_parameters.size()) break;
    words.push_back(is_type ? function.type_parameters[types - 1] + '=' + part : part);
  }
  if (types != function.type_parameters.size()) {
    throw UsageError(fmt::format(
        "--instance {}: `{}` has {} type parameter{}", formats::quote(text), function.name,
        function.type_parameters.size(), function.type_parameters.size() == 1 ? "" : "s"));
  }
  Arguments arguments = Invocation(words).arguments_to_show(function);
  std::set<std::string> settled;
  for (const Parameter& parameter : function.parameters) {
    if (parameter.is_const) continue;
    const auto sets_it = [&](const std::string& word) {
      return word.starts_with(parameter.name + '=');
    };
    if (std::ranges::any_of(words, sets_it)) {
      throw UsageError(fmt::format("--instance {}: `{}` is not `const`, so each call gives it",
                                   formats::quote(text), parameter.name));
    }
    // An argument that only stands in for a type would hide the default.
    const bool is_needed = settled.insert(parameter.type.name).second;
    if (!is_needed && !parameter.default_text.empty()) arguments.erase(parameter.name);
  }
  return {&function, arguments};
}

class Export final : public harness::Command {
 public:
  std::string summary() const override {
    return "Translate a program ahead of time into C++ or Java";
  }

  void declare(harness::Options& options) override {
    options.text("FILE", "", "A Treadle program", path_, Count::required);
    options.text("-o,--output", "FOLDER", "Where the sources go", folder_, Count::required);
    options.add(
        {"--to", "LANGUAGE", "cpp or java", Count::required, [this](const std::string& name) {
           if (name != "cpp" && name != "java")
             throw Error(fmt::format("{} is neither cpp nor java", formats::quote(name)));
           interface_ = name == "cpp" ? exporting::cpp_interface : exporting::java_interface;
         }});
    options.texts("--instance", "NAME<...>",
                  "Types and constants to export a function for, as in 'matmul<f32>'", instances_);
  }

  void run() override {
    harness::require_folder(folder_);
    const Program program = Program::load(path_);
    std::vector<exporting::Request> requests;
    for (const std::string& text : instances_) requests.push_back(request_for(program, text));
    for (const Signature& function : program.functions()) {
      if (std::ranges::count(requests, &function, &exporting::Request::function) > 0) continue;
      const std::string obstacle = obstacle_of(function, false);
      if (obstacle.empty()) requests.push_back({&function});
      if (!obstacle.empty())
        harness::note(fmt::format("`{}` is left out, as {}", function.name, obstacle));
    }
    if (requests.empty()) throw Error(fmt::format("{} has nothing to export", path_));
    const std::string name = module_name(path_);
    exporting::Translation translation =
        exporting::translate(driver::Home::of_file(path_), name, requests);
    translation.files.merge(interface_(name, translation.overloads));
    write_all(translation.files);
  }

 private:
  /// Only the files of an earlier export are replaced.
  void write_all(const exporting::Files& files) const {
    fs::create_directories(folder_);
    for (const auto& file : files) {
      const fs::path path = fs::path(folder_) / file.first;
      require_writable(path);
      if (fs::exists(path) &&
          read_file(path, 1 << 30).substr(0, 300).find("`treadle export`") == std::string::npos)
        throw Error(fmt::format("{} exists, and is not from an export", path.string()));
    }
    Drafts drafts;
    for (const auto& [name, text] : files) drafts.add(fs::path(folder_) / name, text);
    drafts.commit();
  }

  std::string path_;
  std::string folder_;
  decltype(&exporting::cpp_interface) interface_ = nullptr;
  std::vector<std::string> instances_;
};

}  // namespace

std::unique_ptr<harness::Command> make_export() { return std::make_unique<Export>(); }

}  // namespace treadle::cli
