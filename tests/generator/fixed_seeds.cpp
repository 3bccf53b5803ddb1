// A few generated programs on each device. For many, run generator_campaign.
#include <algorithm>
#include <regex>

#include "generator/programs/compare.hpp"
#include "generator/programs/draft.hpp"
#include "support/devices.hpp"
#include "support/expectations.hpp"

namespace treadle::generator {
namespace {

constexpr std::uint64_t seeds_for_a_back_end = 10;
constexpr std::uint64_t seeds_for_the_interpreter = 40;

/// Each back end gets seeds of its own, so the passes that they share see more programs.
void expect_agreement(std::uint64_t first_seed, const Device& device) {
  for (std::uint64_t seed = first_seed; seed < first_seed + seeds_for_a_back_end; ++seed) {
    Sample sample = generate(seed);
    const auto disagreement = compare(sample, device);
    if (!disagreement) continue;
    sample.inputs = {sample.inputs[disagreement->input]};
    ADD_FAILURE() << sample.source() << "seed " << seed << " " << disagreement->symptom
                  << "\nto shrink it: generator_campaign " << device.name() << " " << seed << " 1";
  }
}

void expect_parallel_to_match_for(const Device& reference) {
  const std::regex parallel(R"((@\w+(\([^)]*\))?\s*)*parallel )");
  int calls = 0;
  int failures = 0;
  for (std::uint64_t seed = 0; seed < seeds_for_the_interpreter; ++seed) {
    const Sample sample = generate(seed);
    SCOPED_TRACE(sample.source() + "seed " + std::to_string(seed));
    const Program program = Program::compile(sample.source(), "generated.tdl");
    const Program serial =
        Program::compile(std::regex_replace(sample.source(), parallel, "for "), "generated.tdl");
    for (const Input& input : std::span(sample.inputs).first(3)) {
      const Outcome expected = run(serial, input, reference);
      EXPECT_EQ(difference(expected, run(program, input, reference)), "");
      ++calls;
      failures += expected.failed_a_check() ? 1 : 0;
    }
  }
  // Failing calls test the checks, and little else.
  EXPECT_GT(failures, 0);
  EXPECT_LT(failures, calls / 6);
}

void expect_differences_to_show(const Device& reference) {
  const auto outcome = [&](const std::string& body) {
    const std::string source = "pub fn main(seed: u64, n: i64, m: i64) { " + body + " }";
    return run(Program::compile(source, "generated.tdl"), {0, 0, 0}, reference);
  };
  const Outcome zero = outcome(R"(print("{}", 0.0);)");
  const Outcome failure = outcome(R"(print("{}", 1 / n);)");
  EXPECT_EQ(difference(zero, outcome(R"(print("{}", -0.0);)")), "prints: `-0` for `0`");
  EXPECT_EQ(difference(zero, outcome("")), "prints: `` for `0`");
  EXPECT_TRUE(difference(zero, failure).starts_with("fails: "));
  EXPECT_TRUE(difference(failure, zero).starts_with("misses: "));
  EXPECT_TRUE(difference(failure, {{}, "the compiler failed"}).starts_with("fails: "));
}

void expect_shrinking(const Device&) {
  const auto has_parallel = [](const std::string& draft) {
    const std::string source = Sample{draft, {{0, 0, 0}}}.source();
    return source.find("parallel") != std::string::npos &&
           testing::error_of([&] { Program::compile(source, "generated.tdl"); }).empty();
  };
  const std::string draft = generate(1).draft;
  ASSERT_TRUE(has_parallel(draft));
  const std::string least = finished(shrink(draft, has_parallel));
  EXPECT_LE(std::count(least.begin(), least.end(), '\n'), 7) << least;
}

bool add_tests() {
  std::uint64_t first_seed = 0;
  for (const std::string& name : testing::back_ends()) {
    first_seed += 1000;
    const auto test = [first_seed](const Device& device) { expect_agreement(first_seed, device); };
    testing::add_device_tests("Generator", "AgreesWithTheInterpreter", test, {name});
  }
  testing::add_device_tests("Generator", "ParallelMatchesFor", expect_parallel_to_match_for,
                            {"ref"});
  testing::add_device_tests("Generator", "DifferencesShow", expect_differences_to_show, {"ref"});
  return testing::add_device_tests("Generator", "Shrinks", expect_shrinking, {"ref"});
}

const bool tests_are_added = add_tests();

}  // namespace
}  // namespace treadle::generator
