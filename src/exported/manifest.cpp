#include "exported/manifest.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace treadle {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Type, kind, scalar, shape, name, field_names, fields)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Message, pieces, types)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Slice, touched, written, stride)

/// Terms are many, so they go without the names of their fields.
static void to_json(nlohmann::json& json, const Term& term) {
  json = {term.kind, term.type, term.a, term.b};
}
static void from_json(const nlohmann::json& json, Term& term) {
  term = {json.at(0), json.at(1), json.at(2), json.at(3)};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cuts, obstacle, terms, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelArgument, role, type, name, is_small, is_per_team, combine,
                                   identity, loop_depth, on_chip_bytes, slice)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelDescriptor, name, place, arguments, cost, is_uneven,
                                   has_teams, prints, reports_progress, group_size, work_per_thread,
                                   has_group_an_iteration, is_persistent, takes_tickets, cuts)

namespace runtime {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Interface::Parameter, name, type, is_inout)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Interface, parameters, result)
}  // namespace runtime

namespace exported {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, kind, constants, tuned_device, tuned_sizes, interface,
                                   messages, kernels)

/// It covers the numbers of the enumerations and `treadle/runtime.h` too.
constexpr int version = 3;

std::string write_manifest(const Manifest& manifest) {
  nlohmann::json json = manifest;
  json["version"] = version;
  return json.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

Manifest read_manifest(std::string_view text) {
  const auto json = nlohmann::json::parse(text);
  if (const int written = json.at("version"); written != version) {
    throw Error(fmt::format("this export has version {}, and the runtime reads {}; export it again",
                            written, version));
  }
  return json;
}

std::string constant_text(const Value& number) {
  return format_bits(number.scalar(), read_element(number.scalar(), number.bytes(), 0));
}

}  // namespace exported
}  // namespace treadle
