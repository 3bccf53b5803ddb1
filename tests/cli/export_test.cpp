#include "cli/shell.hpp"

namespace treadle::cli {
namespace {

class Export : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    write("2 kinds.tdl", R"(
        pub fn one() -> i32 { return 1; }
        pub fn same<T>(x: T) -> T { return x; }
        pub fn apply(f: fn(i32) -> i32) -> i32 { return f(1); })");
  }
  Outcome run(const std::string& words) const {
    return treadle("export '2 kinds.tdl' -o there " + words);
  }
};

TEST_F(Export, SaysWhatItLeavesOut) {
  const Outcome outcome = run("--to cpp");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err,
            "`same` is left out, as it needs an instance, such as --instance 'same<f32>'\n"
            "`apply` is left out, as it takes a function\n");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "std::int32_t one(", read("there/_2_kinds.hpp"));
}

TEST_F(Export, RefusesWrongInstances) {
  expect_failure(run("--to rust"), 2, "`rust` is neither cpp nor java");
  expect_failure(run("--to cpp --instance same"), 2, "is not like `name<f32, count=4>`");
  expect_failure(run("--to cpp --instance 'same<f32, f32>'"), 2, "has 1 type parameter");
  expect_failure(run("--to cpp --instance 'sane<f32>'"), 1, "`same`");
  expect_failure(run("--to cpp --instance 'same<f16>'"), 2, "f16");
  expect_failure(run("--to cpp --instance 'same<f32, x=1>'"), 2, "`x` is not `const`");
  expect_failure(run("--to cpp --instance 'apply<>'"), 1, "it takes a function");
  EXPECT_FALSE(std::filesystem::exists(path("there")));
}

TEST_F(Export, ReplacesOnlyItsOwnFiles) {
  EXPECT_EQ(run("--to java").status, 0);
  EXPECT_EQ(run("--to java --instance 'same<u8>'").status, 0);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "byte sameU8(byte x)", read("there/_2Kinds.java"));
  write("there/CMakeLists.txt", "mine");
  expect_failure(run("--to java"), 1, "CMakeLists.txt exists, and is not from an export");
  EXPECT_EQ(read("there/CMakeLists.txt"), "mine");
}

TEST_F(Export, RefusesNamesThatJavaWouldConfuse) {
  write("2 kinds.tdl", "pub fn f(a_b: i32, aB: i32) -> i32 { return a_b + aB; }");
  expect_failure(run("--to java"), 1, "two names in `f` would both be `aB` in Java");
  write("2 kinds.tdl", "pub fn f<T>(x: T) {} pub fn f_u32() {}");
  expect_failure(run("--to java --instance 'f<u32>'"), 1, "`f<u32>` and `f_u32` would both be");
}

TEST_F(Export, NamesAProviderWithoutItsFolder) {
  write("libmine.so", "");
  write("all.tdl", R"(extern "libmine.so" fn mine(); pub fn f() { mine(); })");
  expect_output(treadle("export all.tdl --to cpp -o there"), "");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "\"libmine.so\"", read("there/all.avx2.cpp"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "(all_ ", read("there/CMakeLists.txt"));
}

}  // namespace
}  // namespace treadle::cli
