#include "tune/agreement.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "driver/entry.hpp"
#include "tune/sizes.hpp"

namespace treadle::tune {
namespace {

template <class Result>
Result of_function(const std::string& source,
                   const std::function<Result(const ir::Function&)>& ask) {
  driver::FrontEnd front_end;
  front_end.check_module([&](check::Modules & modules) -> auto& {
    return modules.add_text(source, "f.tdl");
  });
  std::vector<Value> values;
  return ask(driver::lower_and_check(front_end.instance_for("f", {}, values, true, {})).normalised);
}

TEST(Agreement, AllowsRoundingOnlyToFloatSums) {
  const auto rounding = [](const std::string& source) {
    return of_function<double>(source, rounding_of);
  };
  EXPECT_EQ(rounding("pub fn f(x: [n]f32) -> [n]f32 { return 2 * x + 1; }"), 0);
  EXPECT_EQ(rounding("pub fn f(x: [n]i32) -> f32 { return f32(sum(x)); }"), 0);
  EXPECT_EQ(rounding("pub fn f(x: [n]f32) -> f32 { return max(x); }"), 0);
  EXPECT_EQ(rounding("pub fn f(x: [n]f32) -> f32 { return sum(x); }"), 3e-5);
  EXPECT_EQ(rounding("pub fn f(x: [n]f64) -> f64 { return sum(x); }"), 1e-11);
}

TEST(Agreement, NamesTheFirstDifference) {
  const auto between = [](auto a, auto b, double rounding) {
    return difference(Value::array(a), Value::array(b), "x", rounding).value_or("none");
  };
  using Reals = std::vector<double>;
  EXPECT_EQ(between(Reals{1e6, 1e6, 1, NAN}, Reals{1e6, 1e6, 1.000001, -NAN}, 1e-11), "none");
  EXPECT_EQ(between(Reals{1e15, 39, 78}, Reals{1e15, 1, 2}, 1e-11), "`x[1]` is 1, not 39");
  EXPECT_EQ(between(Reals{1e6, 1}, Reals{1e6, 1.001}, 1e-11), "`x[1]` is 1.001, not 1");
  EXPECT_EQ(between(Reals{INFINITY, 1}, Reals{INFINITY, 2}, 1e-11), "`x[1]` is 2, not 1");
  EXPECT_EQ(between(Reals{1}, Reals{NAN}, 1e-11), "`x[0]` is nan, not 1");
  EXPECT_EQ(between(Reals{0}, Reals{-0.0}, 0), "`x[0]` is -0, not 0");
  EXPECT_EQ(between(Reals{1}, Reals{1, 2}, 0), "`x` is `[2]f64`, not `[1]f64`");
  EXPECT_EQ(between(std::vector{1000000}, std::vector{1000001}, 1e-3),
            "`x[0]` is 1000001, not 1000000");
}

TEST(Agreement, LetsOnlyThePrintedNumbersMove) {
  const auto between = [](const std::string& a, const std::string& b, double rounding) {
    return difference({a}, {b}, rounding).value_or("none");
  };
  EXPECT_EQ(between("sum -1.0000001e-9 of 3", "sum -1e-9 of 3", 3e-5), "none");
  EXPECT_EQ(between("sum 1.0000001", "sum 1", 0), "it prints `sum 1`, not `sum 1.0000001`");
  for (const char* other : {"sum 2", "sum -8", "sun 8", "sum 8 ", "sum "})
    EXPECT_NE(between("sum 8", other, 3e-5), "none") << other;
}

TEST(Sizes, AreExtentsAndWhatSetsALength) {
  const auto kept = of_function<runtime::Sizes>(
      R"(import random;
         struct Grid { cells: i32, step: f32 }
         fn first(a: [m]f32) -> f32 { return a[0]; }
         pub fn f(x: [n]f32, grid: Grid, radius: f64, seed: u64, limit: f32, count: i64) -> f32 {
             var own: [count]f32;
             var total = first(own);
             parallel i in 0..grid.cells {
                 var rng = random.stream(seed, i);
                 for k in 0..i32(2 * radius) + i32(random.bits(rng) & 3) {
                     if x[k] < limit { total += grid.step; }
                 }
             }
             return total;
         })",
      [](const ir::Function& function) {
        return sizes_that_matter({{"x[0]", 1},
                                  {"grid.cells", 2},
                                  {"grid.step", 3},
                                  {"radius", 4},
                                  {"seed", 5},
                                  {"limit", 6},
                                  {"count", 7}},
                                 function);
      });
  EXPECT_EQ(kept, (runtime::Sizes{{"x[0]", 1}, {"grid.cells", 2}, {"radius", 4}, {"count", 7}}));
}

}  // namespace
}  // namespace treadle::tune
