#include "progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "cda/text.h"
#include "terminal.h"

namespace cda::cli {
namespace {

constexpr double bar_interval = 0.1;
// Plain lines grow further apart, so that a log of hours stays short.
constexpr double first_line_interval = 5;
constexpr double last_line_interval = 300;

/// Never throws: losing a line of progress is no reason to stop the work.
void print_error(const std::string& text) {
  std::fputs(text.c_str(), stderr);
}

bool stderr_is_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string duration_text(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 10) return fmt::format("{:.1f} s", seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  if (whole < 72L * 3600) return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
  return fmt::format("{:.0f} days", seconds / (24 * 3600));
}

ProgressDisplay::ProgressDisplay() : on_terminal_(stderr_is_terminal()) {}

ProgressDisplay::~ProgressDisplay() {
  erase_bar();
}

void ProgressDisplay::show(const Progress& progress) {
  const bool is_new = progress.task != task_.name || progress.done < task_.done;
  if (is_new) {
    task_ = {.name = std::string(progress.task),
             .first_done = progress.done,
             .next_draw = on_terminal_ ? 0 : first_line_interval};
  }
  const bool advanced = std::exchange(task_.done, progress.done) != progress.done || is_new;
  const double elapsed = task_.time.seconds();

  if (progress.total > 0 && progress.done >= progress.total) {
    erase_bar();
    const bool worth_a_line = advanced && (progress.loss || elapsed >= 1);
    if (worth_a_line)
      note(fmt::format("{}: done in {}{}", task_.name, duration_text(elapsed), details(progress)));
    return;
  }
  if (elapsed < task_.next_draw) return;
  const double fraction =
      progress.total == 0 ? 0 : static_cast<double>(progress.done) / static_cast<double>(progress.total);
  const std::string state =
      (progress.total == 0 ? fmt::format("{} {}", with_commas(progress.done), progress.unit)
                           : fmt::format("{}%", static_cast<int>(100 * fraction))) +
      details(progress);
  if (on_terminal_) {
    draw_bar(task_.name, fraction, state);
    task_.next_draw = elapsed + bar_interval;
  } else {
    note(fmt::format("{}: {}", task_.name, state));
    task_.next_draw = elapsed + std::clamp(elapsed / 3, first_line_interval, last_line_interval);
  }
}

void ProgressDisplay::note(std::string_view text) {
  erase_bar();
  print_safely(stderr, fmt::format("{}\n", text));
}

std::string ProgressDisplay::details(const Progress& progress) const {
  std::string text;
  const double elapsed = task_.time.seconds();
  const double rate = elapsed > 0 ? static_cast<double>(progress.done - task_.first_done) / elapsed : 0;
  if (rate > 0) {
    text +=
        fmt::format(", {} {}/s", rate < 10 ? fmt::format("{:.2g}", rate) : with_commas(std::llround(rate)),
                    progress.unit);
  }
  if (progress.loss) text += fmt::format(", loss {:.5g}", *progress.loss);
  if (rate > 0 && progress.done < progress.total) {
    text +=
        fmt::format(", {} left", duration_text(static_cast<double>(progress.total - progress.done) / rate));
  }
  return text;
}

void ProgressDisplay::draw_bar(std::string_view head, double fraction, std::string_view tail) {
  // The bar's length ignores the text's, which changes, so that it holds still. A full line would wrap.
  constexpr std::size_t usual_tail = 52;
  const std::size_t width = terminal_width() - 1;
  const std::size_t cells = std::min<std::size_t>(30, width - std::min(width, head.size() + usual_tail));
  std::string bar;
  for (std::size_t cell = 0; cell < cells; ++cell)
    bar += static_cast<double>(cell) + 0.5 < fraction * static_cast<double>(cells) ? "█" : "░";
  print_error(fmt::format("\r{:.{}}\033[K", fmt::format("{} {} {}", printable(head), bar, tail), width));
  bar_visible_ = true;
}

void ProgressDisplay::erase_bar() {
  if (std::exchange(bar_visible_, false)) print_error("\r\033[K");
}

}  // namespace cda::cli
