// `treadle matrix`: checks the words and the output, reads the files, and reports on the result.
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <list>
#include <nlohmann/json.hpp>

#include "formats/csv.hpp"
#include "formats/json.hpp"
#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "matrix/files.hpp"
#include "matrix/operations.hpp"

namespace treadle::matrix {
namespace {

using harness::UsageError;

constexpr const char* sample_name = "sample.csv";
constexpr const char* sample = "2,1,0\n4,4,2\n0,1,3\n";

/// What follows each operation.
const std::map<std::string, std::vector<std::string>> forms{{"add", {"A", "B"}},
                                                            {"scale", {"A", "NUMBER"}},
                                                            {"transpose", {"A"}},
                                                            {"multiply", {"A", "B"}},
                                                            {"inverse", {"A"}}};

constexpr const char* out_of_range = "is out of the range of f32; use --type f64";

/// Whether `f32` would lose digits of a number, or all of it.
bool underflows(double number) {
  return number != 0 && std::abs(number) < std::numeric_limits<float>::min();
}

/// An element that underflows is negligible only beside a larger one, in its row and in its column.
void require_range_of_f32(const Operand& wide) {
  const std::span<const double> elements = wide.value.elements<double>();
  const std::size_t width = wide.value.shape().back();
  std::vector<double> rows(elements.size() / width);
  std::vector<double> columns(width);
  for (std::size_t i = 0; i < elements.size(); ++i) {
    rows[i / width] = std::max(rows[i / width], std::abs(elements[i]));
    columns[i % width] = std::max(columns[i % width], std::abs(elements[i]));
  }
  const auto require = [&](const char* line, const std::vector<double>& sizes) {
    const auto found = std::ranges::find_if(sizes, underflows);
    if (found == sizes.end()) return;
    throw Error(fmt::format("{}: {} {}, counting from 1, has no element over {:g}, which {}",
                            wide.name, line, found - sizes.begin() + 1, *found, out_of_range));
  };
  // A vector is one line.
  if (width > 1 || rows.size() == 1) require("row", rows);
  if (rows.size() > 1) require("column", columns);
}

Operand read_operand(const std::string& name, const Input& input, Scalar type) {
  const Value value = input.read(type);
  const auto is_faint = [](float element) { return !std::isnormal(element); };
  if (type == Scalar::f32 && !input.is_single() &&
      std::ranges::any_of(value.elements<float>(), is_faint))
    require_range_of_f32({name, input.read(Scalar::f64)});
  return {name, value};
}

Value factor_of(const std::string& text, Scalar type) try {
  formats::Elements number(Type::of(type));
  number.append(text);
  const auto wide = std::bit_cast<double>(formats::parse_number(text, Scalar::f64));
  if (!std::isfinite(wide)) throw Error(fmt::format("{} is not finite", formats::quote(text)));
  if (type == Scalar::f32 && underflows(wide))
    throw Error(fmt::format("{} {}", formats::quote(text), out_of_range));
  return number.finish({});
} catch (const Error& cause) {
  throw Error(fmt::format("the number to scale by: {}", cause.what()));
}

std::string warning_for(const std::string& name, double condition, Scalar type) {
  const bool is_single = type == Scalar::f32;
  const long digits = is_single ? 7 : 16;
  return fmt::format(
      "warning: {} is nearly singular: its condition number is {:.1e}, so the inverse may have "
      "lost "
      "{} of its {} digits{}",
      name, condition, std::min(std::lround(std::log10(condition)), digits), digits,
      is_single ? "; --type f64 keeps more" : "");
}

class Matrix : public harness::Application {
 public:
  std::string summary() const override {
    return "Add, scale, transpose, multiply or invert dense matrices";
  }

  /// The parser would take `-.5` for an option.
  std::size_t keep_foreign_words(std::span<char*> words) override {
    for (char*& word : words) {
      if (std::string_view(word).starts_with("-.") && formats::is_number(word))
        word = respelt_.emplace_back(word).insert(1, "0").data();
    }
    return words.size();
  }

  void run() override {
    if (wants_demo() && !words_.empty()) throw UsageError("--demo takes no operation and no files");
    if (wants_demo()) words_ = {"inverse", sample_name};
    const std::vector<std::string> paths = checked_paths();
    if (!output_.empty()) format_of(output_);
    harness::require_outputs({output_}, paths);
    const std::vector<Operand> operands = read_operands(paths);
    const Device device = open_device();

    const harness::Stopwatch stopwatch;
    const Answer answer = compute(words_[0], operands, device);
    const double seconds = stopwatch.seconds();

    require_writable(answer.result);
    if (answer.is_doubtful)
      harness::note(warning_for(paths[0], *answer.condition, answer.result.scalar()));
    if (!output_.empty())
      formats::save(format_of(output_), output_, answer.result, answer.result.type());
    harness::print(wants_json() ? json_of(answer, device, seconds) : text_of(answer, seconds));
  }

 private:
  void declare_own(harness::Options& options) override {
    options.texts("WORDS", "",
                  "add A B, scale A NUMBER, transpose A, multiply A B or inverse A, where A and B "
                  "are .npy, .csv, .mtx or .json files",
                  words_);
    options.text("-o,--output", "FILE",
                 "The result, in any of those formats (default: print it as CSV)", output_);
    options.add(type_option(type_));
  }

  std::vector<std::string> checked_paths() const {
    const auto form = words_.empty() ? forms.end() : forms.find(words_[0]);
    if (form == forms.end()) {
      throw UsageError(fmt::format(
          "{}give add, scale, transpose, multiply or inverse, as in `treadle matrix inverse A.csv "
          "-o X.csv`, or --demo",
          words_.empty() ? ""
                         : fmt::format("there is no operation {}; ", formats::quote(words_[0]))));
    }
    if (words_.size() != form->second.size() + 1 ||
        (words_[0] == "scale" && !formats::is_number(words_[2]))) {
      throw UsageError(fmt::format("the form is `treadle matrix {} {} -o OUT`", words_[0],
                                   fmt::join(form->second, " ")));
    }
    return {words_.begin() + 1, words_.end() - (words_[0] == "scale" ? 1 : 0)};
  }

  std::vector<Operand> read_operands(const std::vector<std::string>& paths) const {
    std::vector<Input> inputs;
    for (const std::string& path : paths)
      inputs.push_back(wants_demo() ? Input(path, sample) : Input(path));
    const Scalar type =
        type_.value_or(std::ranges::all_of(inputs, &Input::is_single) ? Scalar::f32 : Scalar::f64);
    std::vector<Operand> operands;
    for (std::size_t i = 0; i < paths.size(); ++i)
      operands.push_back(read_operand(paths[i], inputs[i], type));
    if (words_[0] == "scale") operands.push_back({words_[2], factor_of(words_[2], type)});
    return operands;
  }

  void require_writable(const Value& result) const {
    if (result.count() > 0 || (output_.empty() && wants_json())) return;
    const std::string extension(format_of(output_.empty() ? "printed.csv" : output_).extension);
    // JSON shows a width only in a row.
    const bool has_rows = result.shape().front() > 0;
    if (extension != ".csv" && (extension != ".json" || has_rows)) return;
    throw Error(
        fmt::format("the result is {}, a shape that {} cannot hold; write it to an .npy file",
                    fmt::join(result.shape(), " x "), extension));
  }

  std::string text_of(const Answer& answer, double seconds) const {
    const Value& result = answer.result;
    if (output_.empty()) return formats::write_csv(result, result.type());
    return fmt::format(
        "{}: {} {} in {:.3f} s{}{}\n", output_, fmt::join(result.shape(), " x "),
        name_of(result.scalar()), seconds, answer.used_vendor ? ", by a vendor library" : "",
        answer.condition ? fmt::format(", condition number {:.1e}", *answer.condition) : "");
  }

  std::string json_of(const Answer& answer, const Device& device, double seconds) const {
    using Json = nlohmann::ordered_json;
    const Value& result = answer.result;
    Json report{{"operation", words_[0]},       {"device", device.name()},
                {"vendor", answer.used_vendor}, {"type", name_of(result.scalar())},
                {"shape", result.shape()},      {"seconds", seconds}};
    if (answer.condition) {
      report["condition"] = *answer.condition;
      report["nearly_singular"] = answer.is_doubtful;
    }
    if (output_.empty()) {
      report["result"] = Json::parse(formats::write_json(result, result.type()));
    } else {
      report["output"] = output_;
    }
    // A file's name need not be UTF-8, and JSON must be.
    return report.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  }

  std::list<std::string> respelt_;
  std::vector<std::string> words_;
  std::string output_;
  std::optional<Scalar> type_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Matrix>(); }

}  // namespace treadle::matrix
