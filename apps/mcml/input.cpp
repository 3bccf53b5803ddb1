#include "mcml/input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "formats/numbers.hpp"
#include "formats/text.hpp"
#include "mcml/numbers.hpp"
#include "treadle/error.hpp"

namespace treadle::mcml {
namespace {

using formats::lower_case;
using formats::quote;

// The ranges are far wider than tissue needs, and keep the photon loop within 32-bit floats.
constexpr Quantity index_named(std::string_view name) { return {name, 1e-3, 1e3}; }
constexpr Quantity step_named(std::string_view name) { return {name, 1e-12, 1e12}; }
constexpr Quantity count_named(std::string_view name) { return {name, 1, 1e6, true}; }
constexpr std::array<Quantity, 5> layer_quantities{
    index_named("n"),
    {"mua", 0, 1e12},
    {"mus", 0, 1e12},
    {"g", -1, 1},
    {"d", 0, std::numeric_limits<double>::infinity()},
};
constexpr std::int64_t max_bins = 50'000'000;

/// The length of the blank that starts `text`, or 0. Text pasted from a document has no-break and
/// thin spaces; byte order marks and DOS's end-of-file mark come from editors.
std::size_t blank_length(std::string_view text) {
  for (const std::string_view blank :
       {" ", "\t", "\v", "\f", "\x1A", "\u00A0", "\u2009", "\u202F", "\u3000", "\uFEFF"}) {
    if (text.starts_with(blank)) return blank.size();
  }
  return 0;
}

std::string_view skip_blanks(std::string_view text) {
  while (const std::size_t length = blank_length(text)) text.remove_prefix(length);
  return text;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), lower_case(word)) != words.end();
}

bool starts_like_number(std::string_view word) { return word.find_first_of("0123456789.") == 0; }

class Reader {
 public:
  Reader(std::string_view text, std::string name) : rest_(text), name_(std::move(name)) {}

  // file: version, number of runs, runs
  Input file() {
    start_line("the file version");
    if (line_.starts_with("mcmli2")) fail("this is the format of MCML 2, not of MCML 1.2.2");
    start_line("the number of runs, after the line with the file version");
    const int count = whole({"the number of runs (after the file version)", 1, 32767, true});
    end_line();
    for (int i = 1; i <= count; ++i) {
      run_name_ = count > 1 ? fmt::format(" of run {} of {}", i, count) : "";
      input_.runs.push_back(run());
    }
    if (next_line()) warn(fmt::format("the rest is ignored, as the number of runs is {}", count));
    return std::move(input_);
  }

 private:
  // run: output, photons, dz dr, nz nr na, number of layers, n above, layers, n below
  Run run() {
    Run run;
    output(run);
    run.photons = photons();

    start_line("dz and dr");
    run.grid.dz = number(step_named("dz"));
    run.grid.dr = number(step_named("dr"));
    end_line();

    start_line("nz, nr and na");
    run.grid.nz = whole(count_named("nz"));
    run.grid.nr = whole(count_named("nr"));
    run.grid.na = whole(count_named("na"));
    require_room(run.grid, 1);
    end_line();

    start_line("the number of layers");
    const int count = whole(count_named("the number of layers"));
    require_room(run.grid, count);
    end_line();

    run.n_above = outer_index("n of the medium above", "the line for it is missing");
    for (int i = 1; i <= count; ++i) run.layers.push_back(layer(i, count));
    run.n_below = outer_index("n of the medium below",
                              fmt::format("the number of layers was given as {}", count));
    return run;
  }

  // output: name [A | B]
  void output(Run& run) {
    start_line("the name of the output");
    run.output = word("");
    run.place = place();
    const std::string_view flag = word();
    if (flag.empty()) {
      run.marked_binary = !input_.runs.empty() && input_.runs.back().marked_binary;
    } else if (is_one_of(flag, {"b", "binary"})) {
      run.marked_binary = true;
    } else if (!is_one_of(flag, {"a", "ascii"})) {
      fail(fmt::format("expected A or B after the output's name {}, not {}; a name has no spaces",
                       quote(run.output), quote(flag)));
    }
    end_line();
  }

  std::int64_t photons() {
    start_line("the number of photons");
    const std::string_view digits = word();
    if (starts_like_number(skip_blanks(line_))) {
      fail("the number of photons must be one number without spaces, such as 1000000 or 1e6");
    }
    const std::int64_t count = placed([&] { return parse_photons(digits); });
    end_line();
    return count;
  }

  double outer_index(std::string_view name, const std::string& cause_of_layer) {
    start_line(name);
    const double n = number(index_named(name));
    const std::string_view after = line_;
    std::size_t numbers = 1;
    while (starts_like_number(word())) ++numbers;
    if (numbers >= 3) {
      fail(fmt::format("expected {}, but this looks like a layer: {}", name, cause_of_layer));
    }
    line_ = after;
    end_line();
    return n;
  }

  // layer: n mua mus g d
  Layer layer(int position, int count) {
    start_line(fmt::format("n, mua, mus, g and d of layer {} of {}", position, count));
    std::array<double, layer_quantities.size()> values{};
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = number(layer_quantities[i]);
    end_line();
    const Layer layer{values[0], values[1], values[2], values[3], values[4]};
    // The longest walk is about the square of the depth in transport mean free paths.
    if (layer.mua < 1e-10 * layer.mus && layer.mus * (1 - layer.g) * layer.thickness > 1e5) {
      warn(
          "this layer is very thick and hardly absorbs, so the run may never end; give it a "
          "smaller d or a larger mua");
    }
    return layer;
  }

  void require_room(const Grid& grid, std::int64_t layers) const {
    const std::int64_t bins = grid.nr * (grid.nz + layers + 2 * std::int64_t{grid.na});
    if (bins <= max_bins) return;
    fail(
        fmt::format("the grid is too large: nr * (nz + layers + 2 * na) is {}, and the limit is {}",
                    bins, max_bins));
  }

  /// Moves to the next line that is neither blank nor a comment.
  bool next_line() {
    while (!rest_.empty()) {
      line_ = skip_blanks(formats::take_line(rest_));
      ++line_number_;
      if (!line_.empty() && line_[0] != '#') return true;
    }
    return false;
  }

  void start_line(std::string_view wanted) {
    wanted_ = std::string(wanted) + run_name_;
    if (!next_line()) fail("the file ends before " + wanted_);
  }

  /// Like the original, ignores what follows a line's fields, unless that would misread them.
  void end_line() {
    const std::string_view extra = skip_blanks(line_.substr(0, line_.find('#')));
    const std::string_view first = word();
    if (is_one_of(first, {"m", "mm", "um", "\u00B5m", "\u03BCm", "nm", "micron", "microns"})) {
      fail(fmt::format("{} is not read: write plain numbers, and lengths in cm", quote(first)));
    }
    if (is_one_of(first, {"k", "thousand", "million", "billion", "x", "*", "\u00D7"}) ||
        (lower_case(first).starts_with('e') && first.find_first_of("+-0123456789") == 1)) {
      fail(fmt::format("{} is not read: write one number, such as 1e6", quote(extra)));
    }
    if (!first.empty()) {
      warn(fmt::format("{} is ignored after {}; start a comment with #", quote(extra), wanted_));
    }
  }

  /// The line's next word; empty at its end.
  std::string_view word(std::string_view stops = "#") {
    line_ = skip_blanks(line_);
    std::size_t length = 0;
    while (length < line_.size() && blank_length(line_.substr(length)) == 0 &&
           stops.find(line_[length]) == std::string_view::npos) {
      ++length;
    }
    const std::string_view found = line_.substr(0, length);
    line_.remove_prefix(length);
    return found;
  }

  double number(const Quantity& quantity) {
    const std::string_view text = word();
    if (text.empty())
      fail(fmt::format("the line ends before {}: expected {}", quantity.name, wanted_));
    return placed([&] { return parse_number(text, quantity); });
  }

  int whole(const Quantity& quantity) { return static_cast<int>(number(quantity)); }

  template <class Parse>
  std::invoke_result_t<Parse> placed(const Parse& parse) const {
    try {
      return parse();
    } catch (const Error& error) {
      fail(error.what());
    }
  }

  std::string place() const { return fmt::format("{}:{}", name_, std::max(line_number_, 1)); }
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(place() + ": error: " + cause);
  }
  void warn(const std::string& cause) {
    input_.warnings.push_back(place() + ": warning: " + cause);
  }

  std::string_view rest_;  ///< the lines after this one
  std::string_view line_;  ///< the unread part of this one
  int line_number_ = 0;
  std::string name_;
  std::string wanted_;    ///< what this line should hold
  std::string run_name_;  ///< for messages; empty when there is one run
  Input input_;
};

}  // namespace

Input parse_input(std::string_view text, const std::string& name) {
  return Reader(formats::plain_text(text, name), name).file();
}

}  // namespace treadle::mcml
