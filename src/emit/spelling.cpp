#include "emit/spelling.hpp"

#include <fmt/core.h>

#include <cctype>

namespace treadle::emit {

using ir::Op;

const Dialect& dialect_of(Target::Dialect dialect) {
  static const Dialect cpp{"extern \"C\" void", "", "", "", "static const", true, false, true};
  static const Dialect cuda{"extern \"C\" __global__ void __launch_bounds__({}, {})",
                            "",
                            "__shared__ ",
                            "",
                            "static __device__ const",
                            false,
                            true};
  static const Dialect opencl{"__kernel __attribute__((reqd_work_group_size({}, 1, 1))) void",
                              "__global ",
                              "__local ",
                              "__local ",
                              "__constant",
                              false,
                              true};
  return dialect == Target::Dialect::cpp ? cpp : dialect == Target::Dialect::cuda ? cuda : opencl;
}

std::string_view operator_of(Op op) {
  switch (op) {
    case Op::add: return "+";
    case Op::subtract:
    case Op::negate: return "-";
    case Op::multiply: return "*";
    case Op::divide: return "/";
    case Op::remainder: return "%";
    case Op::bit_and: return "&";
    case Op::bit_or: return "|";
    case Op::bit_xor: return "^";
    case Op::bit_not: return "~";
    case Op::shift_left: return "<<";
    case Op::shift_right: return ">>";
    case Op::equal: return "==";
    case Op::not_equal: return "!=";
    case Op::less: return "<";
    case Op::less_equal: return "<=";
    default: return {};
  }
}

std::string literal(Scalar type, Bits bits) {
  std::string text = format_bits(type, bits);
  if (is_float(type)) {
    if (text == "nan" || text.ends_with("inf")) return fmt::format("{}_{}", text, name_of(type));
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
    return type == Scalar::f32 ? text + "f" : text;
  }
  if (type == Scalar::boolean || size_of(type) < 4) return text;
  const char* suffix = type == Scalar::i32   ? ""
                       : type == Scalar::u32 ? "u"
                       : type == Scalar::i64 ? "L"
                                             : "uL";
  // The digits of the most negative value are too many for its type.
  if (is_signed(type) && bits == lowest(type)) {
    return fmt::format("(-{}{} - 1)", format_bits(type, highest(type)), suffix);
  }
  return text + suffix;
}

std::string identifier(std::string_view name) {
  std::string text;
  for (const char letter : name.substr(0, 40)) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 128 && (text.empty() ? std::isalpha(code) : std::isalnum(code)) != 0) {
      text += letter;
    } else if (!text.empty() && text.back() != '_') {
      text += '_';
    }
  }
  if (text.ends_with('_')) text.pop_back();
  return text;
}

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_plain =
        code >= ' ' && code < 127 && letter != '"' && letter != '\\' && letter != '?';
    result += is_plain ? std::string(1, letter) : fmt::format("\\{:03o}", code);
  }
  return result + '"';
}

}  // namespace treadle::emit
