// The formats of lib/sparse.tdl. Elements are small integers, so every order of summing is exact.
#include <random>

#include "algorithms/samples.hpp"
#include "sparse/matrices.hpp"

namespace treadle::testing {
namespace {

const Program& sparse_module() {
  static const Program module = Program::library("sparse");
  return module;
}

Value matrix_of(const SparseRows& rows, std::int64_t width, const Device& device) {
  Arguments arguments = compressed<float>(rows);
  arguments["width"] = Value::of(width);
  return call(sparse_module(), "from_csr", arguments, device);
}

std::vector<float> small_integers(std::int64_t count) {
  return samples(count, [](std::uint64_t bits) { return static_cast<float>(bits % 9) - 4; });
}

void expect_product(const SparseRows& rows, std::int64_t width, std::int64_t diagonals,
                    const Device& device) {
  const Value a = matrix_of(rows, width, device);
  const std::vector<float> x = small_integers(width);
  EXPECT_EQ(a["tiles"].shape()[1], diagonals) << rows.size() << " x " << width;
  const Value y = call(sparse_module(), "multiply", {{"a", a}, {"x", Value::array(x)}}, device);
  EXPECT_TRUE(holds(y, plain_product(rows, x))) << rows.size() << " x " << width;
}

/// In random columns, with repeats.
SparseRows rows_of_lengths(const std::vector<int>& lengths, std::int32_t width) {
  std::mt19937 bits(width);
  SparseRows rows;
  for (const int length : lengths) {
    auto& row = rows.emplace_back(length);
    for (SparseEntry& entry : row)
      entry = {static_cast<std::int32_t>(bits() % width), static_cast<double>(bits() % 7) - 3};
  }
  return rows;
}

SparseRows rows_on(const std::vector<int>& offsets, int height, int width) {
  SparseRows rows(height);
  for (int row = 0; row < height; ++row) {
    for (const int offset : offsets) {
      if (row + offset >= 0 && row + offset < width)
        rows[row].push_back({row + offset, (row * 3 + offset) % 5 + 5.0});
    }
  }
  return rows;
}

TEST_ON_DEVICES(SparseProducts, RowsOfAnyLength) {
  expect_product({}, 0, 0, device);
  expect_product({}, 3, 0, device);
  expect_product(SparseRows(700), 0, 0, device);
  expect_product(rows_of_lengths({1, 0, 9, 3}, 5), 5, 0, device);
  expect_product(rows_of_lengths({9000}, 70), 70, 0, device);
  // Rows end on and beside the edges of a share, span several, or leave one with no entries.
  std::vector<int> lengths{1023, 1024, 0, 1022, 17, 3100, 8, 64, 63};
  lengths.insert(lengths.end(), 2500, 0);
  for (int length = 0; length < 70; ++length) lengths.push_back(length);
  lengths.insert(lengths.end(), {2000, 0, 0});
  expect_product(rows_of_lengths(lengths, 4001), 4001, 0, device);
}

TEST_ON_DEVICES(SparseProducts, Bands) {
  expect_product(rows_on({0}, 512, 512), 512, 1, device);
  expect_product(rows_on({2, -40, 1, 0, 41}, 1000, 1000), 1000, 5, device);
  expect_product(rows_on({699, 700, 701}, 500, 1190), 1190, 3, device);
  expect_product(rows_on({-3, -2, 0}, 1023, 1001), 1001, 3, device);
  expect_product(rows_on({0, 1, 0}, 900, 900), 900, 2, device);
  std::vector<int> wide;
  for (int offset = -33; offset <= 33; ++offset) wide.push_back(offset);
  expect_product(rows_on(wide, 1100, 1100), 1100, 67, device);
}

TEST_ON_DEVICES(SparseProducts, ThinDiagonalsAreNoBand) {
  SparseRows rows = rows_on({0}, 1000, 1000);
  for (int row = 0; row < 20; ++row) rows[row].push_back({2 * row + 1, 1});
  expect_product(rows, 1000, 0, device);
}

TEST_ON_DEVICES(SparseProducts, AFaultyMatrixIsNamed) {
  const auto fault_of = [&](const std::vector<std::int32_t>& starts, std::int32_t column) {
    Arguments arguments = compressed<float>({{{0, 1}, {column, 1}}});
    arguments["starts"] = Value::array(starts);
    arguments["width"] = Value::of<std::int64_t>(2);
    try {
      call(sparse_module(), "from_csr", arguments, device);
    } catch (const Error& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  using ::testing::IsSubstring;
  EXPECT_PRED_FORMAT2(IsSubstring, "must run from 0 to the number of entries", fault_of({}, 1));
  EXPECT_PRED_FORMAT2(IsSubstring, "must run from 0 to the number of entries", fault_of({0, 3}, 1));
  EXPECT_PRED_FORMAT2(IsSubstring, "row 1 ends before it starts", fault_of({0, 5, 2}, 1));
  EXPECT_PRED_FORMAT2(IsSubstring, "entry 1 is in column 2, but there are 2", fault_of({0, 2}, 2));
}

TEST(SparseBlocks, SweepAsTheWholeMatrixDoes) {
  const Device device = Device::open("ref");
  const SparseRows rows = grid_rows(32);
  const std::vector<float> x = small_integers(1024);
  std::vector<float> wanted = plain_product(rows, x);
  for (std::size_t i = 0; i < x.size(); ++i) wanted[i] = x[i] + (1 - wanted[i]) / 4;
  for (const auto& [first, last] : {std::pair{0, 30}, {30, 530}, {530, 1024}}) {
    const Value a = matrix_of({rows.begin() + first, rows.begin() + last}, 1024, device);
    Arguments block{{"a", a},
                    {"out", Value::zeros(Scalar::f32, {last - first})},
                    {"first_row", Value::of(first)}};
    sparse_module().call("diagonal", block, device);
    const Value next = call(sparse_module(), "jacobi_sweep",
                            {{"a", a},
                             {"diagonal", block["out"]},
                             {"b", Value::array(std::vector<float>(last - first, 1))},
                             {"x", Value::array(x)},
                             {"first_row", Value::of(first)}},
                            device);
    EXPECT_TRUE(holds(next, std::vector(wanted.begin() + first, wanted.begin() + last))) << first;
  }
}

}  // namespace
}  // namespace treadle::testing
