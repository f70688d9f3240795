#include "waiting.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace cda::cli {

void restart_with_short_spins(char** words) {
  // Under the last three, OpenMP has pinned this thread to one core, and a new start would see no other.
  for (const char* name :
       {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY", "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"}) {
    if (std::getenv(name) != nullptr) return;
  }
  std::error_code unknown;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", unknown);
  // Under a loader or a debugger's launcher, that is another program.
  if (program.filename() == "cda" && setenv("GOMP_SPINCOUNT", "3000", 1) == 0) execv(program.c_str(), words);
}

}  // namespace cda::cli
