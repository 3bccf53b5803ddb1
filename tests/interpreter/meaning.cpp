// What `--device ref` does beyond what every device must.
#include "support/devices.hpp"
#include "support/expectations.hpp"
#include "support/files.hpp"

namespace treadle::testing {
namespace {

TEST(Interpreter, Meaning) {
  const auto path = source_path("tests/interpreter/meaning.tdl");
  expect_tests_hold(Program::load(path), text_of(path), Device::open("ref"));
}

TEST(Interpreter, ABrokenPromiseShowsBothAccesses) {
  const Program program = Program::compile(R"(test "" {
var x: [4]i64;
@disjoint(x) parallel i in 0..3 {
  x[i] = x[i + 1];
} })",
                                           "case.tdl");
  EXPECT_EQ(error_of([&] { program.run_test(0, Device::open("ref")); }),
            "case.tdl:4:3: error: the promise of `@disjoint` is broken: iteration 1 writes `x[1]`, "
            R"(which iteration 0 reads
    4 |   x[i] = x[i + 1];
      |   ^^^^^^^^^^^^^^^
case.tdl:4:10: note: iteration 0 reads it here
    4 |   x[i] = x[i + 1];
      |          ^^^^^^^^
case.tdl:3:14: note: the iterations of this loop, counted from 0, run at once
    3 | @disjoint(x) parallel i in 0..3 {
      |              ^^^^^^^^^^^^^^^^^^)");
}

}  // namespace
}  // namespace treadle::testing
