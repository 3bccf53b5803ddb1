// The `test` blocks of the library and of this folder's .tdl files, and the examples in the
// library's reference.
#include "support/devices.hpp"
#include "support/expectations.hpp"
#include "support/files.hpp"

namespace treadle::testing {
namespace {

bool add_files() {
  for (const std::filesystem::path& path : programs_in("tests/library")) {
    const auto test = [path](const Device& device) {
      const Program program = Program::load(path);
      ASSERT_FALSE(program.tests().empty());
      expect_tests_hold(program, text_of(path), device);
    };
    // Those files are slow to compile, and other tests run the same code on each device.
    const bool is_for_ref = path.stem() == "exact" || path.stem() == "wrappers";
    add_device_tests("Library", path.stem(), test,
                     is_for_ref ? std::vector<std::string>{"ref"} : every_device());
  }
  return true;
}

bool add_modules() {
  for (const std::filesystem::path& path : programs_in("lib")) {
    const std::string text = text_of(path);
    // The modules that the reference describes must have tests. Their parts may.
    if (!text.starts_with("///") && text.find("\ntest \"") == std::string::npos) continue;
    add_device_tests("Module", path.stem(), [path, text](const Device& device) {
      const Program program = Program::load(path);
      ASSERT_FALSE(program.tests().empty());
      expect_tests_hold(program, text, device);
    });
  }
  return true;
}

const bool files_are_added = add_files() && add_modules();

TEST_ON_DEVICES(Library, TheExamplesOfTheReferenceHold) {
  const std::vector<std::string> blocks = code_blocks(text_of(source_path("docs/library.md")));
  ASSERT_FALSE(blocks.empty());
  for (const std::string& block : blocks) {
    expect_tests_hold(Program::compile(block, "library.md"), block, device);
  }
}

}  // namespace
}  // namespace treadle::testing
