// lib/linalg_batched.tdl, against plain elimination and by residuals.
#include <functional>
#include <random>

#include "linalg/dense.hpp"

namespace treadle::testing::dense {
namespace {

const Program& batches() {
  static const Program program = Program::library("linalg_batched");
  return program;
}

/// Both sides of each size at which the form changes.
std::vector<Size> batch_sizes(const Device& device) {
  if (is_interpreted(device)) return {0, 1, 2, 3, 4, 5, 33};
  return {0, 1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 70};
}

Size batch_count(const Device& device) { return is_interpreted(device) ? 3 : 19; }

template <class T>
void expect_batched_inverses(const Device& device) {
  for (const Size n : batch_sizes(device)) {
    for (const Size count : {Size{0}, batch_count(device)}) {
      const Value a = random_array<T>({count, n, n});
      const Value x = result_of(batches(), "inverse", {{"a", a}}, device);
      ASSERT_EQ(x.shape(), a.shape());
      for (Size s = 0; s < count; ++s) {
        // Each method bounds the residual on one side only.
        const Matrix<T> one(a, s);
        const Matrix<T> inverse(x, s);
        EXPECT_TRUE(multiplies_to(one, inverse, identity_matrix<T>(n), 20) ||
                    multiplies_to(inverse, one, identity_matrix<T>(n), 20))
            << n << ", matrix " << s;
      }
    }
  }
}

void expect_batched_solutions(const Device& device) {
  for (const Size n : batch_sizes(device)) {
    for (const Size r : {0, 1, 3, 23}) {
      const Value a = random_array<float>({batch_count(device), n, n});
      const Value b = random_array<float>({batch_count(device), n, r}, 2);
      const Value x = result_of(batches(), "solve", {{"a", a}, {"b", b}}, device);
      for (Size s = 0; s < batch_count(device); ++s) {
        EXPECT_TRUE(
            multiplies_to(Matrix<float>(a, s), Matrix<float>(x, s), Matrix<float>(b, s), 20))
            << n << " x " << r;
      }
    }
  }
}

void expect_batched_solve_to_refuse(const Device& device) {
  for (const Size n : batch_sizes(device)) {
    if (n < 2) continue;
    Value a = random_array<float>({batch_count(device), n, n});
    const std::span<float> last = a.mutable_elements<float>().last(n * n);
    std::ranges::copy(last.last(n), last.begin());
    const Value b = random_array<float>({batch_count(device), n, 1});
    const std::string wanted = "matrix " + std::to_string(batch_count(device) - 1) + " is singular";
    EXPECT_NE(failure_of(batches(), "solve", {{"a", a}, {"b", b}}, device).find(wanted),
              std::string::npos)
        << n;
  }
}

void expect_batched_factors(const Device& device) {
  for (const Size n : batch_sizes(device)) {
    const Value a = random_array<double>({batch_count(device), n, n});
    Arguments arguments{{"a", random_array<double>(a.shape())}};
    const Value pivots = batches().call("factor", arguments, device);
    for (Size s = 0; s < batch_count(device); ++s) {
      Matrix<double> wanted(a, s);
      EXPECT_TRUE(std::ranges::equal(pivots.elements<std::int32_t>().subspan(s * n, n),
                                     factor_plainly(wanted)));
      EXPECT_TRUE(Matrix<double>(arguments["a"], s).elements == wanted.elements) << n;
    }
  }
}

/// The failure of `inverse` when `spoil` has had matrix 2 of a batch.
std::string spoilt_failure(Size n, const Device& device,
                           const std::function<void(std::span<float>)>& spoil) {
  Value a = random_array<float>({batch_count(device), n, n});
  spoil(a.mutable_elements<float>().subspan(2 * n * n, n * n));
  return failure_of(batches(), "inverse", {{"a", a}}, device);
}

void expect_bad_matrix_named(const Device& device) {
  using Elements = std::span<float>;
  for (const Size n : batch_sizes(device)) {
    if (n == 0) continue;
    std::vector<std::function<void(Elements)>> spoilers{
        [](Elements a) { std::ranges::fill(a, 0); }, [](Elements a) { a.front() = INFINITY; },
        [n](Elements a) { a[n - 1] = NAN; }, [n](Elements a) { a[n * (n - 1)] = NAN; }};
    if (n > 1) spoilers.emplace_back([n](Elements a) { std::ranges::copy(a.last(n), a.begin()); });
    spoilers.emplace_back([](Elements a) {
      for (float& element : a) element *= 1e-41F;  // so that the inverse overflows
    });
    // Rounding leaves this one a pivot that is not zero.
    if (n > 2) spoilers.emplace_back([](Elements a) { std::iota(a.begin(), a.end(), 1); });
    for (std::size_t i = 0; i < spoilers.size(); ++i) {
      EXPECT_NE(spoilt_failure(n, device, spoilers[i]).find("matrix 2 is singular or not finite"),
                std::string::npos)
          << n << ", spoiler " << i;
    }
    const auto scale_a_row_and_a_column = [n](Elements a) {
      for (Size i = 0; i < n; ++i) {
        a[i] *= 1e-12F;
        a[i * n + n - 1] *= 1e12F;
      }
    };
    EXPECT_EQ(spoilt_failure(n, device, scale_a_row_and_a_column), "") << n;
  }
}

/// Products of whole numbers, n x (n - 1) by (n - 1) x n. Zeros give some of them fill-in.
void expect_exactly_singular_refused(const std::string& function, const Device& device) {
  std::mt19937 generator(1);
  const auto digit = [&] {
    return generator() % 4 == 0 ? 0 : static_cast<int>(generator() % 19) - 9;
  };
  for (const Size n : batch_sizes(device)) {
    if (n < 3) continue;
    for (int trial = 0; trial < (n < 10 ? 30 : is_interpreted(device) ? 0 : 5); ++trial) {
      Value a = Value::zeros(Scalar::f32, {1, n, n});
      const std::span<float> elements = a.mutable_elements<float>();
      std::vector<int> row(n);
      for (Size term = 1; term < n; ++term) {
        std::ranges::generate(row, digit);
        for (Size i = 0; i < n; ++i) {
          const int weight = digit();
          for (Size j = 0; j < n; ++j) elements[i * n + j] += static_cast<float>(weight * row[j]);
        }
      }
      Arguments arguments{{"a", a}};
      if (function == "solve") arguments["b"] = random_array<float>({1, n, 1});
      EXPECT_NE(failure_of(batches(), function, arguments, device).find("matrix 0 is singular"),
                std::string::npos)
          << n << ", trial " << trial;
    }
  }
}

const std::vector<std::string> inverse_devices{"ref", "cpu:avx512", "opencl", "cuda"};

const bool batched_tests_are_added =
    add_device_tests("Batched", "SingleInverses", expect_batched_inverses<float>,
                     inverse_devices) &&
    add_device_tests("Batched", "DoubleInverses", expect_batched_inverses<double>,
                     {"ref", "cuda"}) &&
    add_device_tests("Batched", "ABadMatrixIsNamedAndABadlyScaledOneIsNot", expect_bad_matrix_named,
                     inverse_devices) &&
    add_device_tests("Batched", "InverseRefusesExactlySingularMatrices",
                     std::bind_front(expect_exactly_singular_refused, "inverse"),
                     inverse_devices) &&
    add_device_tests("Batched", "SolveRefusesExactlySingularMatrices",
                     std::bind_front(expect_exactly_singular_refused, "solve"), main_devices) &&
    add_device_tests("Batched", "Solutions", expect_batched_solutions, main_devices) &&
    add_device_tests("Batched", "SolveNamesASingularMatrix", expect_batched_solve_to_refuse,
                     main_devices) &&
    add_device_tests("Batched", "FactorsHaveTheBitsOfPlainElimination", expect_batched_factors,
                     main_devices);

}  // namespace
}  // namespace treadle::testing::dense
