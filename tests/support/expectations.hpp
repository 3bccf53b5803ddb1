// Running a program's `test` blocks against the comments in them:
//
//   // prints: TEXT               the next line that the test prints
//   // prints in any order: TEXT  the same, and the order of the test's lines is left open
//   // fails: TEXT                the test ends in an error whose message is TEXT; after code, the
//                                 error must also name that line
//
// A test without them must pass and print nothing.
#pragma once

#include <string>

#include "treadle/program.hpp"

namespace treadle::testing {

/// `source` is the text that `program` was made from.
void expect_tests_hold(const Program& program, const std::string& source, const Device& device);

/// The text of the Error that `action` throws, or an empty one.
std::string error_of(const std::function<void()>& action);

}  // namespace treadle::testing
