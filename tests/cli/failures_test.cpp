// Signals, full disks, damaged caches and missing compilers.
#include <csignal>
#include <set>
#include <thread>

#include "base/drafts.hpp"
#include "base/scratch_folder.hpp"
#include "cli/shell.hpp"

namespace treadle::cli {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

class Failures : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    fs::create_directory(path(place));
    write("p.tdl",
          "pub fn ends(n: i64) -> (first: u8, all: [n]u8) { var x: [n]u8; return (7, x); }");
  }

  Names names_in(const std::string& folder) const {
    Names names;
    for (const auto& entry : fs::directory_iterator(path(folder)))
      names.insert(entry.path().filename());
    return names;
  }

  /// With the cache and the temporary files in `place`.
  Outcome compile(const std::string& before = "") const {
    return treadle(
        "run p.tdl n=1 --device cpu --threads 1",
        "export TMPDIR=\"$PWD/$(echo -*)\"; export XDG_CACHE_HOME=\"$TMPDIR\";" + before);
  }

  Outcome compile_with(const std::string& script) const {
    write("cxx", "#!/bin/sh\n" + script + '\n');
    fs::permissions(path("cxx"), fs::perms::owner_all);
    // A compiler that starts after the command has ended has another parent, so `$PPID` won't do.
    return compile(R"(TREADLE_CXX=./cxx sh -c 'export COMMAND=$$; exec "$0" "$@"')");
  }

  const std::string place = "-a b'c\"d;é $LIB";
  const std::string answer = "first = 7\nall = [0]\n";
};

TEST_F(Failures, ASignalOnAnyThreadRemovesEveryTemporary) {
  write(place + "/kept", "older");
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    const auto write_until_ended = [&] {
      std::signal(signal, SIG_DFL);
      setenv("TMPDIR", path(place).c_str(), 1);
      const ScratchFolder scratch("for a test");
      fs::create_directories(scratch / "inner/innermost");
      Drafts drafts;
      drafts.add(path(place + "/kept"), "newer");
      // One that ends meanwhile must not take the protection with it.
      write_file(scratch / "inner/file", "");
      std::thread([&] { raise(signal); }).join();
    };
    EXPECT_EXIT(write_until_ended(), testing::KilledBySignal(signal), "");
    EXPECT_EQ(names_in(place), Names{"kept"});
    EXPECT_EQ(read(place + "/kept"), "older");
  }
}

TEST_F(Failures, AHostKeepsItsOwnSignals) {
  const sighandler_t earlier = std::signal(SIGINT, SIG_IGN);
  Drafts drafts;
  drafts.add(path("new"), "whole");
  raise(SIGINT);
  drafts.commit();
  EXPECT_EQ(read("new"), "whole");
  EXPECT_EQ(std::signal(SIGINT, earlier), SIG_IGN);
  EXPECT_EQ(std::signal(SIGTERM, SIG_DFL), SIG_DFL);
}

TEST_F(Failures, ASignalWhileCompilingLeavesNothing) {
  EXPECT_EQ(compile_with("kill -TERM $COMMAND").status, 128 + SIGTERM);
  EXPECT_EQ(names_in(place), Names{"treadle"});
  EXPECT_EQ(names_in(place + "/treadle"), Names());
}

TEST_F(Failures, AMissingOrFailingCompilerIsNamed) {
  expect_failure(compile("PATH=/absent"), 1, "cannot find the C++ compiler `g++`: install");
  expect_failure(compile("TREADLE_CXX='ccache g++'"), 1, "one program without arguments");
  expect_failure(compile_with("kill -KILL $$"), 1, "cxx was ended by signal 9");
  expect_failure(compile_with("echo no space; exit 1"), 1, "no space");
  expect_failure(compile_with("exit 0"), 1, "cxx failed on generated code");
  EXPECT_EQ(names_in(place), Names{"treadle"});
}

TEST_F(Failures, ADamagedOrUnusableCacheCostsOnlyTime) {
  // The loader would expand the `$LIB` in the name, and so the code cannot be loaded from there.
  const std::string elsewhere = "TMPDIR=\"$PWD\"";
  expect_output(compile(elsewhere), answer);
  const std::string entry = place + "/treadle/" + *names_in(place + "/treadle").begin();
  const std::string whole = read(entry);
  std::string flipped = whole;
  flipped[1] ^= 1;
  for (const std::string& damaged : {whole.substr(0, whole.size() / 2), flipped}) {
    write(entry, damaged);
    expect_output(compile(elsewhere), answer);
    EXPECT_TRUE(read(entry).starts_with("\177ELF") && read(entry).size() > whole.size() / 2);
  }
  fs::permissions(path(place + "/treadle"), fs::perms::all);
  const Outcome shared = compile(elsewhere);
  EXPECT_EQ(shared.out, answer);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "not being cached: other users can write", shared.err);
}

TEST_F(Failures, TheFilesOfAResultAreReplacedTogether) {
  write("first.json", "older");
  expect_failure(
      treadle("run p.tdl n=1e5 --device ref -o first=first.json -o all=all.npy", "ulimit -f 8;"), 1,
      "cannot write all.npy: File too large");
  EXPECT_EQ(read("first.json"), "older");
  EXPECT_EQ(names_in("."), (Names{place, "err", "first.json", "out", "p.tdl"}));
}

TEST_F(Failures, AnOutputThatIsStandardOutputIsAddedTo) {
  write("log", "older\n");
  fs::create_symlink("/dev/stdout", path("shown.json"));
  expect_output(treadle("run p.tdl n=1 --device ref -o first=shown.json >>log"), "");
  EXPECT_EQ(read("log"), "older\n7\nall = [0]\n");
}

TEST_F(Failures, BadOutputsAreRefusedBeforeAnythingIsCompiled) {
  const auto refuses = [&](const std::string& words, int status, const std::string& part) {
    expect_failure(treadle(words, "TREADLE_CXX=absent"), status, part);
  };
  write("a.json", "[[2]]");
  refuses("matrix inverse a.json --report a.json", 1, "it would replace the input a.json");
  refuses("matrix inverse a.json -o b.json --report b.json", 1, "another output goes to b.json");
  EXPECT_EQ(read("a.json"), "[[2]]");
  fs::create_symlink("later.json", path("link.json"));
  refuses("run p.tdl n=1 -o first=link.json -o all=later.json", 1, "another output goes to");
  refuses("export absent.tdl --to cpp -o a.json/code", 1, "into a.json/code: Not a directory");
  refuses("nowcast --demo -o a.json", 1, "cannot write into a.json: Not a directory");
  for (const std::string renderer : {"volume", "water", "raytrace"})
    refuses(renderer + " --demo -o grey.pgm", 2, "a .pgm holds no colours");
}

}  // namespace
}  // namespace treadle::cli
