#include "linpack/input.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <utility>

#include "base/files.hpp"
#include "formats/numbers.hpp"
#include "harness/words.hpp"
#include "treadle/error.hpp"

namespace treadle::linpack {
namespace {

/// HPL's own limit.
constexpr std::int64_t most_values = 20;

/// A line's number says what it means. It begins with its values, and the rest is a comment.
class Lines {
 public:
  explicit Lines(std::string path) : path_(std::move(path)) {
    const std::string text = read_file(path_, 1 << 20);
    for (harness::WordLines lines(text, path_); lines.next();) {
      lines_.resize(lines.line());
      lines_.back().assign(lines.words().begin(), lines.words().end());
    }
  }

  std::vector<std::int64_t> wholes(std::size_t line, std::int64_t count, std::string_view meaning,
                                   std::int64_t least, std::int64_t most) const {
    std::vector<std::int64_t> values;
    while (std::ssize(values) < count) {
      const std::string word = word_at(line, values.size(), meaning);
      const std::optional<Bits> value = formats::try_number(word, Scalar::u32);
      if (!value || std::cmp_less(*value, least) || std::cmp_greater(*value, most)) {
        const std::string which =
            count > 1 ? fmt::format(" {} of {}", values.size() + 1, count) : "";
        throw fault(line, fmt::format("{}{}, from {} to {}", meaning, which, least, most), word);
      }
      values.push_back(static_cast<std::int64_t>(*value));
    }
    return values;
  }

  /// A line with a count, and then one with that many values.
  std::vector<std::int64_t> list(std::size_t line, std::string_view name, std::int64_t most) const {
    const std::int64_t count =
        wholes(line, 1, fmt::format("the number of {}s", name), 1, most_values)[0];
    return wholes(line + 1, count, name, 1, most);
  }

  double real(std::size_t line, std::string_view meaning) const {
    const std::string word = word_at(line, 0, meaning);
    const std::optional<Bits> value = formats::try_number(word, Scalar::f64);
    if (!value || !std::isfinite(std::bit_cast<double>(*value))) throw fault(line, meaning, word);
    return std::bit_cast<double>(*value);
  }

 private:
  /// Empty past the end of the line.
  std::string word_at(std::size_t line, std::size_t place, std::string_view meaning) const {
    if (line > lines_.size())
      throw Error(
          fmt::format("{}: the file ends before line {}, which has {}", path_, line, meaning));
    return place < lines_[line - 1].size() ? lines_[line - 1][place] : "";
  }

  Error fault(std::size_t line, std::string_view wanted, const std::string& word) const {
    return Error(
        fmt::format("{}:{}: expected {}, but found {}; each line of HPL.dat has its fixed place",
                    path_, line, wanted, word.empty() ? "nothing" : formats::quote(word)));
  }

  std::string path_;
  std::vector<std::vector<std::string>> lines_;
};

}  // namespace

Request read_hpl_dat(const std::string& path) {
  const Lines lines(path);
  Request request{lines.list(5, "N", max_order), lines.list(7, "NB", max_block)};
  // These are unused, but show that no line is missing or extra.
  lines.wholes(9, 1, "PMAP", 0, 1);
  lines.wholes(12, std::ssize(lines.list(10, "P", INT32_MAX)), "Q", 1, INT32_MAX);
  request.threshold = lines.real(13, "the threshold");
  return request;
}

}  // namespace treadle::linpack
