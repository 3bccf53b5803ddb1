#include "support/expectations.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <optional>

#include "support/files.hpp"

namespace treadle::testing {
namespace {

struct Expectation {
  std::vector<std::string> prints;
  bool is_ordered = true;
  std::string failure;
  std::size_t failing_line = 0;
};

std::optional<std::string> text_after(const std::string& line, std::string_view marker) {
  const std::size_t at = line.find(marker);
  if (at == std::string::npos) return std::nullopt;
  return line.substr(at + marker.size());
}

std::vector<Expectation> expectations_in(const std::string& source) {
  std::vector<Expectation> all;
  std::size_t number = 0;
  for (const std::string& line : lines_of(source)) {
    ++number;
    if (line.starts_with("test \"")) all.emplace_back();
    if (all.empty()) continue;
    Expectation& expected = all.back();
    if (const auto text = text_after(line, "// prints: ")) expected.prints.push_back(*text);
    if (const auto text = text_after(line, "// prints in any order: ")) {
      expected.prints.push_back(*text);
      expected.is_ordered = false;
    }
    if (const auto text = text_after(line, "// fails: ")) {
      expected.failure = *text;
      if (line.find_first_not_of(' ') < line.find("//")) expected.failing_line = number;
    }
  }
  return all;
}

void expect_failure(const std::string& error, const Expectation& expected) {
  if (expected.failure.empty() || error.empty()) {
    EXPECT_EQ(error, expected.failure);
    return;
  }
  const std::string heading = error.substr(0, error.find('\n'));
  EXPECT_EQ(text_after(heading, ": error: ").value_or(heading), expected.failure);
  if (expected.failing_line == 0) return;
  EXPECT_NE(heading.find(fmt::format(".tdl:{}:", expected.failing_line)), std::string::npos)
      << "expected line " << expected.failing_line << " in " << error;
}

}  // namespace

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

void expect_tests_hold(const Program& program, const std::string& source, const Device& device) {
  std::vector<Expectation> expectations = expectations_in(source);
  ASSERT_EQ(expectations.size(), program.tests().size()) << "each `test` must start its line";
  for (std::size_t i = 0; i < expectations.size(); ++i) {
    SCOPED_TRACE("test \"" + program.tests()[i] + "\" on " + device.name());
    Expectation& expected = expectations[i];
    std::vector<std::string> prints;
    const CallOptions options{.print = [&](const std::string& line) { prints.push_back(line); }};
    expect_failure(error_of([&] { program.run_test(i, device, options); }), expected);
    if (!expected.is_ordered) {
      std::sort(prints.begin(), prints.end());
      std::sort(expected.prints.begin(), expected.prints.end());
    }
    EXPECT_EQ(prints, expected.prints);
  }
}

}  // namespace treadle::testing
