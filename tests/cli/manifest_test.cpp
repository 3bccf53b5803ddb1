// What an export that is already built tells the runtime. A change that fails this needs a new
// version.
#include "exported/manifest.hpp"

#include <gtest/gtest.h>

#include "base/files.hpp"

namespace treadle::exported {
namespace {

/// For CUDA, of a loop that sets `out[i] = x[i - 1]` and takes a maximum into `top`.
std::string sample_manifest() {
  return read_file(TREADLE_SOURCE_DIR "/tests/cli/manifest3.json", 1 << 20);
}

TEST(Manifest, OfVersion3KeepsItsMeaning) {
  const Manifest manifest = read_manifest(sample_manifest());
  EXPECT_EQ(write_manifest(manifest) + '\n', sample_manifest());
  EXPECT_EQ(manifest.interface.result, Type::of(Scalar::f32, {any_size}));
  const KernelDescriptor& kernel = manifest.kernels[0].at(0);
  using Role = KernelArgument::Role;
  std::vector<Role> roles;
  for (const KernelArgument& argument : kernel.arguments) roles.push_back(argument.role);
  ASSERT_EQ(roles,
            (std::vector{Role::scalar, Role::read, Role::accumulate, Role::sharing, Role::modify}));
  EXPECT_EQ(kernel.arguments[2].combine, Combine::max);
  using Kind = Term::Kind;
  std::vector<Kind> kinds;
  for (const Term& term : kernel.cuts.terms) kinds.push_back(term.kind);
  EXPECT_EQ(kinds, (std::vector{Kind::word, Kind::between, Kind::row, Kind::add, Kind::subtract,
                                Kind::either}));
}

TEST(Manifest, OfAnotherVersionAsksForANewExport) {
  try {
    read_manifest(R"({"version": 2})");
    ADD_FAILURE() << "it was read";
  } catch (const Error& fault) {
    EXPECT_STREQ(fault.what(),
                 "this export has version 2, and the runtime reads 3; export it again");
  }
}

}  // namespace
}  // namespace treadle::exported
