#pragma once

#include <cstddef>
#include <functional>

namespace cda {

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
