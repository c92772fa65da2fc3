#include "platform/resources.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <vector>

#include "platform/testing/scratch.h"

namespace freshet {
namespace {

class Resources : public testing::Test {
 protected:
  void put(const std::string& path, const std::string& text) {
    const std::filesystem::path whole = root_.path() + path;
    std::filesystem::create_directories(whole.parent_path());
    std::ofstream(whole) << text;
  }

  void put_pressure(const std::string& folder, int waited) {
    put(folder + "/cpu.pressure",
        "some avg10=9.00 avg60=8.00 avg300=7.00 total=" + std::to_string(waited) +
            "\nfull avg10=0.00 avg60=0.00 avg300=0.00 total=5\n");
  }

  ScratchFolder root_;
  const Time start_{std::chrono::hours(1)};
};

TEST_F(Resources, CapacityIsTheLowestLimitAboveUs) {
  const uint64_t machine = memory_capacity(root_.path());
  EXPECT_GT(machine, 64 << 20);
  put("/proc/self/cgroup", "0::/a/b\n");
  put("/sys/fs/cgroup/a/b/memory.max", "max\n");
  put("/sys/fs/cgroup/other/memory.max", "1\n");
  EXPECT_EQ(memory_capacity(root_.path()), machine);
  put("/sys/fs/cgroup/a/memory.max", "5000\n");
  put("/sys/fs/cgroup/memory.max", "7000\n");
  EXPECT_EQ(memory_capacity(root_.path()), 5000);
}

TEST_F(Resources, CapacityInAVersionOneContainer) {
  put("/proc/self/cgroup", "5:cpu:/x\n4:memory:/docker/abc\n0::/\n");
  put("/sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  EXPECT_EQ(memory_capacity(root_.path()), 4096);
}

TEST_F(Resources, PressureIsTheShareWaitedSinceTheLastReading) {
  for (const std::string mount : {"/sys/fs/cgroup", "/sys/fs/cgroup/unified"}) {
    put("/proc/self/cgroup", "1:cpu:/x\n0::/a\n");
    put_pressure(mount + "/a", 1'000'000);
    CpuPressure pressure(root_.path());
    EXPECT_EQ(pressure.share(start_), 0);
    put_pressure(mount + "/a", 1'250'000);
    EXPECT_EQ(pressure.share(start_ + CpuPressure::kInterval / 2), 0);
    EXPECT_EQ(pressure.share(start_ + std::chrono::seconds(1)), 0.25);
    put_pressure(mount + "/a", 9'000'000);
    EXPECT_EQ(pressure.share(start_ + std::chrono::seconds(2)), 1);
    put(mount + "/a/cpu.pressure", "some total=\n");
    EXPECT_EQ(pressure.share(start_ + std::chrono::seconds(3)), 0);
  }
}

TEST_F(Resources, NoPressureWithoutACgroup) {
  EXPECT_EQ(CpuPressure(root_.path()).share(start_), 0);
}

TEST_F(Resources, ResidentMemoryCountsPagesInUse) {
  const uint64_t before = resident_bytes();
  const std::vector<char> touched(64 << 20, 'x');
  EXPECT_GT(resident_bytes(), before + touched.size() / 2);
}

}  // namespace
}  // namespace freshet
