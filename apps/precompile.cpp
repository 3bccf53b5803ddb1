// Exports an application's module as part of the build: precompile NAME FOLDER [SMALL]
#include <fmt/core.h>

#include <filesystem>

#include "base/files.hpp"
#include "export/translation.hpp"

namespace treadle {
namespace {

Arguments in_doubles(const Signature& function) {
  Arguments arguments;
  for (const Parameter& parameter : function.parameters) {
    if (parameter.type.kind != Type::Kind::parameter) continue;
    Shape shape = parameter.type.shape;
    std::ranges::replace(shape, any_size, 0);
    arguments[parameter.name] = Value::zeros(Scalar::f64, shape);
  }
  return arguments;
}

}  // namespace
}  // namespace treadle

int main(int count, char** words) try {
  using namespace treadle;
  const bool is_small = count == 4 && std::string_view(words[3]) == "SMALL";
  if (count != 3 && !is_small) throw Error("usage: precompile NAME FOLDER [SMALL]");
  const std::string name = words[1];
  const Program program = Program::library(name);
  std::vector<exporting::Request> requests;
  for (const Signature& function : program.functions()) {
    requests.push_back({&function});
    // That makes a type parameter `f32`.
    if (!function.type_parameters.empty()) requests.push_back({&function, in_doubles(function)});
  }
  // A build is the same whatever its user has tuned.
  const driver::Home home{driver::Home::of_library(name).read};
  const auto size = is_small ? exporting::Size::small : exporting::Size::full;
  for (const auto& [file, text] : exporting::translate(home, name, requests, size).files)
    write_file(std::filesystem::path(words[2]) / file, text);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
