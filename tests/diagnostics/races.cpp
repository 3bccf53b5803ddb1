// What the race prover accepts. Each loop has twins, one small change away, that it must refuse.
#include <gtest/gtest.h>

#include "support/expectations.hpp"

namespace treadle::testing {
namespace {

struct Twin {
  std::string from;
  std::string to;
};

std::string diagnostics_of_body(const std::string& body) {
  return error_of([&] {
    Program::compile(
        "pub fn f(inout x: [n]f32, inout a: [h, w]f32, source: [_]f32, keys: [_]i64, s: i64, "
        "k: i64) {\n" +
            body +
            "\n}\nfn each(inout v: [n]f32, from: fn(i64) -> i64) { parallel i in 0..n { v[i] = 2 * "
            "v[from(i)]; } }",
        "races.tdl");
  });
}

void expect_proved(const std::string& body, const std::vector<Twin>& twins) {
  EXPECT_EQ(diagnostics_of_body(body), "");
  for (const Twin& twin : twins) {
    std::string changed = body;
    const std::size_t at = changed.find(twin.from);
    ASSERT_NE(at, std::string::npos) << twin.from;
    changed.replace(at, twin.from.size(), twin.to);
    const std::string error = diagnostics_of_body(changed);
    EXPECT_NE(error.find("[race]"), std::string::npos) << changed << "\n" << error;
  }
}

TEST(Races, Tiles) {
  expect_proved("parallel b in 0..n / 32 { for t in 0..32 { x[b * 32 + t] = 1; } }",
                {{"0..32", "0..=32"}, {"* 32", "* 31"}});
  expect_proved("parallel b in 0..n / s, t in 0..s { x[b * s + t] = 1; }",
                {{"0..s", "0..s + 1"}, {"* s", "* (s - 1)"}});
  expect_proved("parallel b in 0..n by s { for i in b..min(b + s, n) { x[i] = 1; } }",
                {{"b + s", "b + s + 1"}, {"in b..", "in b - 1.."}});
  expect_proved("parallel b in 0..n / s { x[b * s..(b + 1) * s] = 1; }", {{"..(b", "..=(b"}});
  expect_proved(R"(parallel b in 0..n by 16 {
                     let size = min(16, n - b);
                     x[b..b + size][i64(u32(keys[b] >> 3) % u32(size))] = x[b..b + size][keys[b] % 5];
                   })",
                {{"min(16", "min(17"}});
  expect_proved(R"(parallel row in 0..h by s, column in 0..w by k {
                     parallel i in 0..s, j in 0..k {
                       if row + i < h && column + j < w { a[row + i, column + j] = 1; }
                     }
                   })",
                {{"0..s,", "0..=s,"}, {"0..k {", "0..=k {"}});
}

TEST(Races, FlatIndices) {
  expect_proved("parallel y in 0..h, i in 0..w { x[y * w + i] = 1; }", {{"0..w", "0..=w"}});
  expect_proved("parallel z in 0..k, y in 0..h, i in 0..w { x[(z * h + y) * w + i] = 1; }",
                {{"0..h", "0..=h"}, {"0..w", "0..=w"}});
  expect_proved(
      "parallel z in 1..=k, y in 1..=k, i in 1..=k { x[(z * (k + 2) + y) * (k + 2) + i] = 1; }",
      {{"y in 1..=k", "y in 1..=k + 3"}, {"i in 1..=k", "i in 1..=k + 3"}});
  expect_proved("parallel i in 0..h * w { a[i / w, i % w] = 1; }", {{"% w", "% (w - 1)"}});
  expect_proved("parallel i in 0..n { a[i >> 3, i & 7] = 1; }", {{"& 7", "& 3"}});
  expect_proved("parallel i in 0..n { x[i % s * k + i / s] += 1; }", {{"+= 1", "= 1"}});
  expect_proved("parallel y in 0..s { reshape(x, s, k)[y] = 1; }", {{"[y]", "[y / 2]"}});
  expect_proved("parallel t in 0..s { for i in t..n by s { x[i] = 1; } }", {{"0..s", "0..=s"}});
}

TEST(Races, ReshapedTiles) {
  expect_proved("parallel b in 0..n / s { reshape(x[b * s..b * s + s], h, w) = 1; }",
                {{"b * s + s]", "b * s + s + 1]"}});
  expect_proved(
      "parallel y in 0..h by s, i in 0..w by k { reshape(a[y..y + s, i..i + k], k, s) = 1; }",
      {{"by s", "by s - 1"}, {"by k", "by k - 1"}});
}

TEST(Races, FlattenedArrays) {
  expect_proved("let flat = h * w; parallel i in 0..flat { reshape(a, flat)[i] = 1; }",
                {{"[i]", "[i / 2]"}});
  for (const std::string view :
       {"a, h * w", "transpose(a), h * w", "a[1..], (h - 1) * w", "cube, k * h * w"}) {
    expect_proved("var cube: [k, h, w]f32; each(reshape(" + view + "), |i| i);",
                  {{"|i| i", "|i| i / 2"}});
  }
}

TEST(Races, AnAccumulatedValueMayAssignToOtherVariables) {
  expect_proved("var c = 0; var top = 0; parallel i in 0..n { top = max(top, prefix_add(c, 1)); }",
                {{"prefix_add(c,", "prefix_add(top,"}});
  expect_proved(
      "parallel i in 0..n { var c = i; var j = i; x[j] = x[j] + f32(prefix_add(c, 1)); x[j / 2] += "
      "1; }",
      {{"prefix_add(c,", "prefix_add(j,"}});
}

TEST(Races, AnOwnedElementOfAVectorThroughACall) {
  expect_proved("var v: [4]i64; let at = |j| v[j]; parallel i in 0..4 { v[i] = at(i) + 1; }",
                {{"at(i)", "at(3 - i)"}});
}

TEST(Races, BesideAnAssociativeFunction) {
  expect_proved(R"(var z = c32(1);
                   parallel y in i64(u8(k))..h, i in clamp(s, 0, 8)..w {
                     z *= c32(a[y, w - 1 - i], 1);
                     a[y, w - 1 - i] = 0;
                   })",
                {{"a[y, w - 1 - i], 1", "a[y, w - 2 - i], 1"}});
}

TEST(Races, RedBlackSweeps) {
  const std::string update = "a[y, i] = a[y - 1, i] + a[y + 1, i] + a[y, i - 1] + a[y, i + 1];";
  expect_proved("parallel y in 1..h - 1, i in 1..w - 1 { if (y + i) % 2 == k { " + update + " } }",
                {{"a[y - 1, i]", "a[y - 1, i + 1]"}, {"(y + i)", "y"}, {"== k", "<= k"}});
  expect_proved(
      "parallel y in 1..h - 1, i in 1..w - 1 { if (y + i + k) & 1 == 0 { " + update + " } }",
      {{"a[y, i + 1]", "a[y, i + 2]"}});
  expect_proved(
      "parallel y in 1..h - 1 { parallel i in 1 + (y + k) % 2..w - 1 by 2 { " + update + " } }",
      {{"by 2", "by 1"}, {"(y + k)", "k"}});
  expect_proved("parallel i in 1 + k..n - 1 by 2 { x[i] = x[i - 1] + x[i + 1]; }",
                {{"i + 1", "i + 2"}});
}

TEST(Races, StockhamStage) {
  expect_proved(R"(parallel j in 0..n / 2 {
                     let base = j / s * 2 * s + j % s;
                     x[base] = source[j] + source[j + n / 2];
                     x[base + s] = source[j] - source[j + n / 2];
                   })",
                {{"base + s", "base + s + 1"}, {"base + s", "base + s - 1"}, {"2 * s", "s"}});
  expect_proved(R"(for stage in 0..k {
                     let span = 1 << stage;
                     parallel j in 0..n / 4 {
                       let rest = j % span;
                       for part in 0..4 { x[(j - rest) * 4 + rest + part * span] = source[j]; }
                     }
                   })",
                {{"0..4", "0..5"}, {"* 4", "* 3"}});
  expect_proved(R"(parallel j in 0..n / 2 {
                     let span = 1 << k;
                     let base = ((j >> k) << k) * 2 + (j & (span - 1));
                     x[base] = source[j];
                     x[base + span] = source[j];
                   })",
                {{"span - 1", "span - 2"}, {"base + span", "base + span + 1"}});
  expect_proved(R"(var span: i32 = 1;
                   while span < n {
                     parallel j in 0..i32(n) / 2 {
                       let (block, rest) = (j / span, j % span);
                       x[2 * block * span + rest] = source[j];
                       x[(2 * block + 1) * span + rest] = source[j];
                     }
                     span *= 2;
                   })",
                {{"block + 1", "block + 2"}});
  expect_proved(R"(parallel p in 0..k, q in 0..s {
                     x[q + s * (2 * p)] = source[q + s * p];
                     x[q + s * (2 * p + 1)] = source[q + s * (p + k)];
                   })",
                {{"0..s", "0..=s"}, {"2 * p + 1", "2 * p + 2"}});
}

TEST(Races, ButterfliesInPlace) {
  expect_proved(R"(parallel j in 0..n / 2 {
                     let low = 2 * j - j % s;
                     let (p, q) = (x[low], x[low + s]);
                     x[low] = p + q;
                     x[low + s] = p - q;
                   })",
                {{"x[low + s])", "x[low + s + 1])"}});
  expect_proved("parallel i in 0..n / 2 { swap(x[i], x[n - 1 - i]); }", {{"- 1 - i", "- 3 - i"}});
  expect_proved("parallel y in 0..h, i in 0..w { if i < y { swap(a[y, i], a[i, y]); } }",
                {{"i < y", "i <= y + 1"}});
  expect_proved("parallel i in 0..s { x[i] += x[i + s]; }", {{"0..s", "0..=s"}});
}

TEST(Races, DoubleBuffers) {
  expect_proved(R"(for t in 0..k {
                     parallel i in 1..w - 1 { a[(t + 1) % 2, i] = a[t % 2, i - 1] + a[t % 2, i + 1]; }
                   })",
                {{"t + 1", "t + 2"}});
  expect_proved(R"(var now = 0;
                   for t in 0..k {
                     parallel i in 1..w { a[1 - now, i] = a[now, i - 1]; }
                     now = 1 - now;
                   })",
                {{"1 - now,", "2 - now,"}});
  expect_proved("parallel i in 1..w { a[k ^ 1, i] = a[k, i - 1]; }", {{"k ^ 1", "k | 1"}});
  expect_proved("parallel i in 1..s { x[(1 - k) * s + i] = x[k * s + i - 1]; }",
                {{"i - 1]", "i - 2]"}, {"(1 - k)", "(2 - k)"}});
}

TEST(Races, TrailingUpdateOfLu) {
  expect_proved(R"(for p in 0..h {
                     parallel i in p + 1..h, j in p + 1..w { a[i, j] -= a[i, p] * a[p, j]; }
                   })",
                {{"i in p + 1", "i in p"}, {"j in p + 1", "j in p"}});
  expect_proved(R"(parallel i in k + 1..h {
                     a[i, k] /= a[k, k];
                     a[i, k + 1..] -= a[i, k] * a[k, k + 1..];
                   })",
                {{"k + 1..h", "k..h"}});
  expect_proved(R"(parallel i in k + s..h, j in k + s..w {
                     for p in k..k + s { a[i, j] -= a[i, p] * a[p, j]; }
                   })",
                {{"k..k + s", "k..=k + s"}});
}

TEST(Races, Guards) {
  expect_proved("parallel i in 0..n { if i == k { x[0] = 1; } }", {{"i == k", "i <= k"}});
  expect_proved("parallel i in 0..n { if i % 2 == 1 { continue; } x[i / 2] = 1; }",
                {{"% 2", "% 3"}});
  expect_proved("parallel i in 0..n { if i != k { x[i] -= x[k]; } }", {{"!= k", "!= k + 1"}});
  expect_proved("assert(s > 0); parallel i in 0..k { x[i * s] = 1; }", {{"s > 0", "s >= 0"}});
  expect_proved("parallel i in 0..n { x[i + keys[0]] = 1; }", {{"keys[0]", "keys[i]"}});
}

TEST(Races, NarrowIndicesWrap) {
  expect_proved("parallel i in 0..256 { x[u8(i)] = 1; }", {{"256", "257"}});
  expect_proved("parallel i in u8(0)..128 { x[i * 2] = 1; }", {{"128", "129"}});
  expect_proved("parallel i in i32(0)..i32(n) { x[i * 2] = 1; }", {{"i * 2", "i << 31"}});
}

TEST(Races, Accumulations) {
  expect_proved("parallel i in 0..n { x[keys[i]] += 1; x[0] -= 2; }",
                {{"-= 2", "*= 2"}, {"-= 2", "= 2"}, {"+= 1", "+= x[1]"}, {"+= 1", "/= 2"}});
  expect_proved("var top: f32 = 0; parallel i in 0..n { top = max(x[i], top); }",
                {{"max(x[i], top)", "x[i] - top"}, {"top); }", "top); x[i] = top; }"}});
  expect_proved(R"(parallel y in 0..h {
                     var total: f32 = 0;
                     parallel i in 0..w { total += a[y, i]; }
                     parallel i in 0..w { a[y, i] /= total; }
                   })",
                {{"total += ", "total = "}, {"/= total", "/= a[y, 0]"}});
}

TEST(Races, PrefixSums) {
  expect_proved("var c = 0; parallel i in 0..n { x[i] = f32(prefix_add(c, keys[i])); }",
                {{"f32(prefix", "f32(c + prefix"}, {"keys[i])); }", "keys[i])); c += 1; }"}});
  expect_proved("var c: [9]i32; parallel i in 0..n { x[i] = f32(prefix_add(c[keys[i]], 1)); }",
                {{"f32(prefix", "f32(c[0] + prefix"}, {"1)); }", "1)); c[8] = 0; }"}});
}

TEST(Races, SlotsFromACounterDoNotOverlap) {
  expect_proved("var c = 0; parallel i in 0..n { if keys[i] > 0 { x[prefix_add(c, 1)] = 1; } }",
                {{"c, 1", "c, 0"},
                 {"c, 1", "c, keys[i] - 1"},
                 {"1)]", "1) / 2]"},
                 {"c = 0", "c: u8 = 0"},
                 {"= 1; }", "= 1; } else { let _ = prefix_add(c, -1); }"}});
  expect_proved(R"(var c: i32 = 0;
                   parallel i in 0..n {
                     let keep = keys[i] > 0;
                     let slot = prefix_add(c, i32(keep));
                     if keep { x[slot] = 1; }
                   })",
                {{"if keep", "if !keep"}, {"x[slot] = 1;", "x[slot] = x[slot + 1];"}});
  expect_proved(R"(var c = 0;
                   parallel i in 0..n {
                     let count = max(keys[i], 0);
                     let first = prefix_add(c, count);
                     for j in 0..count { x[first + j] = 1; }
                   })",
                {{"0..count", "0..=count"}, {"max(keys[i], 0)", "keys[i]"}});
  expect_proved("var c: [h]i64; parallel i in 0..n { a[keys[i], prefix_add(c[keys[i]], 1)] = 1; }",
                {{"a[keys[i],", "a[0,"}});
  expect_proved(R"(var c = 0;
                   parallel y in 0..h {
                     var seen: [n]i32;
                     parallel i in 0..w { seen[atomic_add(c, 1)] = 1; }
                     let _ = atomic_add(c, 2);
                   })",
                {{"c, 2", "c, -2"}, {"atomic_add(c, 1)", "atomic_max(c, 1)"}});
}

TEST(Races, Atomics) {
  expect_proved(R"(var t: [n]i32;
                   parallel i in 0..n {
                     let old = atomic_cas(t[keys[i]], 0, 1) + atomic_min(t[0], 5);
                     x[i] = f32(old + atomic_load(t[1]));
                   })",
                {{"atomic_load(t[1])", "t[1]"}, {"x[i] =", "t[2] += 1; x[i] ="}});
  expect_proved("var t: [n]i32; parallel i in 1..n { t[i] = atomic_add(t[0], 1); }",
                {{"1..n", "0..n"}});
}

TEST(Races, Promises) {
  expect_proved("@disjoint(x) parallel i in 0..n { x[keys[i]] = a[0, 0]; }",
                {{"(x)", "(a)"}, {"= a[0, 0]", "= 1; a[0, 0] = 1"}});
  expect_proved("@disjoint(a) parallel y in 0..h { parallel i in 0..w { a[keys[y], i] = 1; } }",
                {{", i]", ", keys[i]]"}});
}

TEST(Races, MessagesShowBothUsesAndTheWayOut) {
  const auto expect_parts = [](const std::string& body, const std::vector<std::string>& parts) {
    const std::string error = diagnostics_of_body(body);
    for (const std::string& part : parts) EXPECT_NE(error.find(part), std::string::npos) << error;
  };
  expect_parts("var c = 0; parallel i in 0..n { x[i] = f32(prefix_add(c, 1) + c); }",
               {":2:44: error: one iteration takes a prefix sum of `c` while another reads it",
                ":2:63: note: the other reads it here", "use only `prefix_add` on it"});
  expect_parts("var c = 0; parallel i in 0..n { c += 1; let _ = atomic_max(c, i); }",
               {":2:33: error: one iteration accumulates into `c` while another atomically uses it",
                ":2:49: note: the other atomically uses it here", "`atomic_load` reads"});
  expect_parts("var seen = false; parallel i in 0..n { seen = true; }", {"`found |= c`"});
  expect_parts("parallel i in 0..n { x[keys[i]] = 1; }", {"say so with `@disjoint(x)`"});
}

}  // namespace
}  // namespace treadle::testing
