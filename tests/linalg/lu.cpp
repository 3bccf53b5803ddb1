// lib/linalg_lu.tdl, against plain elimination and by residuals.
#include <array>

#include "linalg/dense.hpp"

namespace treadle::testing::dense {
namespace {

const Program& lu_module() {
  static const Program program = Program::library("linalg_lu");
  return program;
}

/// The arguments `lu` and `pivots`.
template <class T>
Arguments factored(const Matrix<T>& a, const Device& device) {
  Arguments arguments{{"a", array_of({a.rows, a.columns}, a.elements)}};
  const Value pivots = lu_module().call("factor", arguments, device);
  return {{"lu", arguments["a"]}, {"pivots", pivots}};
}

template <class T>
void expect_plain_factors(Matrix<T> a, const Device& device) {
  Arguments got = factored(a, device);
  const std::vector<std::int32_t> pivots = factor_plainly(a);
  EXPECT_TRUE(std::ranges::equal(got["pivots"].elements<std::int32_t>(), pivots));
  EXPECT_TRUE(Matrix<T>(got["lu"]).elements == a.elements) << a.rows << " x " << a.columns;
}

template <class T>
void expect_factors_of_any_shape(const Device& device) {
  std::vector<std::array<Size, 2>> shapes{{0, 0}, {0, 3},   {3, 0},   {1, 1},  {1, 5},
                                          {5, 1}, {16, 16}, {35, 19}, {19, 35}};
  if (!is_interpreted(device))
    shapes.insert(shapes.end(), {{128, 128}, {2500, 21}, {130, 300}, {331, 331}});
  // Only so large an update is made in tiles on a GPU.
  if (device.name().starts_with("cuda")) shapes.push_back({801, 801});
  for (const auto [m, n] : shapes) expect_plain_factors(Matrix<T>(random_array<T>({m, n})), device);
}

void expect_ties_and_zeros_factored(const Device& device) {
  const Size n = is_interpreted(device) ? 20 : 150;
  Matrix<float> a(random_array<float>({n, n}));
  for (float& element : a.elements) element = std::round(element);
  for (Size i = 0; i < n; ++i) a(i, 0) = a(i, 17) = 0;
  expect_plain_factors(a, device);
}

void expect_solutions(const Device& device) {
  std::vector<std::array<Size, 2>> shapes{{0, 2}, {3, 0}, {1, 1}, {17, 1}, {33, 5}};
  if (!is_interpreted(device)) shapes.insert(shapes.end(), {{128, 1}, {300, 1}, {261, 70}});
  if (device.name().starts_with("cuda")) shapes.push_back({300, 2001});
  for (const auto [n, r] : shapes) {
    const Matrix<float> a(random_array<float>({n, n}));
    Arguments arguments = factored(a, device);
    arguments["b"] = random_array<float>({n, r}, 2);
    const Matrix<float> x(result_of(lu_module(), "solve_factored", arguments, device));
    EXPECT_TRUE(multiplies_to(a, x, Matrix<float>(arguments["b"]), 20)) << n << " x " << r;
  }
}

void expect_inverses(const Device& device) {
  for (const Size n : {0, 1, 2, is_interpreted(device) ? 21 : 273}) {
    const Matrix<double> a(random_array<double>({n, n}));
    const Matrix<double> x(result_of(lu_module(), "invert_factored", factored(a, device), device));
    EXPECT_TRUE(multiplies_to(a, x, identity_matrix<double>(n), 20)) << n;
  }
}

void expect_bad_matrices_refused(const Device& device) {
  const Size n = is_interpreted(device) ? 18 : 140;
  const auto failure = [&](const Matrix<float>& a) {
    Arguments arguments = factored(a, device);
    arguments["b"] = random_array<float>({n, 1});
    return failure_of(lu_module(), "solve_factored", arguments, device);
  };
  Matrix<float> singular(random_array<float>({n, n}));
  for (Size i = 0; i < n; ++i) singular(i, 5) = singular(i, 17) = 0;
  EXPECT_NE(failure(singular).find("singular or not finite: pivot 5 is 0"), std::string::npos);
  // The identity has only zeros to pass a stray value on.
  for (const float stray : {NAN, INFINITY}) {
    for (const auto [i, j] : {std::array<Size, 2>{0, 0}, {0, n - 1}, {n - 1, 0}, {n - 1, n - 1}}) {
      Matrix<float> a = identity_matrix<float>(n);
      a(i, j) = stray;
      EXPECT_NE(failure(a).find("singular or not finite"), std::string::npos) << i << ", " << j;
    }
  }
}

const std::vector<std::string> single_lu_devices{"ref", "cpu:avx2", "opencl", "cuda"};
const std::vector<std::string> double_lu_devices{"ref", "cpu:avx512", "cuda"};

const bool lu_tests_are_added =
    add_device_tests("Lu", "SinglesHaveTheBitsOfPlainElimination",
                     expect_factors_of_any_shape<float>, single_lu_devices) &&
    add_device_tests("Lu", "DoublesHaveTheBitsOfPlainElimination",
                     expect_factors_of_any_shape<double>, double_lu_devices) &&
    add_device_tests("Lu", "TiesTakeTheFirstRowAndZeroColumnsStay", expect_ties_and_zeros_factored,
                     single_lu_devices) &&
    add_device_tests("Lu", "SolutionsHaveSmallResiduals", expect_solutions, main_devices) &&
    add_device_tests("Lu", "InversesHaveSmallResiduals", expect_inverses, double_lu_devices) &&
    add_device_tests("Lu", "SingularAndNonFiniteMatricesAreRefused", expect_bad_matrices_refused,
                     main_devices);

}  // namespace
}  // namespace treadle::testing::dense
