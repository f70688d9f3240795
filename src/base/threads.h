#pragma once

#include <omp.h>

#include <algorithm>

namespace cda {

/// Sets the calling thread's team size, for OpenMP and oneDNN alike, until the scope ends. 0 keeps it.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads) {
    if (threads > 0) omp_set_num_threads(std::min(threads, max_threads));
  }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit() { omp_set_num_threads(previous_); }

 private:
  static constexpr int max_threads = 256;  // OpenMP ends the process when it cannot start a thread.

  int previous_ = omp_get_max_threads();
};

}  // namespace cda
