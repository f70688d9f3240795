#pragma once

// oneDNN's float32 products point the stack into the heap (uxlfoundation/oneDNN#4845), so a signal's
// handler, such as Ctrl-C's, would overwrite other memory. Threads take no signals while in one.

#include <omp.h>
#include <pthread.h>

#include <csignal>

namespace cda {

/// Blocks all signals but faults on the calling thread, and returns its earlier mask.
inline sigset_t block_signals() {
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &previous);
  return previous;
}

/// Makes signals wait until the scope ends. The calling thread's OpenMP workers leave them to it for good.
class SignalsDeferred {
 public:
  SignalsDeferred() {
#pragma omp parallel if (!omp_in_parallel())
    if (omp_get_thread_num() != 0) block_signals();
  }
  SignalsDeferred(const SignalsDeferred&) = delete;
  SignalsDeferred& operator=(const SignalsDeferred&) = delete;
  ~SignalsDeferred() {
    pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
  }

 private:
  sigset_t previous_ = block_signals();
};

}  // namespace cda
