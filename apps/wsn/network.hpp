// What a scenario describes, checked.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "harness/scenario.hpp"

namespace treadle::wsn {

inline constexpr std::int64_t most_nodes = 50'000'000;
inline constexpr std::int64_t most_links = 200'000'000;
inline constexpr harness::Range dbm_range{-200, 100};

struct Noise {
  double floor_dbm = NAN;  ///< until a file or the scenario gives it
  double deviation_db = 0;
};

struct Node {
  std::int32_t id = 0;
  std::array<double, 3> position{};
  Noise noise;
};

/// Between two indices of nodes.
struct Link {
  std::int32_t sender = 0;
  std::int32_t receiver = 0;
  float gain_db = 0;
};

/// As `Channel` in wsn_radio.tdl.
struct PathLoss {
  double loss_db = 0;
  double distance = 1;
  double exponent = 2;
  double shadowing_db = 0;
  double range = 0;
};

struct Reception {
  bool is_tossim = false;
  std::int64_t packet_bytes = 50;
};

struct Network {
  std::vector<Node> nodes;  ///< in rising order of id; under a trace, `noise` is its median
  std::optional<PathLoss> path_loss;  ///< with it the nodes have positions, and without it `links`
  std::vector<Link> links;            ///< by receiver, and then by sender
  std::vector<float> trace_dbm;
  double power_dbm = 0;
  Reception reception;
  double duty = 0;
  std::int64_t slots = 0;
  std::uint32_t seed = 1;
  std::vector<std::string> files;  ///< that it was read from
};

Network read_network(const harness::Scenario& scenario);

}  // namespace treadle::wsn
