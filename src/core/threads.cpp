#include "core/threads.h"

#include <pthread.h>

#include <cmath>
#include <cstdlib>
#include <exception>

#include "core/cgroup.h"

namespace cda {
namespace {

/// A fork copies OpenMP's record of the calling thread's workers but not the workers, for which the child
/// would wait for ever. So they end before it, and each process starts its own when it next needs them.
void end_workers() {
  omp_pause_resource_all(omp_pause_soft);
}

[[maybe_unused]] const int ends_workers_before_a_fork = pthread_atfork(end_workers, nullptr, nullptr);

}  // namespace

int default_threads() {
  // OpenMP counts the cores that the process may run on, but knows of no quota on their time.
  static const double quota =
      std::getenv("OMP_NUM_THREADS") != nullptr ? INFINITY : std::ceil(cgroup_limits().cpus);
  return static_cast<int>(std::min<double>(omp_get_max_threads(), quota));
}

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count == 0) return;
  std::exception_ptr failure;
#pragma omp parallel
  {
    const ThreadLimit alone(1);
#pragma omp for schedule(static)
    for (std::size_t i = 0; i < count; ++i) {
      try {
        work(i);
      } catch (...) {  // No exception may leave an OpenMP region.
#pragma omp critical
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cda
