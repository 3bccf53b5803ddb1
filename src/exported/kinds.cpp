#include "exported/kinds.hpp"

#include <algorithm>

namespace treadle::exported {

const std::vector<Kind>& kinds() {
  using Dialect = Target::Dialect;
  // Every maker's GPU has groups of 256.
  static const std::vector<Kind> all{
      {"avx512", {.lanes = 16}},
      {"avx2", {.lanes = 8}},
      {"portable", {.lanes = 4, .has_fma = false}},
      {"cuda", {.dialect = Dialect::cuda, .warp = 32}},
      {"opencl_gpu", {.dialect = Dialect::opencl, .max_group_size = 256, .max_team_size = 256}},
      {"opencl_cpu", {.dialect = Dialect::opencl, .max_group_size = 256, .max_team_size = 1}}};
  return all;
}

const std::string& kind_of(const Target& device) {
  return std::ranges::find_if(
             kinds(),
             [&](const Kind& kind) {
               return kind.target.dialect == device.dialect && kind.target.lanes == device.lanes &&
                      (kind.target.max_team_size == 1) == (device.max_team_size == 1);
             })
      ->name;
}

}  // namespace treadle::exported
