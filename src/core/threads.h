#pragma once

#include <omp.h>

#include <algorithm>
#include <functional>

namespace cda {

/// The calling thread's team size, within a container's CPU quota unless OMP_NUM_THREADS is set.
int default_threads();

/// Sets the calling thread's team size, for OpenMP and oneDNN alike, until the scope ends. 0 is the default.
/// oneDNN leaves work undone if it gets fewer threads than it planned for, so the size is one that is
/// granted.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads) {
    omp_set_dynamic(0);
    omp_set_num_threads(
        std::min({threads > 0 ? threads : default_threads(), max_threads, omp_get_thread_limit()}));
  }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit() {
    omp_set_num_threads(previous_);
    omp_set_dynamic(was_dynamic_);
  }

 private:
  static constexpr int max_threads = 256;  // OpenMP ends the process when it cannot start a thread.

  int previous_ = omp_get_max_threads();
  int was_dynamic_ = omp_get_dynamic();
};

/// Shares work(0) … work(count − 1) out among the threads. Each runs on one alone, and may throw.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace cda
