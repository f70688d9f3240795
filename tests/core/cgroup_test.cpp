#include "core/cgroup.h"

#include <cmath>
#include <map>

#include "cda/files.h"
#include "support/support.h"

namespace cda::test {
namespace {

/// The limits on a system whose /proc/self/cgroup holds `groups`, and whose /sys/fs/cgroup holds `files`.
CgroupLimits limits_of(const std::string& groups, const std::map<std::string, std::string>& files) {
  const Folder root;
  make_folders(root / "proc/self");
  write_file(root / "proc/self/cgroup", groups);
  for (const auto& [name, text] : files) {
    const auto path = root / "sys/fs/cgroup" / name;
    make_folders(path.parent_path());
    write_file(path, text + '\n');
  }
  return cgroup_limits(root.path());
}

TEST(Cgroup, TheTightestGroupOfVersion2Counts) {
  const auto [cpus, bytes] = limits_of("0::/job/step\n", {{"job/cpu.max", "150000 100000"},
                                                          {"job/memory.max", "max"},
                                                          {"job/step/cpu.max", "max 100000"},
                                                          {"job/step/memory.max", "2000000"},
                                                          {"other/memory.max", "1000"}});
  EXPECT_EQ(cpus, 1.5);
  EXPECT_EQ(bytes, 2e6);
}

TEST(Cgroup, AContainerOfVersion1SeesItsGroupAtTheTop) {
  const auto [cpus, bytes] = limits_of("5:cpuset:/other\n4:memory:/job\n3:cpu,cpuacct:/docker/4f2a\n0::/\n",
                                       {{"cpu/cpu.cfs_quota_us", "25000"},
                                        {"cpu/cpu.cfs_period_us", "50000"},
                                        {"memory/memory.limit_in_bytes", "9223372036854771712"},
                                        {"memory/job/memory.limit_in_bytes", "3000000"}});
  EXPECT_EQ(cpus, 0.5);
  EXPECT_EQ(bytes, 3e6);
}

TEST(Cgroup, ThereMayBeNoLimit) {
  const auto [cpus, bytes] =
      limits_of("1:cpu:/\n", {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}});
  EXPECT_TRUE(std::isinf(cpus) && std::isinf(bytes));
}

}  // namespace
}  // namespace cda::test
