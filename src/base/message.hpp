// What a running program can say: a failed check, or a `print`.
#pragma once

#include <string>
#include <vector>

#include "base/bits.hpp"

namespace treadle {

/// Devices record only a message's number and its values; the host makes the text.
struct Message {
  static constexpr std::size_t max_values = 30;

  std::vector<std::string> pieces{""};  ///< the text around the values: one more than `types`
  std::vector<Scalar> types;

  void add_text(std::string_view text) { pieces.back() += text; }
  void add_value(Scalar type) {
    types.push_back(type);
    pieces.emplace_back();
  }

  std::string format(const Bits* values) const {
    std::string text = pieces[0];
    for (std::size_t i = 0; i < types.size(); ++i) {
      text += format_bits(types[i], wrap(types[i], values[i])) + pieces[i + 1];
    }
    return text;
  }
};

}  // namespace treadle
