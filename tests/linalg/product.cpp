// lib/linalg_product.tdl, against plain loops.
#include <array>

#include "linalg/dense.hpp"

namespace treadle::testing::dense {
namespace {

const Program& products() {
  static const Program program = Program::library("linalg_product");
  return program;
}

template <class T>
std::vector<T> chained(const Matrix<T>& a, const Matrix<T>& b) {
  std::vector<T> c(a.rows * b.columns);
  for (Size i = 0; i < a.rows; ++i) {
    for (Size p = 0; p < a.columns; ++p) {
      for (Size j = 0; j < b.columns; ++j)
        c[i * b.columns + j] = std::fma(a(i, p), b(p, j), c[i * b.columns + j]);
    }
  }
  return c;
}

template <class T>
void expect_chained_products(const Device& device) {
  std::vector<std::array<Size, 4>> shapes{{0, 3, 3, 3},   {2, 0, 3, 3},   {2, 40, 0, 200},
                                          {2, 3, 3, 0},   {1, 1, 1, 1},   {37, 4, 4, 4},
                                          {1, 1, 50, 70}, {1, 70, 50, 1}, {2, 13, 259, 19}};
  if (!is_interpreted(device)) {
    shapes.insert(shapes.end(),
                  {{1, 128, 16, 128}, {3, 131, 1, 67}, {2, 97, 259, 65}, {2, 321, 35, 531}});
  }
  for (const auto [count, m, k, n] : shapes) {
    const Value a = random_array<T>({count, m, k});
    const Value b = random_array<T>({count, k, n}, 2);
    const Value c = result_of(products(), "product_batched", {{"a", a}, {"b", b}}, device);
    ASSERT_EQ(c.shape(), (Shape{count, m, n}));
    for (Size s = 0; s < count; ++s) {
      EXPECT_TRUE(Matrix<T>(c, s).elements == chained(Matrix<T>(a, s), Matrix<T>(b, s)))
          << m << " x " << k << " x " << n;
    }
  }
}

TEST_ON_DEVICES(Product, SinglesHaveTheBitsOfAPlainLoop) { expect_chained_products<float>(device); }

TEST_ON_DEVICES(Product, ALongDepthIsSummedInParts) {
  std::vector<std::array<Size, 3>> shapes{{2, 2051, 3}, {6, 2051, 2}};
  if (!is_interpreted(device)) shapes.insert(shapes.end(), {{1, 3'000'001, 1}, {65, 3077, 67}});
  for (const auto [m, k, n] : shapes) {
    Value a = random_array<float>({2, m, k});
    Value b = random_array<float>({2, k, n}, 2);
    // Terms of one sign are the ones that stall a sum.
    for (Value* factor : {&a, &b}) {
      for (float& element : factor->mutable_elements<float>()) element = std::abs(element);
    }
    const Value c = result_of(products(), "product_batched", {{"a", a}, {"b", b}}, device);
    for (const Size s : {0, 1})
      EXPECT_TRUE(
          multiplies_to<float>(Matrix<float>(a, s), Matrix<float>(b, s), Matrix<float>(c, s), 20))
          << k;
  }
}

TEST_ON_DEVICES(Product, NanStaysInItsRowAndColumn) {
  const Size n = is_interpreted(device) ? 9 : 67;
  Value a = random_array<float>({1, n, n});
  Value b = random_array<float>({1, n, n}, 2);
  a.mutable_elements<float>().back() = NAN;
  b.mutable_elements<float>().back() = INFINITY;
  const Matrix<float> c(result_of(products(), "product_batched", {{"a", a}, {"b", b}}, device));
  for (Size i = 0; i < n; ++i) {
    for (Size j = 0; j < n; ++j) {
      ASSERT_EQ(std::isnan(c(i, j)), i == n - 1);
      ASSERT_EQ(std::isinf(c(i, j)), i < n - 1 && j == n - 1);
    }
  }
}

TEST_ON_DEVICES(Product, OfAMatrixAndAVector) {
  for (const auto [m, n] :
       {std::array<Size, 2>{0, 3}, {3, 0}, {1, 1}, {700, 3}, {37, 601}, {2, 140'001}}) {
    const Value a = random_array<float>({m, n});
    const Value x = random_array<float>({n}, 2);
    const Value y = result_of(products(), "product_vector", {{"a", a}, {"x", x}}, device);
    const auto column = [](const Value& vector) {
      return Matrix<float>(Value(vector.scalar(), {vector.shape()[0], 1}, vector.buffer()));
    };
    EXPECT_TRUE(multiplies_to(Matrix<float>(a), column(x), column(y), 4)) << m << " x " << n;
  }
}

const bool product_doubles_are_added =
    add_device_tests("Product", "DoublesHaveTheBitsOfAPlainLoop", expect_chained_products<double>,
                     {"cpu:avx512", "cuda"});

}  // namespace
}  // namespace treadle::testing::dense
