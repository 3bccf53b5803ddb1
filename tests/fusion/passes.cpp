// What array expressions cost, counted in the generated code.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <regex>

#include "support/files.hpp"
#include "treadle/program.hpp"

namespace treadle::testing {
namespace {

std::ptrdiff_t count_of(const std::string& pattern, const std::string& text) {
  const std::regex expression(pattern);
  return std::distance(std::sregex_iterator(text.begin(), text.end(), expression), {});
}

TEST(Fusion, EachFunctionCostsWhatItStates) {
  const Program program = Program::load(source_path("tests/fusion/passes.tdl"));
  ASSERT_FALSE(program.functions().empty());
  for (const Signature& function : program.functions()) {
    const std::string host = program.emit(function.name, EmitTarget::host);
    // A total travels in an array of a few elements, which is not counted.
    const std::string allocation = R"(->allocate\(call, \w+, \D.*)";
    // Zeros are made when they are first used, so never for an array that is only swapped into.
    const std::string fill = R"(->allocate\(call, (\w+), \D.*true(?![^]*->swap\(call, \1))";
    EXPECT_EQ(
        fmt::format("kernels {}, arrays {}, fills {}, copies {}", count_of("->launch", host),
                    count_of(allocation, host), count_of(fill, host), count_of("->copy", host)),
        function.documentation)
        << function.name;
  }
}

TEST(Unrolling, IsAskedOfAGpusCompilerForAShortLoopOverARegisterTile) {
  const auto pragmas = [](const std::string& rounds, EmitTarget target) {
    const std::string source = R"(pub fn f(x: [n, 64, 32]f32) -> [n, 32, 32]f32 {
          var out: [n, 32, 32]f32;
          @team(32)
          parallel s in 0..n {
            parallel t in 0..32 {
              var tile: [32]f32;
              for p in 0..)" + rounds +
                               R"( {
                for j in 0..32 { tile[j] = fma(x[s, p, t], x[s, p, j] + f32(j), tile[j]); }
              }
              for j in 0..32 { out[s, t, j] = tile[j]; }
            }
          }
          return out;
        })";
    return count_of("#pragma unroll.*\n *for", Program::compile(source, "f.tdl").emit("f", target));
  };
  EXPECT_EQ(pragmas("16", EmitTarget::cuda), 1);
  EXPECT_EQ(pragmas("16", EmitTarget::opencl), 1);
  EXPECT_EQ(pragmas("16", EmitTarget::cpu), 0);
  EXPECT_EQ(pragmas("64", EmitTarget::cuda), 0);
  EXPECT_EQ(pragmas("min(n, 16)", EmitTarget::cuda), 0);
}

TEST(Fusion, ALongRunOfLetsCompiles) {
  std::string source = "pub fn f(x: [n]f32) -> f32 {";
  for (int i = 0; i < 2000; ++i) source += "let x = x + 1;";
  const Program program = Program::compile(source + "return sum(x); }", "long.tdl");
  EXPECT_LT(count_of("parallel", program.emit("f", EmitTarget::ir)), 40);
}

TEST(Fusion, APrefixSumIsOneKernelOfBlocksOnCuda) {
  for (const std::string directive : {"", "@team(128)"}) {
    const Program program =
        Program::compile("pub fn f(inout x: [n]u32) { var total: u32 = 0; " + directive +
                             " parallel i in 0..n { x[i] = prefix_add(total, x[i]); } }",
                         "scan.tdl");
    const std::string text = program.explain("f", EmitTarget::cuda);
    EXPECT_EQ(count_of("runs ", text), 1) << text;
    EXPECT_EQ(count_of("within the team, by a scan", text), 1) << text;
  }
}

TEST(Unrolling, FoldsTheElementsOfAConstantTable) {
  const Program program = Program::compile(R"(
      const STEPS: [6, 3]i64 = [[0, 0, 1], [0, 0, 2], [0, 0, 3], [0, 0, 4], [0, 0, 5], [0, 0, 6]];
      pub fn f(x: [n]f32, inout y: [n]f32) {
        parallel i in 0..n {
          @unroll for k in 0..6 { y[i] += x[min(i + STEPS[k, 2], n - 1)]; }
        }
      })",
                                           "table.tdl");
  EXPECT_EQ(count_of("_table", program.emit("f", EmitTarget::cuda)), 0);
}

TEST(Fusion, ADotOfUnpackedWordsIsOneOperation) {
  const Program program = Program::compile(R"(
      pub fn f(a: u32, b: u32) -> i32 { return dot<i32>(bitcast<[4]i8>(a), bitcast<[4]i8>(b)); })",
                                           "bytes.tdl");
  const std::string ir = program.emit("f", EmitTarget::ir);
  EXPECT_EQ(count_of("dot_bytes", ir), 1) << ir;
  EXPECT_EQ(count_of("multiply", ir), 0) << ir;
}

}  // namespace
}  // namespace treadle::testing
