#pragma once

#include <string>
#include <utility>
#include <vector>

#include "command.h"

namespace cda::cli {

/// A script for `shell`, from the flags that the commands declare. Throws InputError unless it is bash or
/// zsh.
std::string completion_script(std::string_view shell,
                              const std::vector<std::pair<std::string, Command>>& commands);

}  // namespace cda::cli
