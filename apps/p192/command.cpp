// `treadle p192`: one operation on each row of a file.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "formats/numbers.hpp"
#include "formats/table.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/progress.hpp"
#include "p192/cavp.hpp"

namespace treadle::p192 {
namespace {

using harness::UsageError;
using Column = std::vector<Number>;
using Columns = std::vector<Column>;

constexpr std::string_view base_x = "188da80eb03090f67cbf20eb43a18800f4ff0afd82ff1012";
constexpr std::string_view base_y = "07192b95ffc8da78631011ed6b24cdd573f977a11e794811";

class P192 : public harness::Application {
 public:
  std::string summary() const override {
    return "Multiply in batches on the field and the curve P-192; not for secret keys";
  }

  void run() override {
    check_usage();
    harness::require_outputs({output_}, {path_});
    if (wants_demo()) {
      batch_ = {{{Number{1}, Number{2}, Number{3}}}, {1, 2, 3}};
      operation_ = "scalar";
    } else {
      batch_ = operation_ == "cdh" ? read_cavp(path_)
                                   : read_batch(path_, operation_ == "reduce" ? 2 * limbs : limbs);
    }
    check_columns();
    device_ = open_device();

    const harness::Stopwatch stopwatch;
    const Columns results = compute();
    const double seconds = stopwatch.seconds();
    if (checks()) compare(results);
    report(results, seconds);
  }

 private:
  void declare_own(harness::Options& options) override {
    options.text("OPERATION", "",
                 "multiply (rows of a, b), reduce (384 bits), scalar (k, or k, x, y), or cdh "
                 "(checks NIST's vectors)",
                 operation_);
    options.text("FILE", "", "Rows of hexadecimal numbers; for cdh, a CAVP response file", path_);
    options.whole_number("--times", "For multiply: multiply by b this often (default: 1)", times_,
                         0, std::uint64_t{1} << 32);
    options.flag("--check", "Each row ends with its result, which must agree", wants_check_);
    options.text("-o,--output", "FILE", "Write the results there, and not to the terminal",
                 output_);
  }

  bool checks() const { return wants_check_ || operation_ == "cdh"; }

  void check_usage() const {
    if (wants_demo() ? !operation_.empty() || wants_check_ : path_.empty())
      throw UsageError(
          "give either an operation and a file, as in `treadle p192 multiply pairs.csv`, or "
          "--demo");
    constexpr std::array operations{"multiply", "reduce", "scalar", "cdh"};
    if (!wants_demo() && std::ranges::find(operations, operation_) == operations.end())
      throw UsageError(
          fmt::format("{} is none of {}", formats::quote(operation_), fmt::join(operations, ", ")));
    if (times_ && operation_ != "multiply") throw UsageError("--times is only for multiply");
  }

  void check_columns() const {
    const std::size_t found = batch_.columns.size();
    const std::size_t result = wants_check_ ? (operation_ == "scalar" ? 2 : 1) : 0;
    const std::size_t usual = (operation_ == "multiply" ? 2 : 1) + result;
    if (operation_ == "cdh" || found == usual || (operation_ == "scalar" && found == usual + 2))
      return;
    formats::refuse_row(
        path_, batch_.lines[0],
        fmt::format("it has {} number{}, and {} takes {}{}{}", found, found == 1 ? "" : "s",
                    operation_, usual,
                    operation_ == "scalar" ? fmt::format(" or {}", usual + 2) : "",
                    wants_check_ ? " with the result" : "; with --check, the result follows them"));
  }

  Columns call(const char* function, Arguments arguments) const {
    harness::ProgressBar bar("numbers");
    return columns_of(harness::OwnFunction("p192", function)
                          .call(arguments, device_, {.progress = bar.callback()}));
  }

  Columns multiples(const Column& k, const Column& x, const Column& y) const {
    Columns points =
        call("multiples", {{"k", limb_major(k)}, {"x", limb_major(x)}, {"y", limb_major(y)}});
    const auto spoilt = std::ranges::find(points[0], parse_hex(std::string(48, 'f')));
    if (spoilt != points[0].end())
      formats::refuse_row(path_, batch_.lines[spoilt - points[0].begin()],
                          "the point is not on the curve P-192");
    return points;
  }

  Columns base_multiples(const Column& k) const {
    return multiples(k, Column(k.size(), parse_hex(base_x)), Column(k.size(), parse_hex(base_y)));
  }

  Columns compute() const {
    const Columns& given = batch_.columns;
    if (operation_ == "reduce")
      return call("remainders", {{"wide", limb_major(given[0], 2 * limbs)}});
    if (operation_ == "multiply") {
      return call("products",
                  {{"a", limb_major(given[0])},
                   {"b", limb_major(given[1])},
                   {"times", Value::of(static_cast<std::int64_t>(times_.value_or(1)))}});
    }
    if (operation_ == "scalar") {
      const bool has_points = given.size() == (wants_check_ ? 5 : 3);
      return has_points ? multiples(given[0], given[1], given[2]) : base_multiples(given[0]);
    }
    Columns keys_and_secret = base_multiples(given[2]);
    keys_and_secret.push_back(multiples(given[2], given[0], given[1])[0]);
    return keys_and_secret;
  }

  void compare(const Columns& results) const {
    const std::size_t first = batch_.columns.size() - results.size();
    for (std::size_t row = 0; row < batch_.lines.size(); ++row) {
      for (std::size_t i = 0; i < results.size(); ++i) {
        if (results[i][row] == batch_.columns[first + i][row]) continue;
        formats::refuse_row(
            path_, batch_.lines[row],
            fmt::format("the file disagrees with the result {}", hex_of(results[i][row])));
      }
    }
  }

  void report(const Columns& results, double seconds) const {
    const bool lists = output_.empty() && !checks();
    std::string text;
    nlohmann::ordered_json rows = nlohmann::ordered_json::array();
    for (std::size_t row = 0; row < batch_.lines.size(); ++row) {
      std::vector<std::string> cells;
      for (const Column& column : results) cells.push_back(hex_of(column[row]));
      text += fmt::format("{}\n", fmt::join(cells, ","));
      if (lists && wants_json()) rows.push_back(cells);
    }
    if (!output_.empty()) write_file(output_, text);
    if (wants_json()) {
      nlohmann::ordered_json json{
          {"device", device_.name()}, {"rows", batch_.lines.size()}, {"seconds", seconds}};
      if (lists) json["results"] = std::move(rows);
      harness::print(json.dump() + '\n');
    } else if (checks()) {
      harness::print(fmt::format("{}: {} of {} cases agree\n", path_, batch_.lines.size(),
                                 batch_.lines.size()));
    } else if (lists) {
      harness::print(text);
    }
  }

  std::string operation_;
  std::string path_;
  std::string output_;
  std::optional<std::uint64_t> times_;
  bool wants_check_ = false;
  Batch batch_;
  Device device_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<P192>(); }

}  // namespace treadle::p192
