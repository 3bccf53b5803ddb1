// With the real toolkit: `Nvcc` needs only the compiler, and `Gpu` a GPU too.
#include <sstream>

#include "tracing/traced.hpp"

namespace treadle::cli {
namespace {

class Nvcc : public Traced {
 protected:
  void SetUp() override {
    Traced::SetUp();
    if (!has("nvcc")) GTEST_SKIP() << "nvcc is not installed";
  }
};

TEST_F(Nvcc, MakesRegionsNvtxRanges) {
  ASSERT_EQ(
      shell("nvcc -w -shared -Xcompiler -fPIC " PROGRAMS "/nvtx_printer.cc -o tool.so").status, 0);
  const Outcome built = treadle("cc nvcc -MD -MF program.d " PROGRAMS "/streams.cu -o program");
  ASSERT_EQ(built.status, 0) << built.err;
  EXPECT_HAS(read("program.d"), "programs/streams.cu");
  // These two are reached without a GPU.
  EXPECT_HAS(shell("NVTX_INJECTION64_PATH=./tool.so ./program").out, "[either side][load]");
  trace();
  EXPECT_EQ(site("load").place.line, 26);
}

TEST_F(Nvcc, IgnoresDirectivesByItself) {
  const Outcome outcome = shell("nvcc -c " PROGRAMS "/streams.cu");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

class Gpu : public Nvcc {
 protected:
  void SetUp() override {
    Nvcc::SetUp();
    if (IsSkipped()) return;
    if (shell("nvidia-smi -L").status != 0) GTEST_SKIP() << "there is no NVIDIA GPU";
  }

  void build_streams() const {
    const Outcome built = treadle("cc nvcc -arch=native " PROGRAMS "/streams.cu -o program");
    ASSERT_EQ(built.status, 0) << built.err;
  }

  void expect_work() const {
    const Calls expected{{"load/cudaMalloc", 1},
                         {"load/fill", 1},
                         {"load/host to device, 1 to 64 MB", 1},
                         {"other/scale<float>", 5},
                         {"other/cudaStreamSynchronize", 1},
                         {"step/scale<float>", 3},
                         {"graph/set", 6},
                         {"read/cudaDeviceSynchronize", 1},
                         {"read/device to host", 1}};
    for (const auto& [name, count] : expected) EXPECT_EQ(site(name).calls, count) << name;
    EXPECT_EQ(site("load/host to device, 1 to 64 MB").bytes, 4 << 20);
    EXPECT_GT(site("step/scale<float>").times.device, 0);
  }
};

TEST_F(Gpu, GivesWorkToTheRegionThatIssuedIt) {
  build_streams();
  const Outcome outcome = trace();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  expect_work();
  EXPECT_EQ(notes(), "");
  EXPECT_NE(profile_.device, "");
  double value = 0, occupancy = 0;
  int registers = 0;
  std::istringstream(outcome.out) >> value >> registers >> occupancy;
  EXPECT_EQ(value, 8);
  const profile::Resources resources = site("step/scale<float>").resources.value();
  // CUPTI tells what a thread is given, which is never under 16.
  EXPECT_EQ(resources.registers, std::max(registers, 16));
  EXPECT_NEAR(resources.occupancy, occupancy, 1e-5);
  for (const profile::Span& span : profile_.spans)
    EXPECT_LE(span.end, site("whole run").times.host + 1e-6) << chain(profile_.sites[span.site]);

  EXPECT_EQ(trace("./program crash").status, 128 + SIGKILL);
  expect_work();
}

TEST_F(Gpu, NeedsNoDirectives) {
  ASSERT_EQ(shell("nvcc -arch=native " PROGRAMS "/streams.cu -o program").status, 0);
  EXPECT_EQ(trace().status, 0);
  EXPECT_EQ(site("scale<float>").calls, 8);
  EXPECT_EQ(site("device to host").bytes, 4);
}

}  // namespace
}  // namespace treadle::cli
