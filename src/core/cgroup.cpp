#include "core/cgroup.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <vector>

namespace cda {
namespace {

namespace fs = std::filesystem;

/// A limit file's number, over the period that may follow it. No file, "max" and -1 are no limit.
double limit_in(const fs::path& path) {
  std::ifstream file(path);
  double limit = 0;
  if (!(file >> limit) || limit <= 0) return INFINITY;
  double period = 0;
  return file >> period ? limit / period : limit;
}

/// The folders of the process's group and of those above it, for a v1 controller, or for v2 if it is empty.
/// A container may see its own group at the top, and no folder at the path that the host knows it by.
std::vector<fs::path> group_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders{root / "sys/fs/cgroup" / controller};
  std::ifstream groups(root / "proc/self/cgroup");
  // Such as "3:cpu,cpuacct:/docker/4f2a".
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    if ((',' + controllers + ',').find(',' + controller + ',') == std::string::npos) continue;
    for (const fs::path& name : fs::path(group).relative_path()) folders.push_back(folders.back() / name);
  }
  return folders;
}

}  // namespace

CgroupLimits cgroup_limits(const fs::path& root) {
  CgroupLimits limits{INFINITY, INFINITY};
  for (const fs::path& folder : group_folders(root, "")) {
    limits.cpus = std::min(limits.cpus, limit_in(folder / "cpu.max"));
    limits.bytes = std::min(limits.bytes, limit_in(folder / "memory.max"));
  }
  for (const fs::path& folder : group_folders(root, "cpu")) {
    if (const double period = limit_in(folder / "cpu.cfs_period_us"); std::isfinite(period))
      limits.cpus = std::min(limits.cpus, limit_in(folder / "cpu.cfs_quota_us") / period);
  }
  for (const fs::path& folder : group_folders(root, "memory"))
    limits.bytes = std::min(limits.bytes, limit_in(folder / "memory.limit_in_bytes"));
  return limits;
}

}  // namespace cda
