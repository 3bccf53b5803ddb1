// The iterations of lib/sparse.tdl as the application exports them, against known solutions and
// theory.
#include <cmath>
#include <numbers>

#include "algorithms/samples.hpp"
#include "harness/application.hpp"
#include "solve/methods.hpp"
#include "sparse/matrices.hpp"

extern "C" const TreadleCode* const treadle_code_solve[];

namespace treadle::testing {
namespace {

using solve::Method;
using solve::Status;

constexpr std::array iterative_methods{Method::jacobi, Method::gauss_seidel, Method::sor,
                                       Method::cg, Method::bicgstab};

struct Asked {
  Method method;
  double tolerance = 1e-10;
  std::int64_t limit = 10'000;
  double omega = 0;
};

template <class T>
struct Iterated {
  Status status;
  std::int64_t iterations;
  Value report;
  std::int64_t diagonals;
  std::vector<T> x;
};

template <class T>
Iterated<T> iterated(const SparseRows& rows, const std::vector<T>& b, const Asked& asked,
                     const Device& device) {
  static const harness::OwnFunction function(treadle_code_solve, "solve",
                                             sizeof(T) == 4 ? "iterate<f32>" : "iterate<f64>");
  Arguments arguments = compressed<T>(rows);
  arguments.insert({{"b", Value::array(b)},
                    {"x", Value::array(std::vector<T>(b.size()))},
                    {"method", Value::of(static_cast<std::int32_t>(asked.method))},
                    {"tolerance", Value::of(asked.tolerance)},
                    {"limit", Value::of(asked.limit)},
                    {"omega", Value::of(asked.omega)}});
  const Value result = function.call(arguments, device, {.print = [](const std::string&) {}});
  const Value& report = result["report"];
  const auto x = arguments["x"].elements<T>();
  return {static_cast<Status>(report["status"].as<std::int32_t>()),
          report["iterations"].as<std::int64_t>(),
          report,
          result["diagonals"].as<std::int64_t>(),
          {x.begin(), x.end()}};
}

Iterated<double> for_ones(const SparseRows& rows, const Asked& asked, const Device& device) {
  return iterated(rows, std::vector<double>(rows.size(), 1), asked, device);
}

template <class T>
void expect_recovered(const SparseRows& rows, const Asked& asked, double scale, double error,
                      const Device& device) {
  const std::vector<T> x = samples(std::ssize(rows), [&](std::uint64_t bits) {
    return static_cast<T>(static_cast<double>(bits % 100) / 100 * scale);
  });
  const Iterated<T> got = iterated(rows, plain_product(rows, x), asked, device);
  SCOPED_TRACE(name_of(asked.method));
  ASSERT_EQ(got.status, Status::converged);
  for (std::size_t i = 0; i < x.size(); ++i) ASSERT_NEAR(got.x[i], x[i], error * scale) << i;
}

SparseRows dense_rows(const std::vector<std::vector<double>>& elements) {
  SparseRows rows;
  for (const auto& each : elements) {
    auto& row = rows.emplace_back();
    for (const double value : each) row.push_back({static_cast<std::int32_t>(row.size()), value});
  }
  return rows;
}

TEST_ON_DEVICES(SparseSolvers, RecoverAKnownSolution) {
  // An arrow is in compressed rows, one of them long.
  SparseRows arrow = grid_rows(7, 8);
  for (std::int32_t i = 1; i < 49; ++i) {
    arrow[0].push_back({i, 0.0625});
    arrow[i].push_back({0, 0.0625});
  }
  for (const Method method : iterative_methods) {
    expect_recovered<double>(grid_rows(20, 8), {method}, 1, 1e-8, device);
    expect_recovered<double>(arrow, {method}, 1e-200, 1e-8, device);
    if (method != Method::cg)
      expect_recovered<double>(grid_rows(7, 6, 0.5), {method}, 1e200, 1e-8, device);
  }
}

TEST(SparseTheory, WorkInSinglePrecision) {
  const Device device = Device::open("cpu");
  for (const Method method : iterative_methods) {
    expect_recovered<float>(grid_rows(20, 6), {method, 1e-6}, 1e-25, 1e-4, device);
    const auto stalled =
        iterated(grid_rows(20), std::vector<float>(400, 1), {method, 1e-9}, device);
    EXPECT_EQ(stalled.status, Status::stalled) << name_of(method);
  }
}

TEST(SparseTheory, ConvergeAtTheRatesOfTheory) {
  const Device device = Device::open("cpu");
  const SparseRows grid = grid_rows(31);
  const double radius = std::cos(std::numbers::pi / 32);
  const auto jacobi = for_ones(grid, {Method::jacobi}, device);
  EXPECT_EQ(jacobi.diagonals, 5);
  EXPECT_NEAR(jacobi.report["rate"].as<double>(), radius, 1e-4);
  const auto seidel = for_ones(grid, {Method::gauss_seidel}, device);
  EXPECT_EQ(seidel.report["colours"].as<std::int64_t>(), 2);
  EXPECT_NEAR(seidel.report["rate"].as<double>(), radius * radius, 1e-4);

  const double best_omega = 2 / (1 + std::sqrt(1 - radius * radius));
  const auto best = for_ones(grid, {.method = Method::sor, .omega = best_omega}, device);
  const auto estimated = for_ones(grid, {Method::sor}, device);
  EXPECT_LT(best.iterations, 1.4 * std::log(1e-10) / std::log(best_omega - 1));
  EXPECT_NEAR(estimated.report["omega"].as<double>(), best_omega, 0.04);
  EXPECT_LT(estimated.iterations, 1.5 * static_cast<double>(best.iterations));

  // A grid of 3 x 3 has three eigenvalues whose vectors are not orthogonal to the ones.
  EXPECT_EQ(for_ones(grid_rows(3), {Method::cg}, device).iterations, 3);
  EXPECT_EQ(for_ones(grid_rows(3), {Method::bicgstab}, device).iterations, 3);
}

TEST(SparseTheory, AHarmfulOmegaIsGivenUp) {
  // Each unknown of a ring follows the next, and over-relaxation diverges.
  SparseRows ring(201);
  for (std::int32_t i = 0; i < 201; ++i) ring[i] = {{i, 1}, {(i + 1) % 201, -0.99}};
  const Device device = Device::open("cpu");
  EXPECT_EQ(for_ones(ring, {.method = Method::sor, .omega = 1.5}, device).status, Status::diverged);
  const auto estimated = for_ones(ring, {Method::sor}, device);
  EXPECT_EQ(estimated.status, Status::converged);
  EXPECT_LT(estimated.iterations, for_ones(ring, {Method::gauss_seidel}, device).iterations + 300);
}

TEST(SparseTheory, ADenseMatrixIsSweptInItsOwnOrder) {
  constexpr int n = 130;
  std::vector<std::vector<double>> elements(n, std::vector<double>(n));
  std::vector<double> wanted(n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) elements[i][j] = i == j ? 50 : 1.0 / (1 + i + 2 * j);
    double rest = 1;
    for (int j = 0; j < i; ++j) rest -= elements[i][j] * wanted[j];
    wanted[i] = rest / 50;
  }
  const Device device = Device::open("cpu");
  const auto got = for_ones(dense_rows(elements), {Method::gauss_seidel, 0, 1}, device);
  EXPECT_EQ(got.report["colours"].as<std::int64_t>(), n);
  for (int i = 0; i < n; ++i) EXPECT_NEAR(got.x[i], wanted[i], 1e-15) << i;

  // Only the first row reads the second.
  const SparseRows upper{{{0, 1}, {1, 1}}, {{1, 1}}};
  EXPECT_EQ(for_ones(upper, {Method::gauss_seidel}, device).report["colours"].as<std::int64_t>(),
            2);
}

TEST_ON_DEVICES(SparseSolvers, SayWhyTheyStop) {
  const auto status_of = [&](const std::vector<std::vector<double>>& elements, const Asked& asked) {
    return for_ones(dense_rows(elements), asked, device).status;
  };
  EXPECT_EQ(status_of({{1, 2}, {3, 1}}, {Method::jacobi}), Status::diverged);
  EXPECT_EQ(status_of({{1, 2}, {3, 1}}, {Method::sor}), Status::diverged);
  EXPECT_EQ(status_of({{1, 2}, {3, 1}}, {Method::bicgstab}), Status::converged);
  EXPECT_EQ(status_of({{4, 2}, {3, 4}}, {Method::jacobi, 1e-10, 5}), Status::out_of_iterations);
  EXPECT_EQ(status_of({{0, 2}, {2, 1}}, {Method::gauss_seidel}), Status::zero_diagonal);
  EXPECT_EQ(status_of({{0, 2}, {2, 1}}, {Method::bicgstab}), Status::converged);
  EXPECT_EQ(status_of({{1, 3}, {3, 2}}, {Method::cg}), Status::not_definite);
  EXPECT_EQ(status_of({{1, 0}, {0, -2}}, {Method::cg}), Status::not_definite);
  EXPECT_EQ(status_of({{-2, 1}, {1, -3}}, {Method::cg}), Status::converged);
  EXPECT_EQ(status_of({{0, 1}, {-1, 0}}, {Method::bicgstab}), Status::broke_down);
  EXPECT_EQ(status_of({{1, NAN}, {0, 1}}, {Method::jacobi}), Status::not_finite);
  const auto zero = iterated(grid_rows(2), std::vector<double>(4), {Method::cg}, device);
  EXPECT_EQ(zero.status, Status::converged);
  EXPECT_EQ(zero.x, std::vector<double>(4));
}

}  // namespace
}  // namespace treadle::testing
