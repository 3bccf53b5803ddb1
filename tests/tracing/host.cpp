#include "profile/collector.hpp"
#include "tracing/traced.hpp"

namespace treadle::cli {
namespace {

using Host = Traced;

TEST_F(Host, FollowsEveryWayOutOfARegion) {
  build(R"(#include <csetjmp>
#include <cstdio>
std::jmp_buf back;
int early(int i) {
#pragma treadle region("early")
  {
    if (i == 0) return 1;
    throw 2;
  }
}
int depth(int n) {
#pragma treadle region("recursive")
  return n == 0 ? 0 : depth(n - 1) + 1;
}
int main() {
  int sum = 0;
  if (setjmp(back)) return 9;
#pragma treadle region("loop")
  for (int i = 0; i < 9; ++i) {
    if (i % 2 == 0)
#pragma treadle region("even")
      sum += 10;
    else
#pragma treadle region("odd")
      continue;
    if (i == 4)
#pragma treadle region("last")
      break;
  }
  for (int i = 0; i < 2; ++i)
#pragma treadle region("try")
    try {
      sum += early(i);
    } catch (int thrown) {
#pragma treadle region("catch")
      sum += thrown;
    }
#pragma treadle region("if")
#pragma treadle region("\"twice\" <é>")
  if (sum < 0) sum = 0; else sum += depth(5);
#pragma treadle region("jump")
  if (!setjmp(back))
#pragma treadle region("abandoned")
    std::longjmp(back, 1);
#pragma treadle region("print")
  std::printf("%d\n", sum);
})");
  EXPECT_EQ(trace().out, "38\n");
  EXPECT_EQ(calls(), (Calls{{"loop", 1},
                            {"loop/even", 3},
                            {"loop/odd", 2},
                            {"loop/last", 1},
                            {"try", 2},
                            {"try/early", 2},
                            {"try/catch", 1},
                            {"if", 1},
                            {"if/\"twice\" <é>", 1},
                            {"if/\"twice\" <é>/recursive", 6},
                            {"jump", 1},
                            {"jump/abandoned", 1},
                            {"print", 1}}));
  EXPECT_EQ(notes(), "");
  for (const profile::Site& inner : profile_.sites) {
    EXPECT_GT(inner.times.host, 0) << inner.name;
    EXPECT_LE(inner.times.host, profile_.sites[std::max(inner.parent, 0)].times.host) << inner.name;
  }
}

TEST_F(Host, PassesOnStatusStreamsAndSignals) {
  const Outcome outcome = trace("sh -c 'cat; echo fault >&2; exit 7'", "echo input |");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.out, "input\n");
  EXPECT_TRUE(outcome.err.starts_with("fault\n"));
  EXPECT_EQ(profile_.command, "sh -c 'cat; echo fault >&2; exit 7'");
  EXPECT_HAS(notes(), "No region was entered");

  const Outcome as_json = treadle("profile --json -- echo words");
  EXPECT_EQ(as_json.err, "words\n");
  EXPECT_TRUE(as_json.out.starts_with('{'));

  // The signal is sent to `treadle` alone, by a third process.
  EXPECT_EQ(trace("sh -c 'sh -c \"kill $PPID\"; exec sleep 60'").status, 128 + SIGTERM);
  EXPECT_HAS(notes(), "ended by signal 15");
  expect_failure(treadle("profile -- ./absent"), 1, "cannot run ./absent: No such file");
}

TEST_F(Host, KeepsWhatPrecededACrashOrAnExit) {
  build(R"(#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
int main(int, char** words) {
#pragma treadle region("open")
  {
    for (int i = 0; i < 3; ++i)
#pragma treadle region("done")
      usleep(10000);
    raise(atoi(words[1]));
    exit(3);
  }
})");
  for (const int signal : {SIGSEGV, SIGKILL, 0}) {
    const Outcome outcome = trace("./program " + std::to_string(signal), "ulimit -c 0;");
    EXPECT_EQ(outcome.status, signal != 0 ? 128 + signal : 3);
    EXPECT_EQ(calls(), (Calls{{"open", 1}, {"open/done", 3}}));
    EXPECT_GE(site("open/done").times.host, 0.03);
    EXPECT_GE(site("open").times.host, site("open/done").times.host);
    EXPECT_EQ(notes().find("did not leave") != std::string::npos, signal != 0);
  }
}

TEST_F(Host, NestsOpenMpsThreadsAndReusesTheTracksOfOthers) {
  build(R"(#include <thread>
int main() {
#pragma treadle region("team")
#pragma omp parallel for num_threads(3) schedule(static)
  for (int i = 0; i < 30; ++i) {
#pragma treadle region("item")
    std::this_thread::yield();
  }
#pragma treadle region("starter")
  for (int i = 0; i < 100; ++i) {
    std::thread([] {
#pragma treadle region("task")
      std::this_thread::yield();
    }).join();
  }
})",
        "-fopenmp");
  trace();
  EXPECT_EQ(calls(), (Calls{{"team", 1}, {"team/item", 30}, {"starter", 1}, {"task", 100}}));
  EXPECT_EQ(tracks(),
            (std::vector<std::string>{"main thread", "thread 1", "thread 2", "thread 3"}));
}

TEST_F(Host, GivesAForkedChildItsOwnJournal) {
  build(R"(#include <sys/wait.h>
#include <unistd.h>
int main() {
#pragma treadle region("fork")
  if (fork() != 0) {
    wait(nullptr);
  } else {
#pragma treadle region("child")
    closefrom(0);
  }
#pragma treadle region("both")
  return 0;
})");
  EXPECT_EQ(trace().status, 0);
  EXPECT_EQ(calls(), (Calls{{"fork", 1}, {"child", 1}, {"both", 2}}));
  EXPECT_EQ(tracks(), (std::vector<std::string>{"main thread", "process 2, main thread"}));
}

TEST_F(Host, FoldsMillionsOfCalls) {
  build(R"(#include <stdlib.h>
int main() {
  for (int i = 0; i < 5000000; ++i)
#pragma treadle region("tiny")
    asm("");
  return system("cat \"$TREADLE_JOURNALS\"/* | wc -c") != 0;
})");
  EXPECT_LT(std::stol(trace().out), 20 << 20);
  EXPECT_EQ(calls(), (Calls{{"tiny", 5'000'000}}));
  EXPECT_LE(profile_.spans.size(), profile::Collector::max_spans);
  std::uint64_t drawn = 0;
  for (const profile::Span& span : profile_.spans) drawn += span.site != 0 ? span.calls : 0;
  EXPECT_EQ(drawn, 5'000'000);

  EXPECT_EQ(trace("sh -c 'ulimit -f 1100; ./program'").status, 0);
  EXPECT_HAS(notes(), "its journal could not grow: File too large");
}

TEST_F(Host, RunsBesideAddressSanitizer) {
  build("int main() {\n#pragma treadle region(\"r\")\nreturn 0;\n}", "-fsanitize=address");
  EXPECT_EQ(trace("./program", "ASAN_OPTIONS=detect_leaks=0").status, 0);
  EXPECT_EQ(calls(), (Calls{{"r", 1}}));
}

TEST_F(Host, RefusesAJournalOfAnotherVersion) {
  write("journal-other", std::string("\1\0\0\0\50\0\0\0\2", 9) + std::string(31, '\0'));
  expect_failure(treadle("profile -- sh -c 'cp journal-other \"$TREADLE_JOURNALS\"'"), 1,
                 "a journal of version 2, and this command reads version 1");
}

}  // namespace
}  // namespace treadle::cli
