#include "meanshift/filtering.hpp"

#include <array>
#include <map>

#include "harness/application.hpp"

extern "C" const TreadleCode* const treadle_code_meanshift[];

namespace treadle::meanshift {
namespace {

using Function = Settings::Function;

const harness::OwnFunction& function_named(const std::string& name) {
  static std::map<std::string, harness::OwnFunction> functions;
  return functions.try_emplace(name, treadle_code_meanshift, "meanshift", name).first->second;
}

}  // namespace

Value filter(const Value& picture, const Settings& settings, const Device& device,
             const CallOptions& options) {
  constexpr std::array names{"filter", "locate", "segment", "pyramid_filter"};
  const bool is_pyramid = settings.function == Function::pyramid_filter;
  const auto radius = [&](double value) {
    return is_pyramid ? Value::of(value) : Value::of(static_cast<std::int32_t>(value));
  };
  Arguments arguments{{"picture", picture},
                      {"sp", radius(settings.sp)},
                      {"sr", radius(settings.sr)},
                      {"passes", Value::of(settings.passes)},
                      {"eps", Value::of(settings.eps)}};
  if (is_pyramid) arguments["levels"] = Value::of(settings.levels);
  if (settings.function == Function::segment) arguments["min_size"] = Value::of(settings.min_size);
  const Value result = function_named(names.at(static_cast<std::size_t>(settings.function)))
                           .call(arguments, device, options);
  return result.is_record() ? result : Value::record({"picture"}, {result});
}

}  // namespace treadle::meanshift
