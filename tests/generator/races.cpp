// Whatever the race prover accepts, the interpreter finds free of races.
#include "generator/programs/mutants.hpp"
#include "support/devices.hpp"

namespace treadle::generator {
namespace {

constexpr std::uint64_t pattern_count = 300;
constexpr std::uint64_t mutant_count = 800;

void expect_patterns_to_be_proved(const Device&) {
  for (std::uint64_t seed = 0; seed < pattern_count; ++seed) {
    const Sample sample = access_pattern(seed);
    const Verdict verdict = judge(sample);
    EXPECT_TRUE(verdict.is_accepted) << sample.source();
    EXPECT_EQ(verdict.race, "") << sample.source();
  }
}

void expect_no_accepted_mutant_to_race(const Device&) {
  std::uint64_t accepted = 0;
  std::uint64_t racing = 0;
  for (std::uint64_t seed = 0; seed < mutant_count; ++seed) {
    const Sample sample = mutant(seed);
    const Verdict verdict = judge(sample);
    EXPECT_FALSE(verdict.is_accepted && !verdict.race.empty())
        << sample.source() << "mutant " << seed << " is accepted, but\n"
        << verdict.race;
    accepted += verdict.is_accepted ? 1 : 0;
    racing += verdict.race.empty() ? 0 : 1;
  }
  // Otherwise the mutants would say little about where the prover draws its line.
  EXPECT_GT(accepted, mutant_count / 5);
  EXPECT_GT(racing, mutant_count / 5);
}

void expect_the_watcher_to_see_each_kind(const Device&) {
  const auto race_in = [](const std::string& body) {
    const std::string race =
        judge({"pub fn main(seed: u64 = 0, n: i64 = 0, m: i64 = 0) { var t = 0; "
               "var x: [9]i64; parallel i in 0..n { " +
                   body + " } }",
               {{0, 4, 0}}})
            .race;
    const std::size_t start = race.find("iteration");
    return race.empty() ? "" : race.substr(start, race.find('\n') - start);
  };
  EXPECT_EQ(race_in("t += i; x[i / 2] *= 2;"), "");
  EXPECT_EQ(race_in("x[i] = atomic_add(t, 1) + atomic_max(t, i);"), "");
  EXPECT_EQ(race_in("t += i; t *= 2;"), "iteration 1 writes `t`, which iteration 0 writes");
  EXPECT_EQ(race_in("x[i] = t; t += 1;"), "iteration 1 reads `t`, which iteration 0 writes");
  EXPECT_EQ(race_in("x[i] = prefix_add(t, 1); if i == 3 { t += 1; }"),
            "iteration 3 writes `t`, which iteration 0 writes");
  EXPECT_EQ(race_in("parallel j in 0..2 { x[i] = j; }"),
            "iteration 1 writes `x[0]`, which iteration 0 writes");
}

const bool races_are_added =
    testing::add_device_tests("Mutants", "PatternsAreProved", expect_patterns_to_be_proved,
                              {"ref"}) &&
    testing::add_device_tests("Mutants", "NoneThatIsAcceptedRaces",
                              expect_no_accepted_mutant_to_race, {"ref"}) &&
    testing::add_device_tests("Mutants", "TheWatcherSeesEachKind",
                              expect_the_watcher_to_see_each_kind, {"ref"});

}  // namespace
}  // namespace treadle::generator
