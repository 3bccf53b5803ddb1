#include "base/cluster/launcher.hpp"

#include <cstdlib>
#include <optional>

namespace treadle::cluster {
namespace {

int number_in(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? static_cast<int>(std::strtol(text, nullptr, 10)) : otherwise;
}

std::optional<Seat>& given_seat() {
  static std::optional<Seat> given = []() -> std::optional<Seat> {
    const int size = number_in("OMPI_COMM_WORLD_SIZE", 0);
    if (size < 1 || number_in("TREADLE_NO_CLUSTER", 0) != 0) return {};
    return Seat{number_in("OMPI_COMM_WORLD_RANK", 0), size,
                number_in("OMPI_COMM_WORLD_LOCAL_RANK", 0),
                number_in("OMPI_COMM_WORLD_LOCAL_SIZE", 1)};
  }();
  return given;
}

}  // namespace

bool is_launched() { return given_seat().has_value(); }

Seat seat() { return given_seat().value_or(Seat()); }

void stay_out() { given_seat().reset(); }

}  // namespace treadle::cluster
