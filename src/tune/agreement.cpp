#include "tune/agreement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "ir/traverse.hpp"

namespace treadle::tune {
namespace {

constexpr double f32_rounding = 3e-5;
constexpr double f64_rounding = 1e-11;

std::string subscripts_text(std::size_t position, const Shape& shape) {
  std::vector<std::size_t> subscripts(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
    subscripts[axis] = position % shape[axis];
  return shape.empty() ? "" : fmt::format("[{}]", fmt::join(subscripts, ", "));
}

/// A sum that cancels is as far out as its neighbours are. Zeros say nothing of that.
double median_size(const Value& array) {
  std::vector<double> sizes;
  const void* elements = array.bytes();
  for (std::size_t i = 0, count = array.count(); i < count; i += count / 65536 | 1) {
    const double size =
        std::abs(real_of(array.scalar(), read_element(array.scalar(), elements, i)));
    if (std::isfinite(size) && size > 0) sizes.push_back(size);
  }
  std::ranges::sort(sizes);
  return sizes.empty() ? 0 : sizes[(sizes.size() - 1) / 2];
}

bool is_near(double expected, double actual, double usual, double rounding) {
  return std::isfinite(expected) &&
         std::abs(expected - actual) <= rounding * std::max(std::abs(expected), usual);
}

bool lines_agree(std::string_view a, std::string_view b, double rounding) {
  const auto take_number = [](std::string_view& text, double& number) {
    const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
    text.remove_prefix(end - text.begin());
    return fault == std::errc();
  };
  while (!a.empty() && !b.empty()) {
    double x = 0;
    double y = 0;
    if (std::isdigit(static_cast<unsigned char>(a[0])) != 0) {
      if (!take_number(a, x) || !take_number(b, y) || !is_near(x, y, 0, rounding)) return false;
    } else if (a[0] == b[0]) {
      a.remove_prefix(1);
      b.remove_prefix(1);
    } else {
      return false;
    }
  }
  return a == b;
}

}  // namespace

double rounding_of(const ir::Function& function) {
  using ir::Op;
  double rounding = 0;
  ir::walk(function, function.body, [&](ir::Id, const ir::Node& node) {
    const bool is_sum = (node.op == Op::update || node.op == Op::prefix || node.op == Op::atomic) &&
                        (node.combine == Op::add || node.combine == Op::multiply);
    const Scalar type = is_sum ? function[node.operands[0]].type : node.type;
    if (is_float(type) && (is_sum || node.op == Op::fma || node.is_fast))
      rounding = std::max(rounding, type == Scalar::f32 ? f32_rounding : f64_rounding);
  });
  return rounding;
}

std::optional<std::string> difference(const Value& expected, const Value& actual,
                                      const std::string& name, double rounding) {
  if (expected.is_record()) {
    for (std::size_t i = 0; i < expected.fields().size(); ++i) {
      const std::string field = expected.names().empty() ? std::to_string(i) : expected.names()[i];
      if (auto found = difference(expected.fields()[i], actual.fields().at(i),
                                  name.empty() ? field : name + "." + field, rounding)) {
        return found;
      }
    }
    return std::nullopt;
  }
  if (expected.type() != actual.type()) {
    return fmt::format("`{}` is `{}`, not `{}`", name, actual.type().spelling(),
                       expected.type().spelling());
  }
  if (expected.is_complex()) return difference(expected.parts(), actual.parts(), name, rounding);
  const Scalar type = expected.scalar();
  const std::size_t count = expected.count();
  const void* wanted = expected.bytes();
  const void* given = actual.bytes();
  if (count == 0 || std::memcmp(wanted, given, count * size_of(type)) == 0) return std::nullopt;
  const double usual = is_float(type) && rounding > 0 ? median_size(expected) : 0;
  // A sum in f64 that is then stored in an f32 can land on either side of a tie.
  if (rounding > 0 && type == Scalar::f32) rounding = f32_rounding;
  for (std::size_t i = 0; i < count; ++i) {
    const Bits a = read_element(type, wanted, i);
    const Bits b = read_element(type, given, i);
    const double x = real_of(type, a);
    const double y = real_of(type, b);
    if (a == b || (std::isnan(x) && std::isnan(y))) continue;
    if (is_float(type) && rounding > 0 && is_near(x, y, usual, rounding)) continue;
    return fmt::format("`{}{}` is {}, not {}", name, subscripts_text(i, expected.shape()),
                       format_bits(type, b), format_bits(type, a));
  }
  return std::nullopt;
}

std::optional<std::string> difference(const std::vector<std::string>& expected,
                                      const std::vector<std::string>& actual, double rounding) {
  if (expected.size() != actual.size())
    return fmt::format("it prints {} lines, not {}", actual.size(), expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (expected[i] != actual[i] &&
        (rounding == 0 || !lines_agree(expected[i], actual[i], rounding)))
      return fmt::format("it prints `{}`, not `{}`", actual[i], expected[i]);
  }
  return std::nullopt;
}

}  // namespace treadle::tune
