#pragma once

#include <filesystem>

namespace cda {

/// What a container or a batch system allows this process, by cgroup v1 or v2. Infinity is no limit.
struct CgroupLimits {
  double cpus;
  double bytes;
};

/// The tightest limits of the process's groups and of those above them. `root` holds proc/ and sys/.
CgroupLimits cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace cda
