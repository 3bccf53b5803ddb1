#include "mcml/output.hpp"

#include <gtest/gtest.h>

#include "mcml/fixtures.hpp"

namespace treadle::mcml {
namespace {

/// The result of `simulate` that has the numbers of a file.
Value result_of(Sections sections) {
  const auto total = [&](int index) {
    return Value::record({"value"}, {Value::of(sections["RAT"][index])});
  };
  const auto both_sides = [&](const std::string& suffix) {
    std::vector<double> numbers = sections["Rd" + suffix];
    for (const double number : sections["Tt" + suffix]) numbers.push_back(number);
    return Value::array(numbers);
  };
  return Value::record(
      {"specular", "diffuse", "absorbed", "transmitted", "absorbed_by_layer", "absorbed_z",
       "absorbed_rz", "escaping_r", "escaping_a", "escaping_ra"},
      {Value::of(sections["RAT"][0]), total(1), total(2), total(3), Value::array(sections["A_l"]),
       Value::array(sections["A_z"]), Value::array(sections["A_rz"]), both_sides("_r"),
       both_sides("_a"), both_sides("_ra")});
}

TEST(Output, HasTheOriginalsBytesForTheSameNumbers) {
  for (const std::string name :
       {"01_skin633", "03_giovanelli", "04_glass_tissue_glass", "10_multirun_b", "10_multirun_c"}) {
    std::string original = reference_output(name);
    const std::size_t time_line = original.find("# User time:");
    // The skin took just under 18 s, so its hours round down.
    const double seconds = std::stod(original.substr(time_line + 12, 9)) - 0.1;
    original.insert(original.find('\n', time_line), " Origin.");
    EXPECT_EQ(
        format_output(reference_run(name), result_of(sections_of(original)), seconds, "Origin."),
        original);
  }
}

TEST(Output, TheFlagBChangesOnlyTheFirstLetter) {
  mcml::Run run = reference_run("10_multirun_c");
  const Value result = result_of(sections_of(reference_output("10_multirun_c")));
  const std::string text = format_output(run, result, 0, "");
  run.marked_binary = true;
  EXPECT_EQ(format_output(run, result, 0, ""), "B" + text.substr(1));
}

}  // namespace
}  // namespace treadle::mcml
