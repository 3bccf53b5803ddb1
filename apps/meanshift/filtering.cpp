#include "meanshift/filtering.hpp"

#include <array>
#include <map>

#include "treadle/exported.hpp"

extern "C" const TreadleCode* const treadle_code_meanshift[];

namespace treadle::meanshift {
namespace {

using Function = Settings::Function;

Value call(const std::string& name, Arguments& arguments, const Device& device,
           const CallOptions& options) {
  if (!device.backend())
    return Program::library("meanshift").call(name, arguments, device, options);
  static std::map<std::string, exported::Function> precompiled;
  return precompiled.try_emplace(name, treadle_code_meanshift, name)
      .first->second.call(arguments, device, options);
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
  const Value result =
      call(names.at(static_cast<std::size_t>(settings.function)), arguments, device, options);
  return result.is_record() ? result : Value::record({"picture"}, {result});
}

}  // namespace treadle::meanshift
