#include "cli/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/leaves.hpp"
#include "formats/format.hpp"
#include "formats/json.hpp"
#include "harness/options.hpp"
#include "harness/output.hpp"
#include "harness/output_files.hpp"

namespace treadle::cli {
namespace {

using harness::UsageError;

/// The `name` of `name=FILE`. A path such as `out/n=3.npy` has none.
std::string name_in(const std::string& request) {
  const auto end = std::find_if(request.begin(), request.end(), [](unsigned char letter) {
    return std::isalnum(letter) == 0 && letter != '_' && letter != '.';
  });
  return end != request.end() && *end == '=' ? std::string(request.begin(), end) : "";
}

/// An array is shown under its type, which gives the sizes that abridging hides.
std::string shown(const std::string& name, const Value& value, Type type) {
  std::string text = formats::abridge(value, type);
  const bool is_cut = type.is_array() && text.find("...") != std::string::npos;
  if (is_cut) {
    std::copy_n(leaves_of(value)[0].shape().begin(), type.shape.size(), type.shape.begin());
    if (!value.is_record()) type = value.type();
    return fmt::format("{}{}{} =\n{}", name, name.empty() ? "" : ": ", type.spelling(), text);
  }
  if (name.empty()) return text;
  return fmt::format("{} ={}{}", name, text.find('\n') + 1 < text.size() ? '\n' : ' ', text);
}

/// A function that gives nothing is run for its `inout` arguments.
std::string json_of_updates(const Signature& function, const Arguments& arguments) {
  Type type;
  std::vector<Value> values;
  for (const Parameter& parameter : function.parameters) {
    if (!parameter.is_inout) continue;
    type.field_names.push_back(parameter.name);
    type.fields.push_back(parameter.type);
    values.push_back(arguments.at(parameter.name));
  }
  return formats::write_json(Value::record(type.field_names, std::move(values)), type);
}

}  // namespace

Value Results::Part::in(const Value& result, const Arguments& arguments) const {
  const Value* value = argument.empty() ? &result : &arguments.at(argument);
  for (const std::size_t field : fields) value = &value->fields().at(field);
  return *value;
}

bool Results::Part::contains(const Part& other) const {
  return argument == other.argument && fields.size() <= other.fields.size() &&
         std::equal(fields.begin(), fields.end(), other.fields.begin());
}

void Results::add_with_fields(const Part& part, const std::string& prefix,
                              std::vector<Part>& parts) {
  const Type& type = part.type;
  const bool is_split = part.name.empty() && type.is_record();
  parts.push_back(part);
  parts.back().is_shown = part.is_shown && !is_split;
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    Part field{prefix + (type.field_names.empty() ? std::to_string(i) : type.field_names[i]),
               type.fields[i], part.argument, part.fields, is_split};
    field.type.shape.insert(field.type.shape.begin(), type.shape.begin(), type.shape.end());
    field.fields.push_back(i);
    add_with_fields(field, field.name + '.', parts);
  }
}

std::vector<Results::Part> Results::parts_of(const Signature& function) {
  std::vector<Part> parts;
  if (!function.result.is_nothing()) {
    add_with_fields({.type = function.result, .is_shown = true}, "", parts);
  }
  for (const Parameter& parameter : function.parameters) {
    if (!parameter.is_inout) continue;
    add_with_fields({parameter.name, parameter.type, parameter.name, {}, true},
                    parameter.name + '.', parts);
  }
  return parts;
}

std::vector<std::string> Results::names(const Signature& function) {
  std::vector<std::string> names;
  for (const Part& part : parts_of(function)) {
    if (!part.name.empty() && part.name.find('.') == std::string::npos) names.push_back(part.name);
  }
  return names;
}

Results::Results(const Signature& function, const std::vector<std::string>& requests)
    : function_(function), parts_(parts_of(function)) {
  std::vector<std::string> paths;
  for (const std::string& request : requests) {
    files_.push_back(plan(request));
    paths.push_back(files_.back().path);
  }
  harness::require_outputs(paths);
}

Results::File Results::plan(const std::string& request) const {
  const std::vector<std::string> choices = names(function_);
  std::string name = name_in(request);
  const std::string path = request.substr(name.empty() ? 0 : name.size() + 1);
  if (name.empty() && function_.result.is_nothing() && choices.size() == 1) name = choices[0];
  const std::string by_name =
      fmt::format("-o name=FILE, where name is one of: {}", fmt::join(choices, ", "));
  const auto is_named = [&](const Part& part) { return part.name == name; };
  const auto part = std::find_if(parts_.begin(), parts_.end(), is_named);
  if (part == parts_.end()) {
    throw UsageError(fmt::format("-o {}: `{}` has no result{}{}", request, function_.name,
                                 name.empty() ? "" : " named `" + name + "`",
                                 parts_.empty()    ? ""
                                 : choices.empty() ? "; use -o FILE"
                                                   : "; use " + by_name));
  }
  const formats::Format* format = formats::find_format(path);
  if (format == nullptr || !format->holds(part->type)) {
    throw UsageError(fmt::format("-o {}: `{}` needs a {} file{}", request, part->type.spelling(),
                                 formats::extensions_for(part->type),
                                 name.empty() && !choices.empty() ? "; or use " + by_name : ""));
  }
  return {*part, path};
}

void Results::write(const Value& result, const Arguments& arguments) const {
  harness::OutputFiles written;
  for (const File& file : files_)
    written.add(file.path, file.part.in(result, arguments), file.part.type);
  written.commit();
}

void Results::print(const Value& result, const Arguments& arguments, bool as_json) const {
  if (as_json) {
    return harness::print(function_.result.is_nothing()
                              ? json_of_updates(function_, arguments)
                              : formats::write_json(result, function_.result));
  }
  for (const Part& part : parts_) {
    const auto takes = [&](const File& file) { return file.part.contains(part); };
    if (!part.is_shown || std::any_of(files_.begin(), files_.end(), takes)) continue;
    harness::print(shown(part.name, part.in(result, arguments), part.type));
  }
}

}  // namespace treadle::cli
