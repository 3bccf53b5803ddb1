// `extern fn`, with a provider that lies beside the program.
#include "support/devices.hpp"
#include "support/expectations.hpp"
#include "support/files.hpp"

namespace treadle::testing {
namespace {

constexpr const char* source = R"(
extern "libroutines.so" fn scale_and_sum(n: i64, inout x: [n]f32, factor: f32) -> f32;
extern "libroutines.so" fn weigh(a: i8, b: f32, c: u16, d: f64, e: i32, f: i64, g: bool, h: u8,
                                 i: i16, j: u32, k: f32, l: i64) -> f64;
extern "./libroutines.so" fn negate_both(value: i8, inout other: i32) -> i8;
extern "libroutines.so" fn turn(count: i32, z: [n]c32, inout out: [n]c32);
extern "libroutines.so" fn version() -> i32 { return 1; }
extern "libroutines.so" fn misspelt() -> i32 { return 1; }
extern "libm.so.6" fn ldexp(x: f64, exponent: i32) -> f64;
extern "libabsent.so" fn negated(inout x: [n]f32) -> i64 {
    x = -x;
    return n;
}

test "arrays pass between kernels and the provider" {
    var m: [40, 2]f32;
    var x: [40]f32;
    for round in 0..2 {
        x += 1;
        m[.., 1] += x;
        print("{} {}", scale_and_sum(40, x, 2), scale_and_sum(40, m[.., 1], 3));
    }
    print("{} {}", sum(x), sum(m));
    // prints: 80 120
    // prints: 240 720
    // prints: 240 720
}

test "every kind of argument arrives" {
    print("{}", weigh(-1, 2, 3, 4, 5, 6, true, 8, -9, 1, 2, 3));  // prints: -76543828877
    var other: i32 = 5;
    var out: [2]c32;
    turn(2, [c32(1, 2), c32(3, 4)] * 2, out);
    print("{} {} {} {}", negate_both(7, other), other, out[1], ldexp(3, 4));  // prints: -7 -5 c32(-8, 6) 48
}

test "the body runs only without the provider, and no constant is made of either" {
    var x: [version() * 20]f32;
    x = 1;
    print("{} {} {} {}", negated(x), sum(x), is_provided(version), is_provided(negated));  // prints: 40 -40 true false
}

test "sizes are checked before the call" {
    var x: [40]f32;
    scale_and_sum(41, x, 2);  // fails: the argument `x` has the shape [40], but `[n]f32` needs [41]
}

test "a provider that lacks the function is a fault, body or not" {
    misspelt();  // fails: FOLDER/libroutines.so has no function `misspelt`
}
)";

TEST_ON_DEVICES(Foreign, RoutinesAreCalled) {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.write("main.tdl", source);
  std::filesystem::copy_file(TREADLE_TEST_PROVIDER, path.parent_path() / "libroutines.so");
  std::string expectations = source;
  expectations.replace(expectations.find("FOLDER"), 6, path.parent_path());
  expect_tests_hold(Program::load(path), expectations, device);
}

TEST_ON_DEVICES(Foreign, AMissingProviderIsNamedAtTheCall) {
  const Program program = Program::compile(
      "extern \"libabsent.so\" fn lost();\npub fn f(calls: bool) { if calls { lost(); } }",
      "p.tdl");
  const auto outcome = [&](bool calls) {
    Arguments arguments{{"calls", Value::of(calls)}};
    return error_of([&] { program.call("f", arguments, device); });
  };
  EXPECT_EQ(outcome(false), "");
  EXPECT_TRUE(outcome(true).starts_with(
      "p.tdl:2:36: error: `lost` has no body, and its provider cannot be loaded: libabsent.so"))
      << outcome(true);
}

}  // namespace
}  // namespace treadle::testing
