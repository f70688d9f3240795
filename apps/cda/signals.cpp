#include "signals.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

namespace cda::cli {
namespace {

constexpr std::int64_t never = -1;
std::atomic<std::int64_t> first_interrupt_ms = never;

void on_interrupt(int /*signal*/) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  std::int64_t first_ms = never;
  // Wrappers such as `timeout` deliver one request twice, which must not cost the checkpoint.
  if (!first_interrupt_ms.compare_exchange_strong(first_ms, now_ms) && now_ms - first_ms > 1000)
    _exit(interrupted_status);
  // Nor must the end of a `tee` that got the same Ctrl-C.
  std::signal(SIGPIPE, SIG_IGN);
}

}  // namespace

void handle_signals() {
  struct sigaction action {};  // Without SA_RESTART, so that a wait on a pipe ends too.
  action.sa_handler = on_interrupt;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  std::signal(SIGPIPE, SIG_DFL);  // A closed pipe ends the command without a word, whatever the parent set.
  std::signal(SIGXFSZ, SIG_IGN);  // A file past the size limit is a failed write, like one on a full disk.
}

bool interrupted() {
  return first_interrupt_ms != never;
}

}  // namespace cda::cli
