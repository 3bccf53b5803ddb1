// Generated CUDA compiles. This needs NVRTC, and no GPU.
#include <gtest/gtest.h>

#include "driver/entry.hpp"
#include "generator/programs/generate.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "support/files.hpp"
#include "treadle/program.hpp"

namespace treadle {
namespace {

class Nvrtc : public ::testing::Test {
 protected:
  void SetUp() override {
    try {
      runtime::cuda::find_nvrtc();
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static void expect_machine_code(const Program& program, const std::string& function) {
    const std::string source = program.emit(function, EmitTarget::cuda);
    if (source.find("__global__") == std::string::npos) return;
    const std::string cubin = runtime::cuda::compile_to_cubin(source, 90);
    EXPECT_EQ(cubin.substr(1, 3), "ELF");
    EXPECT_NE(cubin.find("kernel0"), std::string::npos);
  }
};

TEST_F(Nvrtc, CompilesTheLanguageTests) {
  for (const auto& path : testing::programs_in("tests/language")) {
    SCOPED_TRACE(path);
    expect_machine_code(Program::load(path), "");
  }
}

TEST_F(Nvrtc, CompilesTheExamplesAndApplications) {
  for (const char* folder : {"examples", "apps/mcml"}) {
    for (const auto& path : testing::programs_in(folder)) {
      SCOPED_TRACE(path);
      const Program program = Program::load(path);
      for (const Signature& function : program.functions())
        expect_machine_code(program, function.name);
    }
  }
  expect_machine_code(Program::load(testing::source_path("apps/meanshift/meanshift.tdl")),
                      "segment");
}

TEST_F(Nvrtc, CompilesKernelsThatCountTheirWork) {
  const Target target = driver::target_to_show(EmitTarget::cuda);
  for (const char* name : {"teams", "prefix", "divergence"}) {
    driver::FrontEnd front_end;
    front_end.check_module([&](check::Modules& modules) -> const check::Module& {
      return modules.load(testing::source_path("tests/language/" + std::string(name) + ".tdl"));
    });
    driver::Entry entry(front_end.tests(driver::facts_of(target)));
    const passes::Split& split = entry.split_for(target);
    std::vector<passes::Kernel> twins;
    twins.reserve(split.kernels.size());
    for (const passes::Kernel& kernel : split.kernels)
      twins.push_back(
          passes::counting_twin(kernel, split.host.origins, target, Variant::narrow).twin);
    const std::string source = emit::kernels_source(twins, target, emit::Audience::compiler);
    EXPECT_EQ(runtime::cuda::compile_to_cubin(source, 90).substr(1, 3), "ELF") << name;
  }
}

TEST_F(Nvrtc, CompilesGeneratedPrograms) {
  for (std::uint64_t seed = 5000; seed < 5010; ++seed) {
    SCOPED_TRACE(seed);
    expect_machine_code(Program::compile(generator::generate(seed).source(), "generated.tdl"),
                        "main");
  }
}

}  // namespace
}  // namespace treadle
