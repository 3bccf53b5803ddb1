#include "cli/function_call.hpp"

#include <fmt/format.h>

#include "cli/invocation.hpp"
#include "cli/results.hpp"
#include "formats/format.hpp"
#include "harness/output.hpp"
#include "harness/progress.hpp"
#include "harness/ranks.hpp"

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

std::string usage_of(const Signature& function, const std::string& command, bool has_outputs) {
  std::string text = fmt::format("Usage: {} {}", command, function.name);
  for (const Parameter& parameter : function.parameters) {
    text += parameter.default_text.empty()
                ? fmt::format(" {}=VALUE", parameter.name)
                : fmt::format(" [{}={}]", parameter.name, parameter.default_text);
  }
  for (const std::string& type : function.type_parameters) text += fmt::format(" [{}=TYPE]", type);
  text += fmt::format(" [OPTIONS]\n\n{}\nA VALUE is JSON or a {} file.\n", describe(function),
                      formats::extensions_for(Type::of(Scalar::f32)));
  if (const std::vector<std::string> names = Results::names(function);
      has_outputs && !names.empty()) {
    text += fmt::format("-o name=FILE writes one of: {}.\n", fmt::join(names, ", "));
  }
  return text;
}

}  // namespace

void FunctionCall::declare_inputs(harness::Options& options) {
  options.texts("ARGUMENTS", "", "[FUNCTION] name=value ...; add --help to see the function's",
                words);
  device.declare(options);
}

void FunctionCall::declare(harness::Options& options) {
  declare_inputs(options);
  options.texts("-o,--output", "[name=]FILE", "Write the result, or one part of it, to a file",
                outputs);
}

std::string FunctionCall::help(const std::string& command, const std::string& usage) const {
  if (path.empty()) return usage;
  const Invocation invocation(words);
  const Program program = Program::load(path);
  const std::string start = fmt::format("treadle {} {}", command, path);
  const std::string options = usage.substr(usage.find("\nOptions:"));
  if (!invocation.function_name.empty() || program.functions().size() < 2)
    return usage_of(invocation.function_in(program, path), start, command != "tune") + options;
  std::string text = fmt::format("Usage: {} FUNCTION name=value ... [OPTIONS]\n\n", start);
  for (const Signature& function : program.functions()) text += describe(function);
  return text + options;
}

void FunctionCall::run(Shown shown, const std::function<void(const Device&)>& before) const {
  const Invocation invocation(words);
  const Program program = Program::load(path);
  const Signature& function = invocation.function_in(program, path);
  invocation.require_all(function);
  const Results results(function, harness::is_first_rank() ? outputs : std::vector<std::string>());
  Arguments arguments = invocation.arguments_for(function);
  const Device opened = device.open();
  harness::ProgressBar bar(function.name);
  const auto print = [&](const std::string& line) {
    bar.erase();
    if (!harness::is_first_rank()) return harness::note_from_rank(line);
    shown == Shown::abridged ? harness::print(line + '\n') : harness::note(line);
  };
  if (before) before(opened);
  const Value result = program.call(function.name, arguments, opened, {print, bar.callback()});
  bar.erase();
  // Nothing is written unless every rank has succeeded.
  cluster::meet("the end of the function");
  if (!harness::is_first_rank()) return;
  results.write(result, arguments);
  if (shown != Shown::nothing) results.print(result, arguments, shown == Shown::json);
}

}  // namespace treadle::cli
