#include "tracing/traced.hpp"

namespace treadle::cli {
namespace {

const std::string mpirun = "mpirun --allow-run-as-root --oversubscribe -n 3 ";

class Mpi : public Traced {
 protected:
  void SetUp() override {
    Traced::SetUp();
    if (!has("mpirun") || !has("mpicxx")) GTEST_SKIP() << "Open MPI is not installed";
    write("program.cpp", R"(#include <mpi.h>
#include <signal.h>
#include <unistd.h>
int main(int count, char** words) {
  MPI_Init(&count, &words);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma treadle region("work")
  usleep(100000 * rank);
  if (rank == 1) {
#pragma treadle region("extra")
    usleep(1000);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (count > 1 && rank == 1 && words[1][0] == 'c') raise(SIGKILL);
  if (count > 1 && rank == 1 && words[1][0] == 'a') MPI_Abort(MPI_COMM_WORLD, 5);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
})");
    expect_output(treadle("cc mpicxx -DOMPI_SKIP_MPICXX program.cpp -o program"), "");
  }

  void expect_ranks() const {
    EXPECT_EQ(profile_.ranks, 3);
    EXPECT_EQ(calls(), (Calls{{"work", 3}, {"extra", 1}}));
    for (const int rank : {0, 1, 2}) {
      EXPECT_GE(site("work").by_rank.at(rank).host, 0.1 * rank);
      EXPECT_GT(site("whole run").by_rank.at(rank).host, site("work").by_rank.at(rank).host);
      EXPECT_EQ(site("extra").by_rank.at(rank).host > 0, rank == 1);
    }
  }
};

TEST_F(Mpi, MergesTheRanksOfTheLauncherThatItStarts) {
  EXPECT_EQ(trace(mpirun + "./program").status, 0);
  expect_ranks();
  EXPECT_EQ(notes(), "");
  for (const char* command : {"./program crash", "./program abort"}) {
    EXPECT_NE(trace(mpirun + command).status, 0);
    expect_ranks();
  }
}

TEST_F(Mpi, ReportsOnceWhenTheLauncherStartsIt) {
  for (const std::string words : {"", " crash"}) {
    const Outcome outcome = treadle("profile --json -- ./program" + words,
                                    "mkdir -p scratch; TMPDIR=$PWD/scratch " + mpirun);
    EXPECT_EQ(outcome.status, words.empty() ? 0 : 128 + SIGKILL) << outcome.err;
    write("run.json", outcome.out);
    read_report();
    expect_ranks();
    EXPECT_EQ(shell("ls -A scratch").out.find("treadle"), std::string::npos);
  }
}

}  // namespace
}  // namespace treadle::cli
