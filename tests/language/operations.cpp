// Every operation of every scalar type on all pairs of its edge values, in a kernel and in host
// code, against plain C++ that shares nothing with the interpreter.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/bits.hpp"
#include "support/devices.hpp"
#include "treadle/program.hpp"

namespace treadle::testing {
namespace {

using Wide = __int128;

/// An expression of `a` and `b`, and its value for each pair of them.
struct Operation {
  std::string text;
  Scalar type;
  std::vector<Bits> expected;
};

template <class T>
std::vector<T> edge_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values;
  if constexpr (std::is_same_v<T, bool>) {
    values = {false, true};
  } else if constexpr (std::is_integral_v<T>) {
    constexpr Wide width = sizeof(T) * 8;
    constexpr Wide half = Wide{1} << (width - 1);
    // The last ones round differently if a conversion to `f32` goes by way of `f64`.
    for (const Wide value :
         std::initializer_list<Wide>{0, 1, 2, 7, width - 1, width, width + 1, half / 2, half - 1,
                                     half, half + 1, -1, -2, -7, 0x5A5A'A5A5'1234'5678,
                                     (1 << 24) + 1, 0x4000'0040'0000'0001, 0x8000'0080'0000'0001}) {
      values.push_back(static_cast<T>(value));
    }
  } else {
    values = {Limits::quiet_NaN()};
    for (const double size : {0.0,
                              0.3,
                              0.5,
                              1.0,
                              1.5,
                              2.5,
                              3.0,
                              127.5,
                              129.0,
                              256.0,
                              32768.0,
                              65535.5,
                              8388607.5,
                              0x1p31,
                              0x1p32,
                              0x1p52 - 0.5,
                              0x1p63,
                              0x1.8p63,
                              0x1p64,
                              double{Limits::denorm_min()},
                              double{Limits::min()},
                              double{Limits::max()},
                              double{Limits::infinity()}}) {
      values.insert(values.end(), {static_cast<T>(size), static_cast<T>(-size)});
    }
  }
  return values;
}

template <class To, class From>
To convert(From value) {
  if constexpr (std::is_floating_point_v<From> && is_integer(scalar_of<To>())) {
    const long double whole = std::isnan(value) ? 0 : std::trunc(value);
    return static_cast<To>(std::clamp<long double>(whole, std::numeric_limits<To>::min(),
                                                   std::numeric_limits<To>::max()));
  }
  return static_cast<To>(value);
}

template <class T>
class Table {
 public:
  Table() {
    for (const T a : edge_values<T>()) {
      for (const T b : edge_values<T>()) {
        left.push_back(a);
        right.push_back(b);
      }
    }
    add<bool>("a == b", std::equal_to());
    add<bool>("a != b", std::not_equal_to());
    add("select(a == b, b, a)", [](T a, T b) { return a == b ? b : a; });
    for (int type = 0; type <= static_cast<int>(Scalar::f64); ++type) {
      visit_scalar(static_cast<Scalar>(type), [&](auto zero) {
        using To = decltype(zero);
        this->add<To>(fmt::format("{}(a)", name_of(scalar_of<To>())),
                      [](T a, T) { return convert<To>(a); });
      });
    }
    if constexpr (std::is_same_v<T, bool>) {
      add_logic();
    } else {
      add<bool>("a < b", std::less());
      add<bool>("a <= b", std::less_equal());
      add<bool>("a > b", std::greater());
      add<bool>("a >= b", std::greater_equal());
      if constexpr (std::is_integral_v<T>) add_integers();
      if constexpr (std::is_floating_point_v<T>) add_floats();
    }
  }

  std::vector<T> left;
  std::vector<T> right;
  std::vector<Operation> operations;

 private:
  template <class Result = T>
  void add(const std::string& text, const std::type_identity_t<std::function<Result(T, T)>>& rule) {
    Operation& operation = operations.emplace_back(Operation{text, scalar_of<Result>()});
    for (std::size_t i = 0; i < left.size(); ++i) {
      operation.expected.push_back(to_bits(rule(left[i], right[i])));
    }
  }

  void add_logic() {
    add("!a", [](bool a, bool) { return !a; });
    add("a & b", std::logical_and());
    add("a && b", std::logical_and());
    add("a | b", std::logical_or());
    add("a || b", std::logical_or());
    add("a ^ b", std::not_equal_to());
  }

  void add_integers() {
    using Unsigned = std::make_unsigned_t<T>;
    using UnsignedWide = unsigned __int128;
    constexpr int width = sizeof(T) * 8;
    const auto held = [](Wide value) {
      return std::clamp<Wide>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
    };
    add("a + b", std::plus<Wide>());
    add("a - b", std::minus<Wide>());
    add("a * b", std::multiplies<UnsignedWide>());
    add("fma(a, b, a)", [](UnsignedWide a, UnsignedWide b) { return a * b + a; });
    add("if b != 0 { a / b } else { 9 }", [](Wide a, Wide b) { return b != 0 ? a / b : 9; });
    add("if b != 0 { a % b } else { 9 }", [](Wide a, Wide b) { return b != 0 ? a % b : 9; });
    add("a / 7", [](Wide a, Wide) { return a / 7; });
    add("a % 8", [](Wide a, Wide) { return a % 8; });
    add("-a", [](Wide a, Wide) { return -a; });
    add("abs(a)", [](Wide a, Wide) { return a < 0 ? -a : a; });
    add("min(a, b)", [](T a, T b) { return std::min(a, b); });
    add("max(a, b)", [](T a, T b) { return std::max(a, b); });
    add("clamp(a, 2, 100)", [](T a, T) { return std::clamp<T>(a, 2, 100); });
    add("!a", [](T a, T) { return ~a; });
    add("a & b", std::bit_and());
    add("a | b", std::bit_or());
    add("a ^ b", std::bit_xor());
    add("a << b", [](UnsignedWide a, Unsigned b) { return a << (b % width); });
    add("a >> b", [](Wide a, Unsigned b) { return a >> (b % width); });
    add("a >> 3", [](Wide a, Wide) { return a >> 3; });
    add("rotate_left(a, b)", [](Unsigned a, Unsigned b) { return std::rotl(a, b % width); });
    add("rotate_right(a, b)", [](Unsigned a, Unsigned b) { return std::rotr(a, b % width); });
    add("count_ones(a)", [](Unsigned a, T) { return std::popcount(a); });
    add("leading_zeros(a)", [](Unsigned a, T) { return std::countl_zero(a); });
    add("trailing_zeros(a)", [](Unsigned a, T) { return std::countr_zero(a); });
    add("multiply_high(a, b)", [](UnsignedWide a, UnsignedWide b) { return a * b >> width; });
    add("abs_diff(a, b)", [](Wide a, Wide b) { return std::max(a - b, b - a); });
    add("saturating_add(a, b)", [&](Wide a, Wide b) { return held(a + b); });
    add("saturating_sub(a, b)", [&](Wide a, Wide b) { return held(a - b); });
    if constexpr (width >= 32) {
      using Real = std::conditional_t<width == 32, float, double>;
      add<Real>(fmt::format("bitcast<f{}>(a)", width),
                [](T a, T) { return std::bit_cast<Real>(a); });
    }
  }

  void add_floats() {
    using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    constexpr T nan = std::numeric_limits<T>::quiet_NaN();
    const auto least = [](T a, T b) {
      return a == b && std::signbit(a) ? a : a == b ? b : std::fmin(a, b);
    };
    add("a + b", std::plus());
    add("a - b", std::minus());
    add("a * b", std::multiplies());
    add("a / b", std::divides());
    add("a / 3", [](T a, T) { return a / 3; });
    add("a * 0", [](T a, T) { return a * 0; });
    add("a + 0", [](T a, T) { return a + 0; });
    add("0 - a", [](T a, T) { return 0 - a; });
    add("a % b", [](T a, T b) { return std::fmod(a, b); });
    add("a * b + a", [](T a, T b) { return a * b + a; });
    add("fma(a, b, a)", [](T a, T b) { return std::fma(a, b, a); });
    add("-a", [](T a, T) { return -a; });
    add("abs(a)", [](T a, T) { return std::fabs(a); });
    add("sqrt(a)", [](T a, T) { return std::sqrt(a); });
    add("floor(a)", [](T a, T) { return std::floor(a); });
    add("ceil(a)", [](T a, T) { return std::ceil(a); });
    add("trunc(a)", [](T a, T) { return std::trunc(a); });
    add("round(a)", [](T a, T) { return std::rint(a); });
    add("min(a, b)", least);
    add("max(a, b)", [&](T a, T b) { return -least(-a, -b); });
    add("minimum(a, b)", [&](T a, T b) { return std::isunordered(a, b) ? nan : least(a, b); });
    add("maximum(a, b)", [&](T a, T b) { return std::isunordered(a, b) ? nan : -least(-a, -b); });
    add<bool>("!(a < b)", [](T a, T b) { return !(a < b); });
    add<bool>("is_nan(a)", [](T a, T) { return std::isnan(a); });
    add<bool>("is_finite(a)", [](T a, T) { return std::isfinite(a); });
    add<Word>(fmt::format("bitcast<u{}>(-a)", sizeof(T) * 8),
              [&](T a, T) { return std::bit_cast<Word>(std::isnan(a) ? nan : -a); });
  }
};

/// `apply` gives an array for each operation: row 0 from a kernel, and row 1 from host code.
std::string source_for(Scalar type, const std::vector<Operation>& operations) {
  std::string results;
  std::string names;
  std::string declarations;
  std::string body = "let a = left[i];\nlet b = right[i];\n";
  for (std::size_t i = 0; i < operations.size(); ++i) {
    results += fmt::format("[2, n]{}, ", name_of(operations[i].type));
    names += fmt::format("out{}, ", i);
    declarations += fmt::format("var out{}: [2, n]{};\n", i, name_of(operations[i].type));
    body += fmt::format("out{}[row, i] = {};\n", i, operations[i].text);
  }
  return fmt::format(R"(pub fn apply(left: [n]{0}, right: [n]{0}) -> ({1}) {{
                          {2}
                          parallel i in 0..n {{ let row = 0; {3} }}
                          for i in 0..n {{ let row = 1; {3} }}
                          return ({4});
                        }})",
                     name_of(type), results, declarations, body, names);
}

void expect_results(const std::vector<Operation>& operations, Arguments arguments,
                    const Device& device) {
  const Scalar type = arguments["left"].scalar();
  const std::size_t pairs = arguments["left"].count();
  const auto shown = [](const Value& array, std::size_t i) {
    return format_bits(array.scalar(), read_element(array.scalar(), array.bytes(), i));
  };
  const Value results = Program::compile(source_for(type, operations), "operations.tdl")
                            .call("apply", arguments, device);
  for (std::size_t number = 0; number < operations.size(); ++number) {
    const Operation& operation = operations[number];
    for (std::size_t i = 0; i < 2 * pairs; ++i) {
      // As text every NaN is the same, and -0 is not 0.
      const std::string expected = format_bits(operation.type, operation.expected[i % pairs]);
      const std::string found = shown(results.fields()[number], i);
      if (found == expected) continue;
      ADD_FAILURE() << fmt::format("{} with a = {}, b = {} is {} {}, not {}", operation.text,
                                   shown(arguments["left"], i % pairs),
                                   shown(arguments["right"], i % pairs), found,
                                   i < pairs ? "in a kernel" : "on the host", expected);
      break;
    }
  }
}

template <class... Types>
bool add_types() {
  return (add_device_tests("Operations", std::string(name_of(scalar_of<Types>())),
                           [](const Device& device) {
                             const Table<Types> table;
                             expect_results(table.operations,
                                            {{"left", Value::array(table.left)},
                                             {"right", Value::array(table.right)}},
                                            device);
                           }) &&
          ...);
}

const bool types_are_added =
    add_types<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
              std::uint16_t, std::uint32_t, std::uint64_t, float, double>();

}  // namespace
}  // namespace treadle::testing
