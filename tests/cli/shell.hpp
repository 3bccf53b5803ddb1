// Runs the real binary through the shell, in a folder of the test's own.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>

#include "base/files.hpp"

namespace treadle::cli {

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

class Shell : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ + '/' + name; }
  void write(const std::string& name, std::string_view text) const { write_file(path(name), text); }
  std::string read(const std::string& name) const { return read_file(path(name), 1 << 20); }

  /// `before` is shell text that runs first.
  Outcome treadle(const std::string& words, const std::string& before = "") const {
    const std::string command =
        "cd '" + folder_ + "' && (" + before + " '" TREADLE_BINARY "' " + words + ") >out 2>err";
    const int status = std::system(command.c_str());
    return {WEXITSTATUS(status), read("out"), read("err")};
  }

 private:
  std::string folder_ = testing::TempDir() + "treadle test XXXXXX";
};

inline void expect_output(const Outcome& outcome, const std::string& out) {
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, out);
  EXPECT_EQ(outcome.err, "");
}

inline void expect_failure(const Outcome& outcome, int status, const std::string& part) {
  EXPECT_EQ(outcome.status, status) << part;
  EXPECT_EQ(outcome.out, "");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, part, outcome.err);
}

}  // namespace treadle::cli
