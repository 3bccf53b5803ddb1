// Every diagnostic with its name, place and message, and the index of them in the documentation.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <regex>
#include <set>

#include "support/expectations.hpp"
#include "support/files.hpp"

namespace treadle::testing {
namespace {

struct Case {
  std::string name;
  std::string source;  ///< on one line, with `$` before the place to report
  std::string message;
};

std::string in_function(const std::string& body) {
  return "struct P { x: i32, y: i32 } "
         "fn f(x: [n]f32, inout y: [n]f32, k: i32, u: u32) { " +
         body + " }";
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

/// `count` declarations, in which {0} is the number of each and {1} that of the next.
std::string chain(const std::string& pattern, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += fmt::format(fmt::runtime(pattern), i, i + 1);
  return all;
}

std::vector<Case> syntax_cases() {
  return {
      {"bad-character", in_function("let a = $~k;"), "unexpected character `~`"},
      {"bad-character", "const $\xC3\xA9 = 1;", "unexpected byte 0xC3"},
      {"bad-character", in_function(R"(print("a$\q");)"), "unknown escape"},
      {"bad-character", "$\xFF\xFE", "the file is UTF-16"},
      {"bad-number", "const A = $1.0f;", "`1.0f` is not a number"},
      {"bad-number", "const A = $0x;", "`0x` is not a number"},
      {"unclosed-text", "test $\"open", "this text is not closed on its line"},
      {"unclosed-text", "$/* open", "this comment is never closed"},
      {"syntax", in_function("let a = $;"), "expected a value, found `;`"},
      {"syntax", in_function("let a = 0 < k $< 3;"), "comparisons cannot be chained"},
      {"syntax", in_function("if k $= 1 {}"), "expected `{`, found `=`"},
      {"syntax", in_function("for v in x ${}"), "expected `..`, found `{`"},
      {"syntax", "fn f() ${ let a = 1;", "this `{` is never closed"},
      {"syntax", "fn f() { let a = 1$\n}", "expected `;` at the end of this statement"},
      {"syntax", "$var a = 1;",
       "expected `fn`, `struct`, `const`, `tune`, `import` or `test`, found `var`"},
      {"too-deep", "const A = " + repeated("(", 256) + "$" + repeated("(", 100000),
       "the source nests more than 256 levels deep"},
  };
}

std::vector<Case> name_cases() {
  return {
      {"unknown-name", in_function("let a = $z;"), "unknown name `z`"},
      {"unknown-name", in_function("let a = $squirt(x);"), "unknown function `squirt`"},
      {"unknown-name", in_function("var a: $int;"), "unknown type `int`"},
      {"unknown-name", in_function("for i in 0..n {} let a = $i;"), "unknown name `i`"},
      {"unknown-name", "import random; const A = $random.dice(6);",
       "the module `random` has no `dice`"},
      {"unknown-module", "import $absent;",
       "there is no `absent.tdl` beside this file or in the library"},
      {"private-name", "import random; const A = $random.mix(1);",
       "`mix` is private to the module `random`"},
      {"duplicate-name", "fn f() {} const $f = 1;", "`f` is already defined"},
      {"duplicate-name", "fn f(a: i32, $a: i32) {}", "there is already a parameter `a`"},
      {"duplicate-name", "struct S { a: i32, $a: i32 }", "there is already a field `a`"},
      {"duplicate-name", in_function("let p = P { x: 1, $x: 2 };"), "the field `x` is given twice"},
      {"unknown-field", in_function("let a = $x.length;"), "`[_]f32` has no field `length`"},
      {"unknown-field", in_function("let a = $(1, 2).2;"), "`(i64, i64)` has no field `2`"},
      {"missing-field", in_function("let p = $P { x: 1 };"), "the field `y` of `P` has no value"},
      {"not-a-function", in_function("let a = $x(1);"), "`x` is not a function"},
      {"recursion", "fn $f() { g(); } fn g() { f(); }", "`f` calls itself"},
      {"recursion", "const $A = A + 1;", "`A` is defined in terms of itself"},
      {"recursion", "struct $S { inner: S }", "`S` is defined in terms of itself"},
  };
}

std::vector<Case> type_cases() {
  return {
      {"type-mismatch", in_function("let a: i16 = $k;"), "expected `i16`, found `i32`"},
      {"type-mismatch", in_function("if $k {}"), "expected `bool`, found `i32`"},
      {"type-mismatch", in_function("y[$1.5] = 0;"), "expected an integer, found `f64`"},
      {"type-mismatch", in_function("y[0] = $x;"), "expected `f32`, found `[_]f32`"},
      {"type-mismatch", in_function("let (a, b) = $k;"),
       "expected a tuple of 2 parts, found `i32`"},
      {"type-mismatch", in_function("let a = $\"text\";"), "expected a value"},
      {"type-mismatch", in_function("let a = $f;"), "`f` is not a value"},
      {"type-mismatch", in_function("let a = $i32 { x: 1 };"), "`i32` is not a struct"},
      {"type-mismatch", in_function("let a = $if k > 0 { 1 };"),
       "an `if` that gives a value needs an `else`"},
      {"type-mismatch", in_function("$return 1;"), "`f` has no result"},
      {"mixed-types", in_function("let a = x[0] * $k;"), "cannot combine `f32` with `i32`"},
      {"mixed-types", in_function("let a = x[0] * $f64(k);"), "cannot combine `f32` with `f64`"},
      {"mixed-types", in_function("let a = u + $n;"), "cannot combine `u32` with `i64`"},
      {"mixed-types", in_function("let a = k * $0.5;"), "cannot combine `i32` with a float"},
      {"bad-operand", in_function("let a = $x[0] ^ 2;"), "`^` takes integers or bools, not `f32`"},
      {"bad-operand", in_function("let a = sqrt($k);"), "`sqrt` takes floats, not `i32`"},
      {"literal-range", in_function("let a = u + $-1;"), "-1 does not fit in `u32`"},
      {"literal-range", "const A: f32 = $1e39;", "1e39 does not fit in `f32`"},
      {"literal-range", "const A = $18446744073709551616;",
       "18446744073709551616 does not fit in 64 bits"},
      {"cannot-infer", in_function("let a = $[];"), "the type of this empty array is not known"},
      {"cannot-infer", in_function("let a = $bitcast(k);"),
       "`bitcast` needs the type of its result"},
      {"cannot-infer", "fn g<T>() -> T { return 0; } const A = $g();",
       "nothing here settles the type `T` of `g`"},
      {"argument-count", in_function("let a = $clamp(k, 1);"),
       "`clamp` takes 3 arguments, but has 2 here"},
      {"argument-count", in_function("let a = $abs<i32>(k);"), "`abs` takes no types"},
      {"argument-count", in_function("let a = $sum<i32, i32>(x);"), "`sum` takes at most one type"},
      {"argument-count", in_function("let a = $is_nan<f32, f32>(1);"),
       "`is_nan` has 1 type parameters, but is given 2 types"},
      {"too-many-indices", in_function("let a = $x[0, 1];"),
       "`[_]f32` takes at most 1 index, but has 2 here"},
      {"too-many-indices", in_function("let a = $len(x, 1);"), "`[_]f32` has no axis 1"},
      {"shape-mismatch", in_function("let a = $[1, 2] + [1, 2, 3];"),
       "arrays of 2 and 3 elements along one axis cannot be combined"},
      {"bad-size", in_function("var a: [$1 - 2]u8;"), "an array cannot have the size -1"},
      {"bad-size", in_function("var a: $[_]u8;"), "a variable without a value needs every size"},
      {"bad-size", in_function("let a = [$x, x];"),
       "the elements of an array need a constant size"},
      {"bad-size", in_function("parallel i in 0..n { let a = $if k > 0 { x } else { y }; }"),
       "inside a `parallel`, the size of this value cannot depend on the path taken"},
      {"bad-size", "struct S { a: $[_]u8 }", "a field of a struct needs a constant size"},
      {"bad-size", "struct $S {}", "a struct needs a field"},
      {"bad-size", "fn g($a: [2]i64, b: [a[0]]u8) {}",
       "a parameter's size cannot depend on the elements of an array"},
      {"not-constant", in_function("const A = $k;"), "this value must be known at compile time"},
      {"constant-failed", "const A = $1 / 0;",
       "this constant cannot be computed: division by zero"},
      {"constant-failed", "fn spin() -> i64 { while true {} } const A = $spin();",
       "this constant cannot be computed: it takes too many steps"},
  };
}

std::vector<Case> statement_cases() {
  return {
      {"not-assignable", in_function("$x[0] = 1;"),
       "cannot assign to `x[0]`: `x` is a read-only parameter"},
      {"not-assignable", in_function("let a = 1; $a += 1;"),
       "cannot assign to `a`: `a` was declared with `let`"},
      {"not-assignable", in_function("for i in 0..n { $i = 0; }"),
       "cannot assign to `i`: `i` is a loop variable"},
      {"not-assignable", in_function("swap(y, $x + 1);"),
       "cannot swap `x + 1`: it is not a variable or a part of one"},
      {"shared-inout", "fn g(inout a: [n]u8, b: [n]u8) {} fn h(inout a: [n]u8) { g(a, $a); }",
       "`a` shares elements with the `inout` argument `a`"},
      {"unused-value", in_function("$k + 1;"), "this value is not used"},
      {"missing-return", "fn $g(k: i32) -> i32 { if k > 0 { return 1; } }",
       "`g` can reach its end without returning `i32`"},
      {"misplaced-jump", in_function("$continue;"), "`continue` stands outside any loop"},
      {"misplaced-jump", in_function("parallel i in 0..n { $break; }"),
       "`break` cannot leave a `parallel`"},
      {"misplaced-jump", in_function("parallel i in 0..n { while true { $return; } }"),
       "`return` cannot leave a `parallel`"},
      {"dependent-range", in_function("for i in 0..n, $j in 0..i {}"),
       "the ranges of one loop cannot depend on each other"},
      {"bad-format", in_function("print($k);"), "expected text in quotes"},
      {"bad-format", in_function("print($\"{} {}\", k);"), "the text has 2 `{}` for 1 values"},
      {"bad-format", in_function("print(\"{}\", $x);"), "a message shows at most 30 numbers"},
      {"bad-directive", in_function("$@quick {}"), "unknown directive `@quick`"},
      {"bad-directive", in_function("$@unfilled var a: i32;"),
       "`@unfilled` stands before the `var` of an array that has no value"},
      {"bad-directive", in_function("$@serial for i in 0..n {}"),
       "`@serial` stands before a `parallel`"},
      {"bad-directive", in_function("$@team(100) parallel i in 0..n {}"),
       "`@team` takes a power of two up to 1024"},
      {"race", in_function("parallel i in 0..n { $y[0] = x[i]; }"),
       "two iterations may both write an element of `y`"},
      {"race", in_function("parallel i in 1..n { $y[i] = y[i - 1]; }"),
       "one iteration writes an element of `y` while another reads it"},
      {"race", in_function("var s: f32; parallel i in 0..n { $s += x[i]; y[i] = s; }"),
       "one iteration accumulates into `s` while another reads it"},
      {"race", in_function("var s: f32; parallel i in 0..n { $s += 1; s *= 2; }"),
       "one iteration accumulates into `s` while another accumulates into it with a different "
       "operator"},
      {"too-large", in_function("var a: $[1, 1, 1, 1, 1, 1, 1, 1, 1]u8;"),
       "a type has at most 8 axes and 1024 fields in all"},
      {"too-large", "fn g() -> [70000]u8 { var a: [70000]u8; return a; } const A = $g();",
       "a constant has at most 65536 elements"},
      {"too-deep", chain("const A{0} = A{1}; ", 128) + "const $A128 = 1;",
       "definitions use each other more than 128 levels deep"},
  };
}

std::vector<Case> function_cases() {
  const std::string apply = "fn apply(x: f32, g: fn(f32) -> f32) -> f32 { return g(x); } ";
  const std::string joins =
      "@associative fn last(a: f32, b: f32) -> f32 { return b; } "
      "@associative fn lasts(a: [2]f32, b: [2]f32) -> [2]f32 { return b; } "
      "@associative fn first(a: f32, b: f32) -> f32 { return a; } ";
  const auto in_loop = [&](const std::string& body) {
    return joins + in_function("var s: f32; parallel i in 0..n { " + body + " }");
  };
  return {
      {"syntax", "struct S { g: $fn(f32) }", "expected a type, found `fn`"},
      {"type-mismatch", apply + "const A = apply(1, $2);", "expected a function, found `i64`"},
      {"type-mismatch", apply + "const A = apply(1, |v| $v > 0);", "expected `f32`, found `bool`"},
      {"type-mismatch", apply + "const A = apply(1, |$v: i32| 1);", "expected `i32`, found `f32`"},
      {"type-mismatch", in_function("var g = $|v| v;"), "expected a value"},
      {"type-mismatch", in_function("let g = |v| v; let a = $g + 1;"), "`g` is not a value"},
      {"argument-count", apply + "const A = apply(1, $|a, b| a);",
       "this function takes 2 arguments, but is called with 1"},
      {"duplicate-name", "const A = reduce([1], 0, |a, $a| a);",
       "there is already a parameter `a`"},
      {"unknown-name", "fn h(g: fn(f32) -> f32) -> f32 { return g(1) + $z; }", "unknown name `z`"},
      {"not-assignable", apply + in_function("let a = apply(1, |v| { $y[0] = v; v });"),
       "cannot assign to `y[0]`: a lambda only reads the variables around it"},
      {"misplaced-jump", apply + "const A = apply(1, |v| { $return v; });",
       "`return` cannot stand in a lambda"},
      {"recursion", apply + "fn $h(x: f32) -> f32 { return apply(x, h); }", "`h` calls itself"},
      {"shared-inout",
       "fn h(inout a: [n]f32, g: fn(i64) -> f32) {} " + in_function("h(y, $|i| y[i]);"),
       "`|i| y[i]` shares elements with the `inout` argument `y`"},
      {"bad-size", in_function("let a = reduce(reshape(x, 1, n), $x, |a, b| a);"),
       "`reduce` needs items of constant size, with at most 32 numbers"},
      {"bad-directive", "$@associative fn h(a: f32, b: i32) -> f32 { return a; }",
       "`@associative` stands before a function of two values with the type of its result"},
      {"bad-directive", "$@associative fn h(a: [40]u8, b: [40]u8) -> [40]u8 { return a; }",
       "`@associative` needs a type of at most 32 numbers"},
      {"bad-directive", "$@commutative fn h(a: u8, b: u8) -> u8 { return a; }",
       "`@commutative` goes with `@associative`"},
      {"bad-directive", in_function("$@associative {}"), "`@associative` stands before a function"},
      {"race", in_loop("$s = last(s, x[i]); y[i] = s;"),
       "one iteration accumulates into `s` while another reads it"},
      {"race", in_loop("$y[i % 2] = last(y[i % 2], x[i]); s += y[0];"),
       "one iteration accumulates into `y` while another reads it"},
      {"race", in_loop("$s = last(s, x[i]); s = first(s, 1);"),
       "one iteration accumulates into `s` while another accumulates into it with a different "
       "function"},
      {"race",
       joins + in_function("var m: [2, 2]f32; parallel i in 0..n { $m[0] = lasts(m[0], [x[i], 1]); "
                           "m[.., 0] = lasts(m[.., 0], [1, 1]); }"),
       "one iteration accumulates into `m` while another accumulates into a part that may overlap"},
      {"race", in_loop("s = last(s, x[i]); $y[i / 2] = 1;"),
       "two iterations may both write an element of `y`"},
      {"syntax", "extern $fn h();", "expected the provider in quotes, found `fn`"},
      {"syntax", R"(extern "c", $fn h();)", "expected the provider in quotes, found `fn`"},
      {"bad-distributed", in_function("@distributed parallel i in 0..n { $y[i] = 1; }"),
       "a `@distributed` loop may only read and accumulate, but this one writes `y`"},
      {"bad-distributed",
       in_function("@distributed parallel i in 0..n { y[i] += 1; assert($y[i] > 0); }"),
       "a `@distributed` loop may only read and accumulate, but this one both reads and "
       "accumulates into `y`"},
      {"bad-distributed",
       in_function("parallel j in 0..n { @distributed $parallel i in 0..n { } }"),
       "a `@distributed` loop cannot stand inside another `parallel`"},
      {"bad-extern", R"(extern "c" fn $h<T, U>(x: T, y: U);)",
       "an `extern fn` has at most one type parameter"},
      {"bad-extern", R"(@symbol(f32, "a") extern "c" fn $h<T>(x: T); fn f() { h(1); })",
       "`h` has no symbol for `i64`"},
      {"bad-extern", R"(@symbol("a") $@symbol("b") extern "c" fn h();)",
       "an `extern fn` has one `@symbol` for each type"},
      {"bad-directive", R"($@symbol(f32, "a") extern "c" fn h();)",
       "`@symbol` takes a name in quotes"},
      {"bad-directive", "$@cuda fn h() {}", "`@cuda` stands before an `extern fn`"},
      {"bad-extern", R"(@once extern "c" fn h(x: $[2]f32);)",
       "an `extern fn` that runs `@once` takes only scalars"},
      {"bad-extern", in_function("parallel i in 0..n { let t = $device.threads; }"),
       "`device.threads` is known only on the host"},
      {"bad-extern", R"(extern "c" fn h() -> $[2]f32;)",
       "an `extern fn` gives one scalar or nothing"},
      {"bad-extern", R"(extern "c" fn h(p: $(i32, i32));)",
       "an `extern fn` takes scalars and arrays of numbers"},
      {"bad-extern", R"(extern "c" fn h()" + chain("a{0}: f32, ", 8) + "$b: f64);",
       "an `extern fn` has at most 24 parameters, 8 of them floats"},
      {"bad-extern", R"(extern "c" fn h(); )" + in_function("parallel i in 0..n { $h(); }"),
       "`h` is an `extern fn`, which runs only on the host"},
      {"bad-extern", in_function("let a = is_provided($f);"),
       "`is_provided` takes the name of an `extern fn`"},
      {"not-constant", R"(extern "c" fn h() -> i32 { return 1; } const A = $h();)",
       "this value must be known at compile time"},
  };
}

std::vector<Case> number_cases() {
  return {
      {"mixed-types", in_function("let a = c32(1) * $c64(1);"), "cannot combine `c32` with `c64`"},
      {"mixed-types", in_function("let a = c32(1) * $k;"), "cannot combine `c32` with `i32`"},
      {"type-mismatch", in_function("y[0] = $c32(1);"), "expected `f32`, found `c32`"},
      {"type-mismatch", in_function("let a = f32($c32(1));"),
       "expected a real number, found `c32`"},
      {"type-mismatch", in_function("let a = f32(1, $2);"), "`f32` has no imaginary part"},
      {"bad-operand", in_function("let a = $c32(1) < 2;"), "`<` takes real numbers, not `c32`"},
      {"bad-operand", in_function("let a = $erf(c32(1));"), "`erf` takes floats, not `c32`"},
      {"unknown-field", in_function("let a = $c32(1).real;"), "`c32` has no field `real`"},
      {"unknown-field", in_function("var a: $i32.Complex;"), "`i32` has no type `Complex`"},
      {"bad-operand", in_function("let a = $abs_diff_bytes(k, k);"),
       "`abs_diff_bytes` takes words of `u32`, not `i32`"},
      {"type-mismatch", in_function("let a = bitcast<[3]u8>($u);"),
       "expected a number of 24 bits, found `u32`"},
      {"bad-operand", in_function("let a = atomic_min($y[0], 1);"),
       "`atomic_min` takes an integer of 32 or 64 bits, not `f32`"},
      {"no-choice", "tune A in [1, 2]; tune B in [3, 4] where $A + B > 6;",
       "no combination of choices meets this condition and the others"},
      {"not-constant", "const A = $device.lanes;", "this value must be known at compile time"},
  };
}

std::vector<Case> all_cases() {
  std::vector<Case> all;
  for (const auto& part : {syntax_cases(), name_cases(), type_cases(), statement_cases(),
                           function_cases(), number_cases()}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

std::string diagnostics_of(const std::string& source) {
  return error_of([&] { Program::compile(source, "case.tdl"); });
}

void add_matches(const std::string& text, const std::regex& pattern, std::set<std::string>& names) {
  for (std::sregex_iterator match(text.begin(), text.end(), pattern), end; match != end; ++match) {
    names.insert((*match)[1]);
  }
}

TEST(Diagnostics, HaveTheirNamePlaceAndMessage) {
  for (Case& test : all_cases()) {
    const std::size_t place = test.source.find('$');
    ASSERT_NE(place, std::string::npos) << test.source;
    const std::string error = diagnostics_of(test.source.erase(place, 1));
    EXPECT_EQ(error.substr(0, error.find('\n')),
              fmt::format("case.tdl:1:{}: error: {} [{}]", place + 1, test.message, test.name));
  }
}

TEST(Diagnostics, TheSourceTheIndexAndTheTestsAgree) {
  std::set<std::string> thrown;
  const std::regex construction(R"re(Diagnostic(?: \w+)?[({]\s*"([a-z-]+)")re");
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("src"))) {
    if (entry.is_regular_file()) add_matches(text_of(entry.path()), construction, thrown);
  }
  std::set<std::string> listed;
  add_matches(text_of(source_path("docs/diagnostics.md")), std::regex(R"(\n\| `([a-z-]+)` \|)"),
              listed);
  std::set<std::string> tested;
  for (const Case& test : all_cases()) tested.insert(test.name);
  EXPECT_EQ(listed, thrown);
  EXPECT_EQ(tested, thrown);
}

TEST(Diagnostics, TheExampleInTheIndexIsReal) {
  const std::string page = text_of(source_path("docs/diagnostics.md"));
  const std::string error = diagnostics_of(code_blocks(page).at(0));
  EXPECT_NE(page.find("```text\n" + error + "\n```"), std::string::npos) << error;
}

TEST(Diagnostics, EachDeclarationIsReportedOnce) {
  EXPECT_EQ(diagnostics_of("fn f() { let total = 1; let b = totl; }\r\n"
                           "fn g() { f(); }\r\n"
                           "/* \xC3\xA9 */ const A: u8 = 256;\r\n"),
            R"(case.tdl:1:33: error: unknown name `totl` [unknown-name]
    1 | fn f() { let total = 1; let b = totl; }
      |                                 ^^^^
hint: did you mean `total`?
case.tdl:3:23: error: 256 does not fit in `u8` [literal-range]
    3 | /* é */ const A: u8 = 256;
      |                       ^^^
hint: `u8` holds 0 to 255)");
}

TEST(Diagnostics, HintsAnswerHabitsFromOtherLanguages) {
  const auto expect_hint = [](const std::string& body, const std::string& hint) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, hint, diagnostics_of(in_function(body)));
  };
  expect_hint("let a = 2 * PI;", "did you mean `math.PI`, with `import math;`?");
  expect_hint("let a = sorted(x);", "did you mean `sort.sorted`, with `import sort;`?");
  expect_hint("let orders = 1; let a = order;", "did you mean `orders`?");
  expect_hint("print(\"{:.3}\", k);", "with no name, width or precision");
}

TEST(Diagnostics, AFaultInAGenericFunctionNamesTheCall) {
  const std::string error =
      diagnostics_of("fn root<T>(x: T) -> T { return sqrt(x); }\nconst A = root(u8(4));");
  EXPECT_TRUE(error.starts_with("case.tdl:1:37: error: `sqrt` takes floats, not `u8`")) << error;
  EXPECT_NE(error.find("case.tdl:2:11: note: in this call of `root`"), std::string::npos) << error;
}

TEST(Diagnostics, ProgramsThatExplodeAreRefused) {
  const auto expect_refusal = [](const std::string& source, const std::string& message) {
    const std::string error = diagnostics_of(source);
    EXPECT_NE(error.find(message), std::string::npos) << error;
  };
  expect_refusal(chain("fn step{0}() {{ step{1}(); step{1}(); }}", 40) + "fn step40() {}",
                 "with its calls expanded, the function has over 500000 operations [too-large]");
  expect_refusal(chain("fn step{0}(const k: i64) {{ step{1}(2 * k); step{1}(2 * k + 1); }}", 40) +
                     "fn step40(const k: i64) {} fn g() { step0(0); }",
                 "the program needs over 20000 instances of functions [too-large]");
  expect_refusal(chain("fn step{0}() -> i64 {{ return " + repeated("-", 200) + "step{1}(); }}", 9) +
                     "fn step9() -> i64 { return 1; }",
                 "with its calls, the source nests over 1024 levels deep [too-deep]");
  expect_refusal("const A = 1" + repeated(" + 1", 100000) + ";",
                 "the source nests more than 256 levels deep [too-deep]");
  expect_refusal(in_function("let t = (1, 1);" + repeated("let t = (t, t);", 40)),
                 "a type has at most 8 axes and 1024 fields in all [too-large]");
}

TEST(Diagnostics, UnrollingPastItsLimitIsRefused) {
  const auto heading = [](const std::string& loops) {
    const std::string source =
        "pub fn f(inout x: [n]i64) { parallel i in 0..n {\n" + loops + " { x[i] *= x[i] + j; }" +
        repeated("}", static_cast<int>(std::count(loops.begin(), loops.end(), '{'))) + " } }";
    const std::string error =
        error_of([&] { Program::compile(source, "case.tdl").emit("f", EmitTarget::cuda); });
    return error.substr(0, error.find('\n'));
  };
  const std::string refusal =
      ": error: unrolled, this loop would have over 65536 operations [too-large]";
  EXPECT_EQ(heading("@unroll for j in 0..100"), "");
  EXPECT_EQ(heading("@unroll for j in 0..1 << 62"), "case.tdl:2:9" + refusal);
  EXPECT_EQ(heading("@unroll for k in 0..1000, j in 0..1000"), "case.tdl:2:9" + refusal);
  EXPECT_TRUE(
      heading(repeated("@unroll for k in 0..4 { ", 40) + "for j in 0..n").ends_with(refusal));
}

}  // namespace
}  // namespace treadle::testing
