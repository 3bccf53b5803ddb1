// Seeded fuzzing of the front end. TREADLE_FUZZ_SCALE=N makes each test N times as long.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <optional>
#include <random>
#include <regex>

#include "support/expectations.hpp"
#include "support/files.hpp"

namespace treadle::testing {
namespace {

using std::int64_t;

unsigned scaled(unsigned count) {
  const char* scale = std::getenv("TREADLE_FUZZ_SCALE");
  return scale == nullptr ? count : count * std::stoul(scale);
}

using Tokens = std::vector<std::string>;

/// Each test block on its own with the declarations before the first, so that a mutant is quick.
std::vector<Tokens> corpus() {
  const std::regex token(
      R"(//.*|"(\\.|[^"\\])*"|\d\w*(\.\d\w*)?|\w+|\.\.=?|->|&&|\|\||(<<|>>|[-+*/%&|^<>=!])=?|\S)");
  std::vector<Tokens> programs;
  for (const char* folder : {"tests/language", "examples"}) {
    for (const std::filesystem::path& path : programs_in(folder)) {
      const std::string text = text_of(path);
      const std::size_t preamble = programs.size();
      programs.emplace_back();
      for (std::sregex_iterator next(text.begin(), text.end(), token), end; next != end; ++next) {
        if (next->str() == "test") programs.push_back(Tokens(programs[preamble]));
        if (!next->str().starts_with("//")) programs.back().push_back(next->str());
      }
    }
  }
  return programs;
}

/// Most changes put one token for another of its sort, which gets past the parser.
std::string mutant(const std::vector<Tokens>& programs, std::mt19937& random) {
  static const Tokens oddities{"0",
                               "-1",
                               "9223372036854775807",
                               "1e400",
                               "_",
                               "n",
                               "true",
                               "[]",
                               "[[1]]",
                               "(1, 2)",
                               "f32",
                               "u8",
                               "bool",
                               "..",
                               "parallel",
                               "inout",
                               "const",
                               "var",
                               "\"{}\"",
                               "\xFF",
                               "@fast",
                               "sum",
                               "reshape",
                               "len",
                               "c32",
                               "reduce",
                               "|a|",
                               "|a, b|",
                               "fn(f32)",
                               "@associative",
                               "device.lanes",
                               "T.Real",
                               "extern \"c\"",
                               "@commutative",
                               "@disjoint(x)",
                               "@lanes",
                               "@team(32)",
                               "@unroll",
                               "@serial",
                               "tune",
                               "where",
                               "[_]",
                               "||",
                               "prefix_add",
                               "atomic_cas",
                               "bitcast<[4]u8>",
                               "transpose",
                               "T.Complex",
                               "device.is_gpu",
                               "is_provided"};
  const auto sort_of = [](const std::string& token) {
    return std::isalnum(token[0]) != 0 ? 0 : token.find_first_of("()[]{},;:.") == 0 ? 1 : 2;
  };
  Tokens tokens = programs[random() % programs.size()];
  for (unsigned changes = 1 + random() % 3 / 2; changes > 0 && !tokens.empty(); --changes) {
    const auto any = [&]() -> std::string& {
      const std::size_t first = random() % tokens.size();
      return tokens[std::max(first, random() % tokens.size())];
    };
    const unsigned choice = random() % 10;
    std::string* target = &any();
    while (choice > 2 && sort_of(*target) == 1) target = &any();
    const std::string* other = &any();
    while (choice > 4 && sort_of(*other) != sort_of(*target)) other = &any();
    *target = choice == 0   ? " "
              : choice == 1 ? *target + " " + *other
              : choice < 5  ? oddities[random() % oddities.size()]
                            : *other;
  }
  std::string source;
  for (const std::string& token : tokens) source += token + (token == ";" ? "\n" : " ");
  return source;
}

TEST(Fuzz, AMutantCompilesOrGetsADiagnostic) {
  const std::vector<Tokens> programs = corpus();
  const std::regex heading(R"([\w/.]+:\d+:\d+: error: .+ \[([a-z-]+)\])");
  std::map<std::string, unsigned> outcomes;
  for (unsigned seed = 0; seed < scaled(1500); ++seed) {
    std::mt19937 random(seed);
    const std::string source = mutant(programs, random);
    std::string error;
    EXPECT_NO_THROW(error = error_of([&] { Program::compile(source, "mutant.tdl"); })) << source;
    error = error.substr(0, error.find('\n'));
    std::smatch parts;
    EXPECT_TRUE(error.empty() || std::regex_match(error, parts, heading)) << error << source;
    ++outcomes[parts.empty() ? "" : parts.str(1)];
  }
  // The mutants must reach every stage.
  for (const char* outcome : {"", "syntax", "type-mismatch", "race"}) {
    EXPECT_GT(outcomes[outcome], 0) << outcome;
  }
}

/// An integer expression of the variables `i`, `j`, `s` and `k`. It has no value after a fault.
struct Formula {
  using Values = std::array<int64_t, 4>;

  std::string text;
  std::function<std::optional<int64_t>(const Values&)> at;
};

std::optional<int64_t> applied(std::string_view symbol, int64_t a, int64_t b) {
  if (symbol == "/" || symbol == "%") {
    if (b == 0) return std::nullopt;
    return symbol == "/" ? a / b : a % b;
  }
  // The prover assumes that nothing wraps, so a long shift is left out.
  if (symbol == "<<" || symbol == ">>") {
    if (b < 0 || b > 8) return std::nullopt;
    return symbol == "<<" ? a << b : a >> b;
  }
  if (symbol == "min" || symbol == "max") return (a < b) == (symbol == "min") ? a : b;
  if (symbol == "&" || symbol == "^") return symbol == "&" ? a & b : a ^ b;
  return symbol == "+" ? a + b : symbol == "-" ? a - b : a * b;
}

Formula combined(const std::string& symbol, const Formula& a, const Formula& b) {
  return {std::isalpha(symbol[0]) != 0 ? fmt::format("{}({}, {})", symbol, a.text, b.text)
                                       : fmt::format("({} {} {})", a.text, symbol, b.text),
          [=](const Formula::Values& values) {
            const auto left = a.at(values);
            const auto right = b.at(values);
            return left && right ? applied(symbol, *left, *right) : std::nullopt;
          }};
}

/// `variables` are the letters to choose from; a digit stands for itself.
Formula formula(std::mt19937& random, int depth, std::string_view variables) {
  if (depth == 0 || random() % 5 == 0) {
    const char letter = variables[random() % variables.size()];
    const std::size_t number = std::string_view("ijsk").find(letter);
    return {std::string(1, letter), [=](const Formula::Values& values) {
              return number < values.size() ? values[number] : letter - '0';
            }};
  }
  static const Tokens symbols{"+", "+", "+", "+", "-",  "-",  "*",   "*",  "*",
                              "/", "%", "&", "^", "<<", ">>", "min", "max"};
  const std::string& symbol = symbols[random() % symbols.size()];
  const Formula left = formula(random, depth - 1, variables);
  const bool is_sum = symbol == "+" || symbol == "-";
  return combined(symbol, left,
                  is_sum ? formula(random, depth - 1, variables)
                         : formula(random, random() % 4 / 3, "ssk1123"));
}

/// parallel i in first..10 { for j in 0..count { if guard <= 0 { x[written] = x[read]; } } }
struct Loop {
  Formula first, count, guard, written, read;

  bool races(int64_t s, int64_t k) const {
    std::multimap<int64_t, std::pair<int64_t, bool>> uses;
    for (int64_t i = first.at({0, 0, s, k}).value_or(10); i < 10; ++i) {
      for (int64_t j = 0; j < count.at({i, 0, s, k}).value_or(0); ++j) {
        const auto target = written.at({i, j, s, k});
        const auto source = read.at({i, j, s, k});
        if (guard.at({i, j, s, k}).value_or(1) > 0) continue;
        if (target.value_or(-1) < 0 || source.value_or(-1) < 0) break;
        uses.insert({{*target, {i, true}}, {*source, {i, false}}});
      }
    }
    for (auto use = uses.begin(); use != uses.end(); ++use) {
      for (auto other = use; other != uses.end() && other->first == use->first; ++other) {
        const bool writes = use->second.second || other->second.second;
        if (writes && use->second.first != other->second.first) return true;
      }
    }
    return false;
  }
};

TEST(Fuzz, NoAcceptedLoopRaces) {
  unsigned accepted = 0;
  const unsigned count = scaled(1000);
  for (unsigned seed = 0; seed < count; ++seed) {
    std::mt19937 random(seed);
    Loop loop{formula(random, 0, "000sk"), formula(random, random() % 2, "11ss2"),
              formula(random, random() % 3, "0000ijk"), formula(random, 3, "iiiiijsk1")};
    loop.read = combined("+", loop.written, formula(random, 0, "00001s"));
    const std::string source = fmt::format(
        "fn f(inout x: [n]i64, end: i64, s: i64, k: i64) {{ parallel i in {}..end {{ "
        "for j in 0..{} {{ if {} <= 0 {{ x[{}] = x[{}] / 2; }} }} }} }}",
        loop.first.text, loop.count.text, loop.guard.text, loop.written.text, loop.read.text);
    const std::string error = error_of([&] { Program::compile(source, "loop.tdl"); });
    if (!error.empty()) {
      ASSERT_NE(error.find("[race]"), std::string::npos) << error;
      continue;
    }
    ++accepted;
    for (int64_t s = -3; s <= 4; ++s) {
      for (int64_t k = -2; k <= 3; ++k) {
        ASSERT_FALSE(loop.races(s, k)) << source << " with s = " << s << ", k = " << k;
      }
    }
  }
  EXPECT_GT(accepted, count / 10);
}

}  // namespace
}  // namespace treadle::testing
