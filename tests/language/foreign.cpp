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

@symbol(f32, "nextafterf") @symbol(f64, "nextafter")
extern "libabsent.so", "libm.so.6" fn next<T>(x: T, toward: T) -> T;
@once @symbol("take_ticket")
extern "libroutines.so" fn ticket(kind: i32, inout negated: i64) -> i32;
@strided
extern "libroutines.so" fn add_block(h: i32, w: i32, a: [h, w]f32, inout b: [h, w]f32,
                                     inout last: f32) -> i32;

test "a block passes where it lies, and a transposed one as a copy" {
    var m: [4, 5]f32;
    parallel i in 0..4, j in 0..5 {
        m[i, j] = f32(10 * i + j);
    }
    var last: f32;
    let two = version();
    print("{} {}", add_block(two, 3, m[..two, 1..4], m[1..][1.., 2..], last), last);  // prints: 55 47
    print("{}", add_block(2, 2, transpose(m[..2, ..2]), m[2.., ..2], last));  // prints: 25
    print("{}", m[2..]);  // prints: [[20, 31, 23, 25, 27], [31, 42, 43, 45, 47]]
}

test "the type chooses the symbol, in the first provider that loads" {
    print("{} {}", next(f32(1), 2), next(1.0, 2));  // prints: 1.0000001 1.0000000000000002
}

test "a routine that runs once repeats its outcome for the same arguments" {
    var negated = 0;
    for kind in 0..4 {
        print("{} {}", ticket(i32(kind % 2), negated), negated);
    }
    // prints: 1 -1
    // prints: 2 -2
    // prints: 1 -1
    // prints: 2 -2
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

TEST_ON_DEVICES(Foreign, BodiesRunWhenVendorLibrariesAreOff) {
  const Program program = Program::compile(
      "extern \"libm.so.6\" fn cbrt(x: f64) -> f64 { return -1; }\n"
      "pub fn f() -> f64 { return cbrt(8); }",
      "p.tdl");
  Arguments none;
  EXPECT_EQ(program.call("f", none, device).as<double>(), 2);
  EXPECT_EQ(program.call("f", none, device.without_vendor()).as<double>(), -1);
  EXPECT_EQ(program.call("f", none, device, {.uses_vendor = false}).as<double>(), -1);
  if (!device.backend()) return;
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "`cbrt` of libm.so.6", program.explain("f", device));
  EXPECT_EQ(program.explain("f", device.without_vendor()),
            "libm.so.6 is not used, as vendor libraries are turned off\n\n"
            "All of it runs on the host.\n");
}

TEST_ON_DEVICES(Foreign, ACudaRoutineWorksBetweenKernelsInTheirMemory) {
  const Program program = Program::compile(R"(
@cuda @symbol("cuMemcpyDtoDAsync_v2")
extern "libcuda.so.1" fn copy(inout target: [n]i32, source: [n]i32, bytes: i64, stream: u64) -> i32;
pub fn f(n: i64) -> i32 {
    var source: [n]i32;
    var target: [n]i32;
    source += 3;
    assert(copy(target, source, 4 * n, 0) == 0);
    return sum(target);
}
pub fn is_there() -> bool { return is_provided(copy); })",
                                           "p.tdl");
  const bool is_cuda = device.name().starts_with("cuda");
  Arguments none;
  EXPECT_EQ(program.call("is_there", none, device).as<bool>(), is_cuda);
  Arguments length{{"n", Value::of(std::int64_t{1000})}};
  const auto copy = [&] { EXPECT_EQ(program.call("f", length, device).as<std::int32_t>(), 3000); };
  EXPECT_EQ(error_of(copy),
            is_cuda
                ? ""
                : "p.tdl:8:12: error: `cuMemcpyDtoDAsync_v2` has no body, and needs a CUDA device");
}

TEST_ON_DEVICES(Foreign, TheHostKnowsItsThreads) {
  const Program program = Program::compile("pub fn f() -> i64 { return device.threads; }", "p.tdl");
  Arguments none;
  EXPECT_EQ(program.call("f", none, Device::open(device.name(), 3)).as<std::int64_t>(),
            device.name().starts_with("cpu") ? 3 : 1);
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
