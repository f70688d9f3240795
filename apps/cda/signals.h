#pragma once

namespace cda::cli {

inline constexpr int interrupted_status = 130;

/// Makes Ctrl-C and SIGTERM ask the work to stop, and a later one end the process at once.
void handle_signals();
bool interrupted();

}  // namespace cda::cli
