#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace cda {

class Team;

/// Where the arithmetic runs. `automatic` trains large networks on a GPU that passes its self-check, and does
/// all else on the CPU. `reference` is the slow float64 engine that the others are compared with.
enum class Device { automatic, cpu, cuda, reference };

struct Progress {
  std::string_view task;  ///< Such as "stage 1 of 2". A new task starts a new count.
  std::size_t done = 0;
  std::size_t total = 0;
  std::string_view unit = "rows";
  std::optional<double> loss;
};

/// How a call runs, as opposed to what it computes. Callbacks are made on the calling thread.
struct Context {
  int threads = 0;  ///< 0 takes every core, or OMP_NUM_THREADS where it is set.
  Device device = Device::automatic;
  std::function<void(const Progress&)> on_progress;
  std::function<void(std::string_view)> on_note;  ///< A line for the user, such as the preset chosen.
  std::function<bool()> cancelled;                ///< Polled several times a second.
  Team* team = nullptr;  ///< Other processes that share each training step. See cda/team.h.
  /// What was assumed about the data, or left out of it. Without it, such lines go to `on_note`.
  std::function<void(std::string_view)> on_warning;

  /// Passes on progress, then throws Cancelled if the caller wants to stop.
  void report(const Progress& progress) const;
  /// Throws Cancelled if the caller wants to stop.
  void poll() const;
  void note(std::string_view text) const;
  void warn(std::string_view text) const;

  /// For a part of the work that reports nothing, and runs in this process.
  Context silent() const;
  /// The same, but its unfinished progress is passed on under the name of `task`.
  Context within(std::string task) const;
};

/// Lets this thread's reading of data, which takes no Context, be stopped until the scope ends: it throws
/// Cancelled soon after `cancelled` returns true.
class Interruptible {
 public:
  explicit Interruptible(std::function<bool()> cancelled);
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

  /// Throws Cancelled if the innermost scope wants to stop.
  static void poll();
  /// For a reader that has got through `bytes` more. It polls every few megabytes.
  static void advance(std::size_t bytes);

 private:
  std::function<bool()> cancelled_;
  Interruptible* outer_;
  std::size_t bytes_since_poll_ = 0;
};

}  // namespace cda
