#include "matrix/operations.hpp"

#include <fmt/format.h>

#include <map>

#include "formats/numbers.hpp"
#include "harness/application.hpp"

extern "C" const TreadleCode* const treadle_code_matrix[];

namespace treadle::matrix {
namespace {

Value call(const std::string& name, Arguments arguments, const Device& device) {
  // Never destroyed: at exit a device's driver may be gone before it.
  static auto& functions = *new std::map<std::string, harness::OwnFunction>;
  const std::string label = fmt::format("{}<{}>", name, name_of(arguments.at("a").scalar()));
  return functions.try_emplace(label, treadle_code_matrix, "matrix", label)
      .first->second.call(arguments, device);
}

Value reshaped(const Value& value, Shape shape) {
  return {value.scalar(), std::move(shape), value.buffer()};
}

bool is_vector(const Operand& operand) { return operand.value.shape().size() == 1; }

std::string described(const Operand& operand) {
  return fmt::format("{} is {}{}", operand.name, is_vector(operand) ? "a vector of " : "",
                     fmt::join(operand.value.shape(), " x "));
}

void require_shapes(const std::string& operation, const std::vector<Operand>& operands) {
  const Shape& a = operands.front().value.shape();
  const Shape& b = operands.back().value.shape();
  const char* rule = nullptr;
  if (operation == "add" && a != b) rule = "a sum needs equal shapes";
  if (operation == "multiply" && a.back() != b.front())
    rule = "a product needs as many columns in the first as there are rows in the second";
  if (operation == "inverse" && (a.size() != 2 || a[0] != a[1]))
    rule = "only a square matrix has an inverse";
  if (rule == nullptr) return;
  throw Error(fmt::format("the shape{} not fit: {}{}; {}", operands.size() > 1 ? "s do" : " does",
                          described(operands[0]),
                          operands.size() > 1 ? " and " + described(operands[1]) : "", rule));
}

void require_finite(const Operand& operand, const Device& device) {
  const auto count = static_cast<std::int64_t>(operand.value.count());
  const auto first = call("first_not_finite", {{"a", reshaped(operand.value, {count})}}, device)
                         .as<std::int64_t>();
  if (first == count) return;
  const std::int64_t width = operand.value.shape().back();
  const std::string place =
      is_vector(operand) ? fmt::format("element {}", first + 1)
                         : fmt::format("row {}, column {}", first / width + 1, first % width + 1);
  const std::string text = formats::literal_of(operand.value, first);
  throw Error(fmt::format("{}: {}, counting from 1, is {}, and every element must be finite",
                          operand.name, place, text == "nan" ? "NaN" : text));
}

/// A place in the library means nothing to this command's user.
std::string cause_of(const Error& error, Scalar type) {
  constexpr std::string_view mark = "assertion failed: ";
  const std::string text = error.what();
  const std::size_t start = text.find(mark);
  if (start == std::string::npos) return text;
  std::string cause = text.substr(start + mark.size(), text.find('\n') - start - mark.size());
  if (cause.find('[') != std::string::npos) cause += " (indices count from 0)";
  const bool is_exact = cause.find("singular:") != std::string::npos;
  return type == Scalar::f32 && !is_exact ? cause + "; --type f64 may do" : cause;
}

}  // namespace

Answer compute(const std::string& operation, const std::vector<Operand>& operands,
               const Device& device) {
  require_shapes(operation, operands);
  Arguments arguments;
  std::vector<std::string> names;
  for (const Operand& operand : operands) {
    const bool is_first = names.empty();
    Value value = operand.value;
    if (!value.shape().empty()) require_finite(operand, device);
    if (is_vector(operand)) {
      const std::int64_t length = value.shape()[0];
      value = reshaped(value,
                       operation == "multiply" && !is_first ? Shape{length, 1} : Shape{1, length});
    }
    arguments[is_first ? "a" : "b"] = std::move(value);
    names.push_back(operand.name);
  }
  Value given;
  try {
    given = call(operation, std::move(arguments), device);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", fmt::join(names, " and "),
                            cause_of(error, operands[0].value.scalar())));
  }

  Answer answer{given.is_record() ? given["result"] : given};
  if (given.is_record()) answer.used_vendor = given["vendor"].as<bool>();
  if (operation == "inverse") {
    answer.condition = given["condition"].as<double>();
    answer.is_doubtful = given["is_doubtful"].as<bool>();
  }
  Shape shape = answer.result.shape();
  if (operation == "multiply" && is_vector(operands[1])) shape.pop_back();
  if (is_vector(operands[0]))
    shape.erase(operation == "transpose" ? shape.end() - 1 : shape.begin());
  answer.result = reshaped(answer.result, shape.empty() ? Shape{1} : shape);
  return answer;
}

}  // namespace treadle::matrix
