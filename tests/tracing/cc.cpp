#include "tracing/traced.hpp"

namespace treadle::cli {
namespace {

class Cc : public Traced {
 protected:
  /// The header is reached by two spellings, and the source has a BOM and CRLF.
  void write_project() const {
    std::filesystem::create_directories(path("src/my parts"));
    write("src/my parts/step.hpp", R"(#pragma once
inline void step() {
#pragma treadle region("step")
  std::printf("%s:%d\n", __FILE__, __LINE__);
}
)");
    write("src/main.cpp",
          "\xEF\xBB\xBF#include <cstdio>\r\n#include \"my parts/step.hpp\"\r\n"
          "#include \"../src/my parts/step.hpp\"\r\nint main() {\r\n"
          "#pragma treadle \\\r\n  region(\"main\")\r\n  step();\r\n"
          "  std::printf(\"%s:%d\\n\", __FILE__, __LINE__);\r\n}\r\n");
  }

  void expect_project_builds(const std::string& compiler) {
    write_project();
    const std::string source = read("src/main.cpp");
    expect_output(treadle("cc " + compiler + " -Wall -Werror -g -MMD src/main.cpp -o program"), "");
    EXPECT_EQ(read("src/main.cpp"), source);
    EXPECT_HAS(read("program.d"), "src/main.cpp src/my\\ parts/step.hpp");
    const std::string places = "src/my parts/step.hpp:4\nsrc/main.cpp:8\n";
    expect_output(shell("./program"), places);
    EXPECT_EQ(shell("ldd program").out.find("libtreadle"), std::string::npos);

    EXPECT_EQ(trace().out, places);
    EXPECT_EQ(calls(), (Calls{{"main", 1}, {"main/step", 1}}));
    EXPECT_EQ(site("main").place.line, 5);
    EXPECT_EQ(site("main/step").place.line, 3);
    EXPECT_EQ(profile_.sources.at(site("main/step").place.file), read("src/my parts/step.hpp"));
  }
};

TEST_F(Cc, KeepsPlacesAndDependenciesWithGcc) { expect_project_builds("g++ -std=c++11"); }

TEST_F(Cc, KeepsPlacesAndDependenciesWithClang) {
  if (!has("clang++")) GTEST_SKIP() << "clang++ is not installed";
  expect_project_builds("clang++");
}

TEST_F(Cc, LaunchesCMakesCompiler) {
  write_project();
  write("CMakeLists.txt", "project(p CXX)\nadd_executable(program src/main.cpp)\n");
  const std::string launcher = "'-DCMAKE_CXX_COMPILER_LAUNCHER=" TREADLE_BINARY ";cc'";
  ASSERT_EQ(shell("cmake -B b -G Ninja " + launcher + " && ninja -C b").status, 0);
  EXPECT_HAS(shell("ninja -C b").out, "no work to do");
  ASSERT_EQ(shell("sed -i 's/\"step\"/\"edited\"/' src/*/step.hpp && ninja -C b").status, 0);
  trace("b/program");
  EXPECT_EQ(calls(), (Calls{{"main", 1}, {"main/edited", 1}}));
}

TEST_F(Cc, NamesTheLineOfAFaultThatThePreprocessorReaches) {
  write("a.cpp", "#if 0\n#pragma treadle old\n#endif\nvoid f() {\n#pragma treadle region(f)\n}\n");
  const Outcome outcome = treadle("cc g++ -c a.cpp");
  expect_failure(outcome, 1, "a.cpp:5:2: error: #error treadle: a region takes one name");
  EXPECT_EQ(outcome.err.find("a.cpp:2"), std::string::npos);

  write("a.c", "void f(void) {\n#pragma treadle region(\"f\")\nf();\n}\n");
  expect_failure(treadle("cc gcc -c a.c"), 1, "regions need C++");
}

TEST_F(Cc, SaysWhenItHadNoEffect) {
  write_project();
  EXPECT_HAS(treadle("cc true src/main.cpp").err, "no preprocessor was seen to read src/main.cpp");
  EXPECT_EQ(treadle("cc cat src/main.cpp").out, read("src/main.cpp"));
  expect_failure(treadle("cc"), 2, "a compiler is needed");
  expect_failure(treadle("cc absent++ a.cpp"), 1, "cannot run absent++: No such file");
  EXPECT_HAS(treadle("cc --help").out, "COMPILER_LAUNCHER");
  EXPECT_HAS(treadle("cc g++ --help").out, "Usage: g++");
}

TEST_F(Cc, IsNotNeededForTheMacro) {
  write("a.cpp", R"(#include <treadle/profile.h>
int main() {
  TREADLE_REGION("outer") {
    TREADLE_REGION("inner") return 0;
  }
})");
  expect_output(shell("g++ -Wall -Wextra -Wshadow -Werror -O2 -no-pie -fno-pie -fno-exceptions "
                      "-I'" TREADLE_SOURCE_DIR "/include' a.cpp -o program && ./program"),
                "");
  trace();
  EXPECT_EQ(calls(), (Calls{{"outer", 1}, {"outer/inner", 1}}));
  EXPECT_EQ(site("outer/inner").place, (profile::Place{"a.cpp", 4}));
}

TEST_F(Cc, WorksFromAFolderWithASpace) {
  write_project();
  const Outcome outcome =
      shell("mkdir -p 'my tools/bin' 'my tools/lib' && cp '" TREADLE_BINARY
            "' 'my tools/bin' && cp -r '" TREADLE_BUILD_DIR
            "/lib/treadle' 'my tools/lib' && my*/bin/treadle cc g++ src/main.cpp && "
            "my*/bin/treadle profile --report run.json -- ./a.out");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  read_report();
  EXPECT_EQ(calls(), (Calls{{"main", 1}, {"main/step", 1}}));
}

}  // namespace
}  // namespace treadle::cli
