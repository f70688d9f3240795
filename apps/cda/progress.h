#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

#include "cda/context.h"

namespace cda::cli {

/// Such as "4.2 s" or "1 h 05 min".
std::string duration_text(double seconds);

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Shows progress on standard error: a bar on a terminal, and elsewhere a plain line now and then.
class ProgressDisplay {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  void show(const Progress& progress);
  /// Prints a line that stays.
  void note(std::string_view text);

 private:
  struct Task {
    std::string name;
    std::size_t first_done = 0;  ///< Where the rate is measured from: a resumed task does not start at 0.
    std::size_t done = 0;
    double next_draw = 0;
    Stopwatch time;
  };

  std::string details(const Progress& progress) const;
  void draw_bar(std::string_view head, double fraction, std::string_view tail);
  void erase_bar();

  bool on_terminal_;
  bool bar_visible_ = false;
  Task task_;
};

}  // namespace cda::cli
