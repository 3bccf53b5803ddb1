#include "harness/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "formats/numbers.hpp"
#include "formats/table.hpp"
#include "formats/text.hpp"
#include "treadle/error.hpp"

namespace treadle::harness {

WordLines::WordLines(std::string_view text, std::string origin)
    : rest_(formats::plain_text(text, origin)), origin_(std::move(origin)) {}

std::optional<std::string_view> WordLines::next_text() {
  if (rest_.empty()) return {};
  ++line_;
  return formats::take_line(rest_);
}

bool WordLines::next() {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  words_.clear();
  while (words_.empty()) {
    const std::optional<std::string_view> text = next_text();
    if (!text) return false;
    const auto* mark = std::ranges::find(*text, '#');
    comment_ = {std::min(mark + 1, text->end()), text->end()};
    for (const auto* at = text->begin(); (at = std::find_if_not(at, mark, is_blank)) != mark;) {
      const auto* after = std::find_if(at, mark, is_blank);
      words_.emplace_back(at, after);
      at = after;
    }
  }
  return true;
}

std::string WordLines::quoted() const {
  return formats::quote(fmt::format("{}", fmt::join(words_, " ")));
}

std::string_view WordLines::word_at(std::size_t word, std::string_view what) const {
  if (word >= words_.size()) fail(fmt::format("the line ends before the {}", what));
  return words_[word];
}

double WordLines::number(std::size_t word, std::string_view what) const {
  const std::optional<Bits> bits = formats::try_number(word_at(word, what), Scalar::f64);
  if (!bits || !std::isfinite(std::bit_cast<double>(*bits)))
    fail(fmt::format("the {} is {}, which is not a number", what, formats::quote(words_[word])));
  return std::bit_cast<double>(*bits);
}

std::int64_t WordLines::whole(std::size_t word, std::string_view what, std::int64_t least,
                              std::int64_t most) const {
  const std::optional<Bits> bits = formats::try_number(word_at(word, what), Scalar::i64);
  const auto value = static_cast<std::int64_t>(bits.value_or(0));
  if (!bits || value < least || value > most) {
    fail(fmt::format("the {} is {}, which is not a whole number from {} to {}", what,
                     formats::quote(words_[word]), least, most));
  }
  return value;
}

void WordLines::fail(std::string_view cause) const { formats::refuse_row(origin_, line_, cause); }

}  // namespace treadle::harness
