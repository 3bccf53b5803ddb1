// How loops are mapped, as `treadle explain` tells it.
#include <gtest/gtest.h>

#include "support/files.hpp"
#include "treadle/program.hpp"

namespace treadle::testing {
namespace {

void expect_facts(const std::string& text, const std::vector<std::string>& facts) {
  for (const std::string& fact : facts) EXPECT_PRED_FORMAT2(::testing::IsSubstring, fact, text);
}

std::string explained(const std::string& source, EmitTarget target = EmitTarget::cuda) {
  return Program::compile(source, "p.tdl").explain("f", target);
}

TEST(Explain, TeamsKeepTilesOnChipAndTotalsInRegisters) {
  const Program program = Program::load(source_path("examples/teams.tdl"));
  const std::string product = program.explain("matmul", EmitTarget::cuda);
  expect_facts(product, {"as teams of 32 threads", "`a_tile` on chip", "`total` in registers"});
  EXPECT_PRED_FORMAT2(::testing::IsNotSubstring, "checks", product);
  expect_facts(program.explain("blend", EmitTarget::cuda), {"a tile of `b` on chip"});
  expect_facts(program.explain("softmax", EmitTarget::cpu),
               {"with its inner loops on", "`top` within the team", "too short"});
}

TEST(Explain, NamesRefillAccumulationsAndChecks) {
  const Program program = Program::load(source_path("examples/walk.tdl"));
  expect_facts(program.explain("rings", EmitTarget::cuda),
               {"refills", "`visits` on chip", "`steps` in registers", "checks      `visits["});
}

TEST(Explain, NamesGathersAndArraysThatDoNotFit) {
  expect_facts(explained(R"(pub fn f(x: [n]f32, order: [n]i32, inout out: [n]f32) {
        @team(64) parallel r in 0..n {
          var row: [n]f32;
          parallel i in 0..n { row[i] = x[order[i]]; }
          out[r] = row[n - 1 - r];
        }
      })"),
               {"teams of 64", "`row` in device memory", "gathers     `x` at 4:"});
}

TEST(Explain, SaysWhyALoopRunsInOrder) {
  expect_facts(
      explained(R"(pub fn f(inout x: [n]i32) { @serial parallel i in 0..n { x[i] = 1; } })"),
      {"in order on the host, as it is `@serial`"});
  expect_facts(explained("pub fn f(x: i32) -> i32 { return x; }"), {"All of it runs on the host"});
}

TEST(Explain, NamesTheLinesThatFuse) {
  expect_facts(explained(R"(pub fn f(x: [n]f32) -> f32 {
        let doubled = 2 * x;
        let shifted = doubled + 1;
        return sum(shifted);
      })"),
               {"fuses       lines 2, 3"});
}

TEST(Residence, TheHostReadsNothingBetweenTheStepsOfASolver) {
  const std::string source = R"(pub fn f(inout x: [n]f32, p: [n]f32, steps: i32) {
        var last = dot(x, x);
        for step in 0..steps {
          x += last / dot(p, x) * p;
          let next = dot(x, x);
          x *= exp(-next / last);
          last = next;
        }
      })";
  const Program program = Program::compile(source, "p.tdl");
  expect_facts(program.explain("f", EmitTarget::cuda), {"its scalars stay on the device"});
  EXPECT_PRED_FORMAT2(::testing::IsNotSubstring, "waits", program.explain("f", EmitTarget::cuda));
  expect_facts(explained("pub fn f(x: [n]f32) -> f32 { return sum(x); }"), {"waits"});
}

}  // namespace
}  // namespace treadle::testing
