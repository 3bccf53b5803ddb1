// Every array against the original's, allowing for the noise of both.
//
// A run is made as independent batches, whose scatter gives the variance of any sum of bins,
// however the bins are correlated. Scaled by the photon counts, it is the original's variance too.
// The sums compared are a whole array, its halves, their halves and so on, down to single bins or
// to where too few photons arrive for a normal distribution. Long sums catch a small bias, short
// ones a shape.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "mcml/fixtures.hpp"
#include "mcml/output.hpp"
#include "mcml/simulation.hpp"
#include "support/devices.hpp"
#include "treadle/error.hpp"

namespace treadle::mcml {
namespace {

constexpr int batch_count = 64;
// Student's t with 63 degrees of freedom passes this once in 5e8 draws; some 1e5 sums are compared.
constexpr double most_deviation = 7;

struct Comparison {
  std::vector<std::vector<double>> batches;
  std::vector<double> reference;
  double batch_over_reference;  ///< the ratio of their photon counts
  double rounding;              ///< relative, from the digits that a file has

  /// In standard errors, the largest among the sums within these bins.
  double worst(std::size_t begin, std::size_t end) const {
    const auto sum = [&](const std::vector<double>& bins) {
      return std::accumulate(bins.data() + begin, bins.data() + end, 0.0);
    };
    double mean = 0;
    double variance = 0;
    for (const auto& batch : batches) mean += sum(batch) / batch_count;
    for (const auto& batch : batches)
      variance += std::pow(sum(batch) - mean, 2) / (batch_count - 1);
    const bool is_whole = end - begin == reference.size();
    if (!is_whole && mean * mean <= 9 * variance) return 0;

    const double excess = std::abs(mean - sum(reference)) - rounding * mean;
    const double error = std::sqrt(variance * (1.0 / batch_count + batch_over_reference));
    const double own = excess <= 0 ? 0 : excess / error;
    if (end - begin == 1) return own;
    const std::size_t middle = (begin + end) / 2;
    return std::max({own, worst(begin, middle), worst(middle, end)});
  }
};

/// Weighs each ring by its area, so that the innermost do not rule every sum.
Sections by_area(Sections sections, const Grid& grid) {
  for (auto& [key, bins] : sections) {
    if (key.find("_r") == std::string::npos) continue;
    const std::size_t row = bins.size() / grid.nr;
    for (std::size_t i = 0; i < bins.size(); ++i) {
      const std::size_t ring = i / row;
      bins[i] *= static_cast<double>(ring) + 0.5;
    }
  }
  return sections;
}

/// The worst deviation of each section.
std::map<std::string, double> deviations(const std::string& name, std::int64_t photons,
                                         const Device& device, double mua_factor = 1) {
  Run run = reference_run(name);
  const double share =
      static_cast<double>(photons) / batch_count / static_cast<double>(run.photons);
  run.photons = photons / batch_count;
  for (Layer& layer : run.layers) layer.mua *= mua_factor;
  std::vector<Sections> batches;
  for (int i = 0; i < batch_count; ++i) {
    const Value result = simulate(run, 1, i, device);
    batches.push_back(by_area(sections_of(format_output(run, result, 0, "")), run.grid));
  }

  std::map<std::string, double> found;
  for (const auto& [key, bins] : by_area(sections_of(reference_output(name)), run.grid)) {
    Comparison comparison{{}, bins, share, key == "A_l" ? 5e-4 : 5e-5};
    for (const Sections& batch : batches) {
      const std::vector<double>& ours = batch.at(key);
      if (ours.size() != bins.size()) throw Error(key + " has the wrong length");
      if (!std::isfinite(std::accumulate(ours.begin(), ours.end(), 0.0)))
        throw Error(key + " is not finite");
      comparison.batches.push_back(ours);
    }
    found[key] = comparison.worst(0, bins.size());
  }
  EXPECT_EQ(found.size(), 10);
  return found;
}

bool add_agreement(const std::string& name, std::int64_t photons,
                   const std::vector<std::string>& devices) {
  const auto test = [=](const Device& device) {
    for (const auto& [key, deviation] : deviations(name, photons, device)) {
      if (name == "10_multirun_b" && key == "A_l") continue;  // see data/README.md
      EXPECT_LT(deviation, most_deviation) << key;
    }
  };
  return testing::add_device_tests("Reference", "Agrees_" + name, test, devices);
}

constexpr std::int64_t slab_photons = 80'000'000;
constexpr std::int64_t skin_photons = 1'920'000;
const std::vector<std::string> only_cpu{"cpu"};

const bool agreements_are_added[] = {
    add_agreement("01_skin633", skin_photons, only_cpu),
    add_agreement("02_vandehulst", slab_photons, only_cpu),
    add_agreement("03_giovanelli", 1'280'000, only_cpu),
    add_agreement("04_glass_tissue_glass", 1'920'000, only_cpu),
    add_agreement("05_g0", 3'200'000, only_cpu),
    add_agreement("07_high_albedo", 128'000, only_cpu),
    add_agreement("10_multirun_a", 1'280'000, only_cpu),
    add_agreement("10_multirun_b", 1'920'000, only_cpu),
    add_agreement("10_multirun_c", 640'000, only_cpu),
    add_agreement("04_glass_tissue_glass", 128'000, testing::back_ends()),
    add_agreement("10_multirun_b", 256'000, testing::back_ends()),
};

TEST(Sensitivity, EveryArrayOfTheSlabFailsWhenMuaIsTwoPercentOff) {
  const auto found = deviations("02_vandehulst", slab_photons, Device::open("cpu"), 1.02);
  for (const auto& [key, deviation] : found) EXPECT_GT(deviation, most_deviation) << key;
}

TEST(Sensitivity, SkinFailsWhenMuaIsTwoPercentOff) {
  const auto found = deviations("01_skin633", skin_photons, Device::open("cpu"), 1.02);
  for (const char* key : {"RAT", "A_z", "A_rz"}) EXPECT_GT(found.at(key), most_deviation) << key;
}

}  // namespace
}  // namespace treadle::mcml
