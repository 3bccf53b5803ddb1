// What fits on a GPU whose memory others use too.
#include <gtest/gtest.h>

#include "runtime/group_device.hpp"

namespace treadle::runtime {
namespace {

constexpr std::size_t gibibyte = std::size_t{1} << 30;

/// It only counts its bytes. A block's handle is its size.
class SharedGpu : public GroupDevice {
 public:
  SharedGpu() { set_memory(16 * gibibyte, 16 * gibibyte); }

  std::size_t available = 16 * gibibyte;
  mutable int queries = 0;

 private:
  std::optional<std::size_t> free_bytes() const override {
    ++queries;
    return available;
  }
  Handle reserve(std::size_t bytes) override {
    available -= bytes;
    return bytes;
  }
  void discard(Handle memory) noexcept override { available += memory; }

  std::unique_ptr<Module> load(const std::string&, std::span<const KernelDescriptor>) override {
    return nullptr;
  }
  void upload(Handle, const void*, std::size_t) override {}
  void download(Handle, std::size_t, void*, std::size_t) override {}
  void clear(Handle, std::size_t) override {}
  void copy(Handle, Handle, std::size_t) override {}
  std::unique_ptr<Channel> open_channel() override { return nullptr; }
  Occupancy occupancy(const Launch&) override { return {}; }
  void start(const Launch&, std::int64_t, std::size_t, std::span<Word>) override {}
};

TEST(Room, IsWhatOthersLeave) {
  const auto gpu = std::make_shared<SharedGpu>();
  EXPECT_TRUE(gpu->has_room(8 * gibibyte, gibibyte));
  gpu->available = 4 * gibibyte;
  EXPECT_FALSE(gpu->has_room(8 * gibibyte, gibibyte));
  auto array = gpu->allocate(2 * gibibyte);
  EXPECT_TRUE(gpu->has_room(gibibyte, gibibyte));
  EXPECT_FALSE(gpu->has_room(3 * gibibyte, gibibyte));
  array.reset();
  EXPECT_TRUE(gpu->has_room(3 * gibibyte, gibibyte));
}

TEST(Room, IsKnownWithoutTheDriverForPooledOrSmallArrays) {
  const auto gpu = std::make_shared<SharedGpu>();
  EXPECT_TRUE(gpu->has_room(1 << 20, 1 << 20));
  gpu->allocate(gibibyte);
  EXPECT_TRUE(gpu->has_room(gibibyte, gibibyte));
  EXPECT_EQ(gpu->queries, 0);
}

}  // namespace
}  // namespace treadle::runtime
