// The tracer's use of CUPTI, against the mock in programs/.
#include "tracing/kernels.hpp"
#include "tracing/traced.hpp"

#ifdef MOCK_CUPTI
#include <cuda_occupancy.h>
#endif

namespace treadle::cli {
namespace {

TEST(Kernels, AreNamedWithoutTheirSignature) {
  const auto name = [](const char* symbol) {
    return tracing::without_signature(tracing::demangled(symbol));
  };
  EXPECT_EQ(name("_Z5scaleIfEvPT_i"), "scale<float>");
  EXPECT_EQ(name("_ZN12_GLOBAL__N_14eachEPFviE"), "(anonymous namespace)::each");
  EXPECT_EQ(name("f"), "f");
}

#ifdef MOCK_CUPTI

using profile::Kind;

class Cupti : public Traced {
 protected:
  void build_main(const std::string& body) const {
    build(
        "#include <signal.h>\n#include <unistd.h>\n#include <cstdio>\n"
        "#include <thread>\n#include \"mock_cuda.hpp\"\nusing namespace mock;\n"
        "int main() {\nstart();\n" +
            body + "\n}\n",
        "-I" PROGRAMS " '" MOCK_CUPTI "'");
  }

  Outcome trace_with(const std::string& fault = "") {
    return trace("./program", "TREADLE_CUPTI='" MOCK_CUPTI "' MOCK_FAULT=" + fault);
  }
};

TEST_F(Cupti, GivesWorkToTheRegionThatIssuedIt) {
  build_main(R"(
#pragma treadle region("load")
  { allocate(); copy(1, 1000); copy(1, 24); copy(0, 8); copy(8, 16); copy(10, 32); }
#pragma treadle region("solve")
  {
    std::thread other([] {
#pragma treadle region("other")
      for (int i = 0; i < 3000; ++i) launch("_Z5scalePf", 13);
      synchronize();
    });
    for (int i = 0; i < 2000; ++i) launch("_Z5scalePf");
    other.join();
#pragma treadle region("graph")
    launch("node", 7, 4);
  }
#pragma treadle region("read")
  { copy(2, 4); synchronize(); })");
  for (const char* fault : {"", "separate_ids", "late_start"}) {
    SCOPED_TRACE(fault);
    EXPECT_EQ(trace_with(fault).status, 0);
    EXPECT_EQ(calls(), (Calls{{"load", 1},
                              {"load/cudaMalloc", 1},
                              {"load/host to device", 2},
                              {"load/fill", 1},
                              {"load/within the device", 1},
                              {"load/between devices", 1},
                              {"solve", 1},
                              {"solve/scale", 2000},
                              {"solve/graph", 1},
                              {"solve/graph/node", 4},
                              {"other", 1},
                              {"other/scale", 3000},
                              {"cudaStreamSynchronize", 1},
                              {"read", 1},
                              {"read/device to host", 1},
                              {"read/cudaStreamSynchronize", 1}}));
    EXPECT_EQ(notes(), "");
    EXPECT_EQ(profile_.device, "Mock GPU");
    EXPECT_EQ(tracks(), (std::vector<std::string>{"GPU 0 stream 13", "GPU 0 stream 7",
                                                  "main thread", "thread 1"}));
    EXPECT_EQ(site("load/host to device").bytes, 1024);
    EXPECT_EQ(site("load/host to device").kind, Kind::upload);
    EXPECT_EQ(site("load/between devices").bytes, 32);
    EXPECT_EQ(site("read/device to host").kind, Kind::download);
    EXPECT_EQ(site("read/cudaStreamSynchronize").kind, Kind::wait);

    const profile::Site& kernel = site("other/scale");
    EXPECT_NEAR(kernel.times.device, 0.3, 1e-6);
    EXPECT_GT(kernel.times.host, 0);
    EXPECT_LT(kernel.times.host, site("other").times.host);
    EXPECT_LT(site("solve/graph/node").times.host, site("solve/graph").times.host);
    EXPECT_EQ(kernel.iterations, 3000 * 2560);
    ASSERT_TRUE(kernel.resources);
    EXPECT_EQ(kernel.resources->registers, 64);
    EXPECT_EQ(kernel.resources->spilled_bytes, 16);
    EXPECT_EQ(kernel.resources->on_chip_bytes, 1024);
    EXPECT_EQ(kernel.resources->group_size, 256);
    EXPECT_EQ(kernel.resources->occupancy, 0.5);
    for (const profile::Span& span : profile_.spans) {
      EXPECT_TRUE(span.site == 0 || (span.begin > 0 && span.begin < site("whole run").times.host));
    }
  }
}

TEST_F(Cupti, NeedsNoDirectivesAndSaysWhatIsMissing) {
  build_main(R"(launch("_Z1kPf"); launch("_Z1kPd"); copy(2, 4); synchronize();)");
  trace_with();
  EXPECT_EQ(
      calls(),
      (Calls{{"k", 1}, {"k(double*)", 1}, {"device to host", 1}, {"cudaStreamSynchronize", 1}}));
  trace_with("dropped");
  EXPECT_EQ(notes(), "GPU records that CUPTI dropped: 12.\n");
  trace_with("unknown_ids");
  EXPECT_HAS(notes(), "their region is not known: 2.");
  EXPECT_EQ(trace_with("taken").status, 0);
  EXPECT_HAS(notes(), "CUPTI could not subscribe: CUPTI_ERROR_MULTIPLE_SUBSCRIBERS");
  EXPECT_EQ(trace("./program", "TREADLE_CUPTI=./absent.so").status, 0);
  EXPECT_HAS(notes(), "GPU work was not recorded: ./absent.so: cannot open");
}

TEST_F(Cupti, CountsKernelsThatOutliveTheProgram) {
  build_main(R"(launch("done"); synchronize(); launch("running", 7, 2);)");
  trace_with();
  EXPECT_EQ(calls(), (Calls{{"done", 1}, {"cudaStreamSynchronize", 1}}));
  EXPECT_HAS(notes(), "had not ended: 2.");
}

TEST_F(Cupti, KeepsFinishedWorkThroughACrash) {
  // The first wait flushes. The second comes too soon to, and is left to the tracer's thread.
  build_main(
      R"(launch("k"); synchronize(); launch("k"); synchronize(); sleep(2); raise(SIGKILL);)");
  EXPECT_EQ(trace_with().status, 128 + SIGKILL);
  EXPECT_EQ(site("k").calls, 2);
}

TEST_F(Cupti, TakesAMillionLaunchesInBoundedMemory) {
  build_main(R"(
#pragma treadle region("many")
  for (int i = 0; i < 1000000; ++i) launch("k");
  synchronize();
  // Unlike getrusage, this does not count the parent's memory from before the exec.
  std::FILE* status = std::fopen("/proc/self/status", "r");
  char line[256];
  long peak = 0;
  while (std::fgets(line, sizeof line, status) && std::sscanf(line, "VmHWM: %ld", &peak) != 1) {}
  std::printf("%ld", peak);)");
  const long kibibytes = std::stol(trace_with().out);
  EXPECT_GT(kibibytes, 0);
  EXPECT_LT(kibibytes, 40 << 10);
  EXPECT_EQ(site("many/k").calls, 1'000'000);
  EXPECT_NEAR(site("many/k").times.device, 100, 1e-4);
  EXPECT_LE(profile_.spans.size(), 50'000);
}

TEST_F(Cupti, ComputesOccupancyAsNvidiasCalculatorDoes) {
  for (const tracer::Device device : {tracer::Device{0, 7, 5, 32, 16, 65536, 65536},
                                      tracer::Device{0, 8, 6, 48, 16, 65536, 102400},
                                      tracer::Device{0, 9, 0, 64, 32, 65536, 233472}}) {
    cudaOccDeviceProp limits;
    limits.computeMajor = static_cast<int>(device.major);
    limits.computeMinor = static_cast<int>(device.minor);
    limits.maxThreadsPerBlock = 1024;
    limits.maxThreadsPerMultiprocessor = static_cast<int>(device.warps) * 32;
    limits.regsPerBlock = limits.regsPerMultiprocessor = 65536;
    limits.warpSize = 32;
    limits.numSms = 1;
    limits.sharedMemPerBlock = 48 << 10;
    limits.sharedMemPerMultiprocessor = device.shared_bytes;
    limits.reservedSharedMemPerBlock = device.major >= 8 ? 1024 : 0;
    limits.sharedMemPerBlockOptin = device.shared_bytes - limits.reservedSharedMemPerBlock;
    for (const std::uint32_t block : {1, 32, 96, 200, 512, 1024}) {
      for (const std::uint32_t registers : {16, 33, 64, 90, 255}) {
        for (const std::uint32_t shared : {0, 100, 7000, 48 << 10}) {
          cudaOccFuncAttributes kernel;
          kernel.maxThreadsPerBlock = 1024;
          kernel.numRegs = static_cast<int>(registers);
          kernel.sharedSizeBytes = shared;
          const cudaOccDeviceState state;
          cudaOccResult result{};
          ASSERT_EQ(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &limits, &kernel, &state,
                                                            static_cast<int>(block), 0),
                    CUDA_OCC_SUCCESS);
          const std::uint32_t warps = result.activeBlocksPerMultiprocessor * ((block + 31) / 32);
          EXPECT_DOUBLE_EQ(tracing::occupancy({0, registers, 0, shared, block}, device),
                           static_cast<double>(warps) / device.warps)
              << device.major << ' ' << block << ' ' << registers << ' ' << shared;
        }
      }
    }
  }
}

#endif

}  // namespace
}  // namespace treadle::cli
