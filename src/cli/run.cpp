// treadle run FILE [FUNCTION] name=value ...
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/invocation.hpp"
#include "cli/results.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/progress.hpp"

namespace treadle::cli {
namespace {

/// The signature under its `///` comment.
std::string describe(const Signature& function) {
  std::vector<std::string> parameters;
  for (const Parameter& parameter : function.parameters) {
    parameters.push_back(declaration_of(parameter));
  }
  std::string text = function.name;
  if (!function.type_parameters.empty()) {
    text += fmt::format("<{}>", fmt::join(function.type_parameters, ", "));
  }
  text += fmt::format("({})", fmt::join(parameters, ", "));
  if (!function.result.is_nothing()) text += " -> " + function.result_text;
  std::string_view lines = function.documentation;
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    text += line.empty() ? "\n" : fmt::format("\n    {}", line);
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
  }
  return text + '\n';
}

std::string usage_of(const Signature& function, const std::string& path) {
  std::string text = fmt::format("Usage: treadle run {} {}", path, function.name);
  for (const Parameter& parameter : function.parameters) {
    text += parameter.default_text.empty()
                ? fmt::format(" {}=VALUE", parameter.name)
                : fmt::format(" [{}={}]", parameter.name, parameter.default_text);
  }
  for (const std::string& type : function.type_parameters) text += fmt::format(" [{}=TYPE]", type);
  text += fmt::format(" [OPTIONS]\n\n{}\nA VALUE is JSON or a {} file.\n", describe(function),
                      formats::extensions_for(Type::of(Scalar::f32)));
  if (const std::vector<std::string> names = Results::names(function); !names.empty()) {
    text += fmt::format("-o name=FILE writes one of: {}.\n", fmt::join(names, ", "));
  }
  return text;
}

class Run final : public harness::Command {
 public:
  std::string summary() const override { return "Compile and run a `pub fn`"; }

  void declare(harness::Options& options) override {
    options.text("FILE", "", "A Treadle program", path_, harness::Option::Count::required);
    options.texts("ARGUMENTS", "", "[FUNCTION] name=value ...; add --help to see the function's",
                  words_);
    options.texts("-o,--output", "[name=]FILE", "Write the result, or one part of it, to a file",
                  outputs_);
    options.flag("--json", "Print the whole result as JSON, and nothing else on standard output",
                 json_);
    device_.declare(options);
  }

  std::string help(const std::string& usage) const override {
    if (path_.empty()) return usage;
    const Invocation invocation(words_);
    const Program program = Program::load(path_);
    const std::string options = usage.substr(usage.find("\nOptions:"));
    if (!invocation.function_name.empty() || program.functions().size() < 2) {
      return usage_of(invocation.function_in(program, path_), path_) + options;
    }
    std::string text =
        fmt::format("Usage: treadle run {} FUNCTION name=value ... [OPTIONS]\n\n", path_);
    for (const Signature& function : program.functions()) text += describe(function);
    return text + options;
  }

  void run() override {
    const Invocation invocation(words_);
    const Program program = Program::load(path_);
    const Signature& function = invocation.function_in(program, path_);
    invocation.require_all(function);
    const Results results(function, outputs_);
    Arguments arguments = invocation.arguments_for(function);
    const Device device = device_.open();
    harness::ProgressBar bar(function.name);
    const auto print = [&](const std::string& line) {
      bar.erase();
      json_ ? harness::note(line) : harness::print(line + '\n');
    };
    const Value result = program.call(function.name, arguments, device, {print, bar.callback()});
    bar.erase();
    results.deliver(result, arguments, json_);
  }

 private:
  std::string path_;
  std::vector<std::string> words_;
  std::vector<std::string> outputs_;
  bool json_ = false;
  harness::DeviceOptions device_;
};

}  // namespace

std::unique_ptr<harness::Command> make_run() { return std::make_unique<Run>(); }

}  // namespace treadle::cli
