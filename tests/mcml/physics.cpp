// mcml.tdl against published values, closed forms, and what must hold exactly.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "mcml/fixtures.hpp"
#include "mcml/output.hpp"
#include "mcml/report.hpp"
#include "mcml/simulation.hpp"
#include "support/devices.hpp"
#include "support/expectations.hpp"

namespace treadle::mcml {
namespace {

const Device& cpu() {
  static const Device device = Device::open("cpu");
  return device;
}

Run in_air(std::vector<Layer> layers, std::int64_t photons, Grid grid = {0.01, 0.01, 10, 10, 5}) {
  return {.photons = photons, .grid = grid, .layers = std::move(layers)};
}

Totals totals_of(const Run& run, const Device& device = cpu(), std::uint64_t seed = 1) {
  return {run, simulate(run, seed, 0, device), 0};
}

double sum_of(const Totals& totals) {
  return totals.specular + totals.diffuse.value + totals.absorbed.value + totals.transmitted.value;
}

/// Within five standard errors, and `slack` for the digits of the wanted value.
::testing::AssertionResult agrees(const Estimate& found, double wanted, double slack = 1e-12) {
  if (std::abs(found.value - wanted) <= 5 * found.error + slack)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << found.value << " +/- " << found.error << " is not " << wanted;
}

constexpr Layer van_de_hulst{1, 10, 90, 0.75, 0.02};

void expect_van_de_hulst(const Totals& totals) {
  EXPECT_EQ(totals.specular, 0);
  EXPECT_TRUE(agrees(totals.diffuse, 0.09739, 1e-5));
  EXPECT_TRUE(agrees(totals.transmitted, 0.66096, 1e-5));
}

TEST(Published, VanDeHulst) {
  const Totals totals = totals_of(in_air({van_de_hulst}, 20'000'000));
  expect_van_de_hulst(totals);
  EXPECT_LT(totals.transmitted.error, 1e-4);
}

TEST(Published, Giovanelli) {
  const Totals totals = totals_of(in_air({{1.5, 10, 90, 0, 1e8}}, 1'000'000));
  // The published 0.2600 includes the specular reflection.
  EXPECT_TRUE(agrees(totals.diffuse, 0.2600 - totals.specular, 1e-4));
  EXPECT_LT(totals.diffuse.error, 4e-4);
  EXPECT_EQ(totals.transmitted.value, 0);
}

TEST(Layers, ManyThinOnesAreOneSlab) {
  Layer slice = van_de_hulst;
  slice.thickness /= 300;
  expect_van_de_hulst(totals_of(in_air(std::vector(300, slice), 200'000)));
}

TEST(Layers, OneWithoutThicknessAbsorbsNothing) {
  Layer half = van_de_hulst;
  half.thickness /= 2;
  const Layer film{1, 1e6, 1e6, 0, 0};
  const Totals totals = totals_of(in_air({film, half, film, half, film}, 10'000'000));
  expect_van_de_hulst(totals);
  for (const int layer : {0, 2, 4}) EXPECT_EQ(totals.absorbed_by_layer[layer], 0);
}

TEST(Layers, GlassAloneReflectsFromEveryFace) {
  const Layer plate{1.5, 0, 0, 0, 0.1};
  const Totals one = totals_of(in_air({plate}, 1000));
  EXPECT_NEAR(one.specular, 1.0 / 13, 1e-12);
  EXPECT_NEAR(one.transmitted.value, 12.0 / 13, 1e-12);
  EXPECT_EQ(one.diffuse.value, 0);
  // Stokes: m plates with faces of reflectance r transmit (1 - r) / (1 + (2m - 1) r).
  const Totals two = totals_of(in_air({plate, {1, 0, 0, 0, 1}, plate}, 1'000'000));
  EXPECT_TRUE(agrees(two.transmitted, 0.96 / 1.12));
  EXPECT_NEAR(sum_of(two), 1, 1e-12);
}

TEST(Layers, WithoutScatteringOrWithGOf1TheBeamOnlyFades) {
  const double r = 0.04;
  const double pass = std::exp(-0.5);
  const double transmitted = (1 - r) * (1 - r) * pass / (1 - r * r * pass * pass);
  for (const Layer& layer : {Layer{1.5, 5, 0, 0.9, 0.1}, Layer{1.5, 5, 50, 1, 0.1}}) {
    const mcml::Run run = in_air({layer}, 1'000'000);
    const Value result = simulate(run, 1, 0, cpu());
    const Totals totals(run, result, 0);
    EXPECT_TRUE(agrees(totals.transmitted, transmitted));
    EXPECT_TRUE(agrees(totals.diffuse, transmitted * r * pass));
    const auto absorbed = result["absorbed_rz"].elements<double>();
    EXPECT_EQ(std::accumulate(absorbed.begin() + run.grid.nz, absorbed.end(), 0.0), 0);
  }
}

TEST(Layers, WithGOfMinus1TheyAreARod) {
  const double mua = 2;
  const double mus = 30;
  const double k = std::sqrt(mua * (mua + 2 * mus));
  const double divisor = k * std::cosh(k * 0.1) + (mua + mus) * std::sinh(k * 0.1);
  const Totals totals = totals_of(in_air({{1, mua, mus, -1, 0.1}}, 2'000'000));
  EXPECT_TRUE(agrees(totals.transmitted, k / divisor));
  EXPECT_TRUE(agrees(totals.diffuse, mus * std::sinh(k * 0.1) / divisor));
}

TEST(Layers, ADarkOneReflectsBySingleScattering) {
  constexpr double albedo = 0.002;
  constexpr int steps = 10'000;
  for (const double g : {-0.9, -0.5, -1e-9, 1e-9, 0.5}) {
    double once = 0;
    for (int i = 0; i < steps; ++i) {
      const double mu = (i + 0.5) / steps;
      const double phase = 0.5 * (1 - g * g) / std::pow(1 + g * g + 2 * g * mu, 1.5);
      once += albedo * phase * mu / (1 + mu) / steps;
    }
    const Totals totals = totals_of(in_air({{1, 1 - albedo, albedo, g, INFINITY}}, 1'000'000));
    EXPECT_TRUE(agrees(totals.diffuse, once, 2 * albedo * once)) << "g " << g;
  }
}

TEST(Weight, AllEscapesWhenMuaIs0) {
  const Totals totals = totals_of(in_air({{1.4, 0, 100, 0.8, 0.1}}, 200'000));
  EXPECT_EQ(totals.absorbed.value, 0);
  EXPECT_NEAR(sum_of(totals), 1, 1e-12);
}

TEST(Weight, DepositsFarBelowOneUnitKeepTheirMean) {
  const auto path_length = [](double mua) {
    return totals_of(in_air({{1.4, mua, 100, 0.8, 0.1}}, 500'000)).absorbed.value / mua;
  };
  EXPECT_NEAR(path_length(1e-7) / path_length(1e-3), 1, 0.02);
}

TEST(Weight, RouletteKeepsItsMean) {
  EXPECT_NEAR(sum_of(totals_of(in_air({{1, 50, 50, 0.9, 1e8}}, 1'000'000))), 1, 2e-6);
}

TEST(Weight, NoneIsLostWithMoreThan2To32Photons) {
  const Totals totals = totals_of(in_air({{1.5, 0, 0, 0, 0.1}}, (1LL << 32) + 12'345));
  EXPECT_NEAR(totals.transmitted.value, 12.0 / 13, 1e-12);
  EXPECT_LT(totals.transmitted.error, 1e-9);
}

TEST(Grids, NoneChangesTheTotalsOrALayersShare) {
  mcml::Run run = reference_run("10_multirun_b");
  run.photons = 100'000;
  run.grid = {0.01, 0.01, 8, 5, 3};
  const Value aligned = simulate(run, 1, 0, cpu());
  const Totals wanted(run, aligned, 0);
  const auto slices = aligned["absorbed_z"].elements<double>();
  EXPECT_NEAR(wanted.absorbed_by_layer[0], (slices[0] + slices[1] + slices[2]) * 0.01, 1e-5);

  for (const Grid& grid : {Grid{0.003, 0.007, 7, 11, 3}, Grid{0.007, 1, 100, 2, 1},
                           Grid{1, 1, 1, 1, 1}, Grid{1e-12, 1e-12, 3, 3, 3},
                           Grid{1e12, 1e12, 3, 3, 3}, Grid{1e-6, 0.01, 100'000, 2, 40'000}}) {
    run.grid = grid;
    const Totals found = totals_of(run);
    EXPECT_EQ(found.absorbed_by_layer, wanted.absorbed_by_layer) << "dz " << grid.dz;
    EXPECT_EQ(found.diffuse.value, wanted.diffuse.value) << "dz " << grid.dz;
  }
}

TEST(Grids, FluenceIsContinuousWhereAFaceSplitsASlice) {
  const mcml::Run run =
      in_air({{1, 1, 0, 0, 0.25}, {1, 4, 0, 0, 1}}, 4'000'000, {0.1, 0.1, 5, 2, 1});
  const Value result = simulate(run, 1, 0, cpu());
  const auto beam = [](double z) { return std::exp(-z - 3 * std::max(z - 0.25, 0.0)); };
  for (int slice = 0; slice < 4; ++slice) {
    double mean = 0;
    for (int i = 0; i < 100; ++i) mean += beam(0.1 * slice + 0.001 * (i + 0.5)) / 100;
    EXPECT_NEAR(result["fluence"].elements<double>()[slice] * std::numbers::pi * 0.01, mean, 0.01);
  }
}

TEST(Errors, AreTheScatterBetweenSeeds) {
  constexpr int seeds = 200;
  for (const Layer& layer : {van_de_hulst, Layer{1, 80, 20, 0.9, 0.05}}) {
    std::vector<Totals> runs;
    for (int seed = 0; seed < seeds; ++seed)
      runs.push_back(totals_of(in_air({layer}, 10'000), cpu(), seed));
    for (const auto part : {&Totals::diffuse, &Totals::absorbed, &Totals::transmitted}) {
      double mean = 0;
      double claimed = 0;
      double seen = 0;
      for (const Totals& run : runs) mean += (run.*part).value / seeds;
      for (const Totals& run : runs) {
        claimed += std::pow((run.*part).error, 2) / seeds;
        seen += std::pow((run.*part).value - mean, 2) / (seeds - 1);
      }
      EXPECT_NEAR(std::sqrt(seen / claimed), 1, 0.25);
    }
  }
}

TEST(Seeds, GiveTheSameBitsOnAnyNumberOfThreads) {
  mcml::Run run = reference_run("10_multirun_a");
  run.photons = 100'003;
  const Value wanted = simulate(run, 7, 0, Device::open("cpu", 1));
  for (const int threads : {2, 3, 8}) {
    const Value found = simulate(run, 7, 0, Device::open("cpu", threads));
    EXPECT_EQ(json_report({{run, found, 1}}, 7, ""), json_report({{run, wanted, 1}}, 7, ""));
    for (const char* name :
         {"absorbed_z", "absorbed_rz", "escaping_r", "escaping_a", "escaping_ra", "fluence"}) {
      EXPECT_TRUE(
          std::ranges::equal(found[name].elements<double>(), wanted[name].elements<double>()))
          << name << " on " << threads << " threads";
    }
  }
}

TEST(Arguments, AnImpossibleLayerIsRefused) {
  const std::string error = testing::error_of([] {
    totals_of(in_air({van_de_hulst, {1, 1, 1, 2, 1}}, 1));
  });
  EXPECT_NE(error.find("layer 2 is impossible"), std::string::npos) << error;
}

void gives_van_de_hulst(const Device& device) {
  expect_van_de_hulst(totals_of(in_air({van_de_hulst}, 1'000'000), device));
}

void loses_no_weight_at_albedo_0_99999(const Device& device) {
  const Totals totals = totals_of(in_air({{1.33, 0.002, 199.998, 0.8, 0.5}}, 10'000), device);
  EXPECT_GT(totals.absorbed.value, 0.003);
  EXPECT_NEAR(sum_of(totals), 1, 1e-12);
}

void repeats_itself(const Device& device) {
  const Run run = in_air({{1.4, 10, 90, 0.75, 0.05}}, 20'000);
  const auto text = [&](std::uint64_t seed, std::uint16_t index) {
    return format_output(run, simulate(run, seed, index, device), 0, "");
  };
  EXPECT_EQ(text(5, 0), text(5, 0));
  EXPECT_NE(text(5, 0), text(6, 0));
  EXPECT_NE(text(5, 0), text(5, 1));
}

/// The bins' numbers here are far too large for an integer.
void keeps_overflow_in_the_last_bins(const Device& device) {
  const Run run = in_air({van_de_hulst}, 10'000, {1e-12, 0.01, 3, 1, 1});
  const Value result = simulate(run, 1, 0, device);
  EXPECT_NEAR(result["absorbed_z"].elements<double>()[2] * 1e-12,
              Totals(run, result, 0).absorbed.value, 1e-4);
  const Value narrow =
      simulate(in_air({{1, 1, 99, 0, 1e8}}, 1000, {1, 1e-12, 1, 3, 1}), 1, 0, device);
  const auto rings = narrow["escaping_r"].elements<double>();
  EXPECT_EQ(rings[0] + rings[1], 0);
  EXPECT_GT(rings[2], 0);
}

bool add_everywhere(const std::string& name, const testing::DeviceTest& test) {
  return testing::add_device_tests("BackEnd", name, test, testing::back_ends());
}

const bool are_added[] = {
    add_everywhere("GivesVanDeHulst", gives_van_de_hulst),
    add_everywhere("LosesNoWeightAtAlbedo0_99999", loses_no_weight_at_albedo_0_99999),
    add_everywhere("KeepsOverflowInTheLastBins", keeps_overflow_in_the_last_bins),
    add_everywhere("RepeatsItself", repeats_itself),
};

}  // namespace
}  // namespace treadle::mcml
