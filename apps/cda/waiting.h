#pragma once

namespace cda::cli {

/// Has OpenMP's threads sleep after a short wait, unless the user has set how they wait. By default they spin
/// for milliseconds, on a core that another run may need. OpenMP reads that as it loads, so the program
/// starts again.
void restart_with_short_spins(char** words);

}  // namespace cda::cli
