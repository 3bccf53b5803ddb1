#include "ldpc/code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formats/gzip.hpp"
#include "harness/words.hpp"

namespace treadle::ldpc {
namespace {

using Lists = std::vector<std::vector<std::int32_t>>;

constexpr std::int64_t max_nodes = 1 << 17;
constexpr std::int64_t max_degree = 64;
constexpr std::size_t max_alist_bytes = 1 << 27;

/// The numbers of the file, whatever its lines. A list may be padded with zeros.
class AlistNumbers {
 public:
  AlistNumbers(std::string_view text, const std::string& path) : lines_(text, path) {}

  std::int32_t take(std::string_view what, std::int64_t least, std::int64_t most) {
    if (!has_more()) lines_.fail(fmt::format("the file ends where it needs the {}", what));
    return static_cast<std::int32_t>(lines_.whole(word_++, what, least, most));
  }

  std::vector<std::int32_t> take_list(std::string_view what, std::size_t degree,
                                      std::int64_t most) {
    skip_padding();
    std::vector<std::int32_t> list;
    while (list.size() < degree) {
      const std::int32_t number = take(what, 1, most) - 1;
      if (std::ranges::count(list, number) > 0)
        lines_.fail(fmt::format("the {} {} stands twice in one list", what, number + 1));
      list.push_back(number);
    }
    return list;
  }

  void skip_padding() {
    while (has_more() && lines_.words()[word_] == "0") ++word_;
  }

  bool has_more() {
    if (word_ < lines_.words().size()) return true;
    word_ = 0;
    return lines_.next();
  }

  [[noreturn]] void fail(std::string_view cause) const { lines_.fail(cause); }

 private:
  harness::WordLines lines_;
  std::size_t word_ = 0;
};

/// Each list is a column, and `padding` fills it to the length of the longest.
Value columns_of(const Lists& lists, std::int32_t padding) {
  const auto rows = std::ssize(std::ranges::max(lists, {}, std::ranges::size));
  Value array = Value::zeros(Scalar::i32, {rows, std::ssize(lists)});
  const std::span elements = array.mutable_elements<std::int32_t>();
  std::ranges::fill(elements, padding);
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (std::size_t k = 0; k < lists[i].size(); ++k) elements[k * lists.size() + i] = lists[i][k];
  }
  return array;
}

}  // namespace

Code read_alist(const std::string& path) {
  const std::string text = formats::read_unpacked(path, max_alist_bytes);
  AlistNumbers numbers(text, path);
  Code code{numbers.take("number of bits", 2, max_nodes)};
  const std::int32_t checks = numbers.take("number of checks", 1, max_nodes);
  if (checks > code.bits)
    numbers.fail(
        fmt::format("it has {} bits and {} checks; is the matrix transposed? The bits come first",
                    code.bits, checks));
  const std::int32_t most_checks = numbers.take("most checks of a bit", 1, max_degree);
  const std::int32_t most_bits = numbers.take("most bits of a check", 1, max_degree);
  Lists checks_of(code.bits);
  code.checks.resize(checks);
  for (auto& list : checks_of) list.resize(numbers.take("degree of a bit", 0, most_checks));
  for (auto& list : code.checks) list.resize(numbers.take("degree of a check", 1, most_bits));
  for (auto& list : checks_of) list = numbers.take_list("check", list.size(), checks);
  for (std::int32_t check = 0; check < checks; ++check) {
    code.checks[check] = numbers.take_list("bit", code.checks[check].size(), code.bits);
    for (const std::int32_t bit : code.checks[check]) {
      if (std::erase(checks_of[bit], check) == 0)
        numbers.fail(
            fmt::format("check {} lists bit {}, which does not list it", check + 1, bit + 1));
    }
  }
  for (std::int32_t bit = 0; bit < code.bits; ++bit) {
    if (!checks_of[bit].empty())
      throw Error(fmt::format("{}: bit {} lists check {}, which does not list it", path, bit + 1,
                              checks_of[bit][0] + 1));
  }
  numbers.skip_padding();
  if (numbers.has_more()) numbers.fail("this follows the last check");
  return code;
}

Code sample_code() {
  constexpr std::int32_t block = 211;
  Code code{6 * block, Lists(std::size_t{3} * block)};
  for (std::int32_t check = 0; check < 3 * block; ++check) {
    std::int32_t shift = check < block ? 1 : check < 2 * block ? 2 : 7;
    for (std::int32_t column = 0; column < 6; ++column, shift = shift * 11 % block)
      code.checks[check].push_back(column * block + (check + shift) % block);
  }
  return code;
}

Arguments graph_of(const Code& code) {
  const auto checks = static_cast<std::int32_t>(code.checks.size());
  Lists edges(code.bits);
  for (std::int32_t check = 0; check < checks; ++check) {
    for (std::int32_t edge = check; const std::int32_t bit : code.checks[check])
      edges[bit].push_back(std::exchange(edge, edge + checks));
  }
  const Value bits_of = columns_of(code.checks, code.bits);
  const Value edges_of = columns_of(edges, -1);
  const auto size = Value::of<std::int64_t>;
  return {{"n", size(code.bits)},
          {"m", size(checks)},
          {"degree", size(bits_of.shape()[0])},
          {"least", size(std::ssize(std::ranges::min(edges, {}, std::ranges::size)))},
          {"most", size(edges_of.shape()[0])},
          {"bits_of", bits_of},
          {"edges_of", edges_of}};
}

}  // namespace treadle::ldpc
