// Every .tdl file of this folder, and the examples in the language's reference.
#include "support/devices.hpp"
#include "support/expectations.hpp"
#include "support/files.hpp"

namespace treadle::testing {
namespace {

bool add_files() {
  for (const std::filesystem::path& path : programs_in("tests/language")) {
    add_device_tests("Language", path.stem(), [path](const Device& device) {
      const Program program = Program::load(path);
      ASSERT_FALSE(program.tests().empty());
      expect_tests_hold(program, text_of(path), device);
    });
  }
  return true;
}

/// The other tests of this folder cover the same ground on the back ends.
void expect_reference_examples_to_hold(const Device& device) {
  const std::vector<std::string> blocks = code_blocks(text_of(source_path("docs/language.md")));
  ASSERT_FALSE(blocks.empty());
  for (const std::string& source : blocks) {
    const Program program = Program::compile(source, "example.tdl");
    EXPECT_FALSE(program.tests().empty()) << source;
    expect_tests_hold(program, source, device);
  }
}

const bool files_are_added = add_files();
const bool reference_is_added =
    add_device_tests("Reference", "Examples", expect_reference_examples_to_hold, {"ref"});

TEST_ON_DEVICES(Cache, AChangedImportIsNotStale) {
  const TemporaryFolder folder;
  const std::string path = folder.write("main.tdl", R"(
      import factor;
      pub fn scaled(x: [n]i32) -> [n]i32 { return factor.apply(x); })");
  for (const int factor : {3, 5}) {
    folder.write("factor.tdl",
                 "pub fn apply(x: i32) -> i32 { return x * " + std::to_string(factor) + "; }");
    Arguments arguments{{"x", Value::array(std::vector<std::int32_t>(100, 7))}};
    const Value result = Program::load(path).call("scaled", arguments, device);
    EXPECT_EQ(result.elements<std::int32_t>().back(), 7 * factor);
  }
}

}  // namespace
}  // namespace treadle::testing
