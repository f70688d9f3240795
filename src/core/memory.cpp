#include "core/memory.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "cda/error.h"
#include "core/cgroup.h"

namespace cda {
namespace {

/// Less than this is not worth the files that must be read to know.
constexpr double least_checked_bytes = 4 << 20;

double soft_limit(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return static_cast<double>(limit.rlim_cur);
}

std::string size_text(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", bytes / 1e6) : fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace

double available_memory() {
  double mapped = 0;
  double resident = 0;
  double of_files = 0;  // The system can take these pages back.
  double data = 0;
  double unused = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> of_files >> unused >> unused >> data;
  const auto page = static_cast<double>(sysconf(_SC_PAGE_SIZE));
  const double physical =
      std::min(page * static_cast<double>(sysconf(_SC_PHYS_PAGES)), cgroup_limits().bytes);
  return std::max(0.0,
                  std::min({physical - page * (resident - of_files), soft_limit(RLIMIT_AS) - page * mapped,
                            soft_limit(RLIMIT_DATA) - page * data}));
}

void require_memory(double bytes, std::string_view what, std::string_view advice) {
  if (bytes < least_checked_bytes) return;
  const double available = available_memory();
  if (bytes <= available) return;
  throw InputError(fmt::format("{} needs {}, more memory than the {} that this process has left. {}", what,
                               size_text(bytes), size_text(available), advice));
}

}  // namespace cda
