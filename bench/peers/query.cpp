// TPC-H's Q1, Q3 and Q6 as plain loops over the same narrow columns. Each writes the words of
// Treadle's answer.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace {

using std::int32_t;
using std::int64_t;
using std::uint16_t;
using std::uint8_t;

/// From a positive key to its number, with linear probing.
class Index {
 public:
  explicit Index(const std::vector<int32_t>& keys)
      : places_(std::bit_ceil(2 * keys.size() + 2)), shift_(std::countl_zero(places_.size() - 1)) {
    for (int32_t i = 0; i < std::ssize(keys); ++i) places_[place_of(keys[i])] = {keys[i], i};
  }

  /// -1 for a key that is absent.
  int32_t find(int32_t key) const { return places_[place_of(key)].number; }

 private:
  struct Place {
    int32_t key = 0;
    int32_t number = -1;
  };

  std::size_t place_of(int32_t key) const {
    std::size_t place = key * 0x9E3779B97F4A7C15 >> shift_;
    while (places_[place].key != 0 && places_[place].key != key)
      place = (place + 1) & (places_.size() - 1);
    return place;
  }

  std::vector<Place> places_;
  int shift_;
};

int64_t mean_word(int64_t total, double unit, int64_t count) {
  return std::bit_cast<int64_t>(static_cast<double>(total) / unit / static_cast<double>(count));
}

}  // namespace

extern "C" void q1(int64_t* out, int64_t lines, const uint16_t* shipdate, const uint8_t* returnflag,
                   const uint8_t* linestatus, const uint8_t* quantity, const int32_t* price,
                   const uint8_t* discount, const uint8_t* tax) {
  struct Group {
    int64_t count, quantity, price, discounted, discount;
    __int128 charge;
  };
  std::array<Group, 6> groups{};
  for (int64_t i = 0; i < lines; ++i) {
    if (shipdate[i] > 10471) continue;
    Group& group = groups[2 * returnflag[i] + linestatus[i]];
    const int64_t discounted = int64_t{price[i]} * (100 - discount[i]);
    group.count += 1;
    group.quantity += quantity[i];
    group.price += price[i];
    group.discounted += discounted;
    group.discount += discount[i];
    group.charge += static_cast<__int128>(discounted * (100 + tax[i]));
  }
  for (int slot = 0; slot < 6; ++slot) {
    const Group& group = groups[slot];
    if (group.count == 0) continue;
    const std::array<int64_t, 11> row{slot / 2,
                                      slot % 2,
                                      group.quantity,
                                      group.price,
                                      group.discounted,
                                      static_cast<int64_t>(group.charge >> 32),
                                      static_cast<int64_t>(group.charge & 0xFFFFFFFF),
                                      mean_word(group.quantity, 1, group.count),
                                      mean_word(group.price, 100, group.count),
                                      mean_word(group.discount, 100, group.count),
                                      group.count};
    out = std::ranges::copy(row, out).out;
  }
}

extern "C" void q3(int64_t* out, int64_t customers, int64_t orders, int64_t lines,
                   const uint16_t* orderdate, const uint8_t* segment, const int32_t* order_customer,
                   const int32_t* customer_key, const uint16_t* shipdate, const int32_t* line_order,
                   const int32_t* order_key, const uint8_t* priority, const int32_t* price,
                   const uint8_t* discount) {
  std::vector<int32_t> keys;
  for (int64_t i = 0; i < customers; ++i) {
    if (segment[i] == 1) keys.push_back(customer_key[i]);
  }
  const Index builders(keys);
  keys.clear();
  using Row = std::array<int64_t, 4>;
  std::vector<Row> rows;
  for (int64_t i = 0; i < orders; ++i) {
    if (orderdate[i] >= 9204 || builders.find(order_customer[i]) < 0) continue;
    keys.push_back(order_key[i]);
    rows.push_back({order_key[i], 0, orderdate[i], priority[i]});
  }
  const Index open_orders(keys);
  for (int64_t i = 0; i < lines; ++i) {
    if (shipdate[i] <= 9204) continue;
    const int32_t row = open_orders.find(line_order[i]);
    if (row >= 0) rows[row][1] += int64_t{price[i]} * (100 - discount[i]);
  }
  const auto order = [](const Row& row) { return std::pair(-row[1], row[2]); };
  std::ranges::partial_sort(rows, rows.begin() + 10, {}, order);
  for (int i = 0; i < 10; ++i) out = std::ranges::copy(rows[i], out).out;
}

extern "C" void q6(int64_t* out, int64_t lines, const uint16_t* shipdate, const uint8_t* discount,
                   const uint8_t* quantity, const int32_t* price) {
  int64_t revenue = 0;
  for (int64_t i = 0; i < lines; ++i) {
    if (shipdate[i] >= 8766 && shipdate[i] < 9131 && discount[i] >= 5 && discount[i] <= 7 &&
        quantity[i] < 24)
      revenue += int64_t{price[i]} * discount[i];
  }
  *out = revenue;
}
