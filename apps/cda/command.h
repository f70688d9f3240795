#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>
#include "arguments.h"
#include "json.h"

namespace cda::cli {

/// What a command has to say on standard output: `text`, or `json` under --json.
struct Outcome {
  std::string text;
  Json json;
  bool succeeded = true;
};

/// Each file in commands/ defines a `Command NAME_command()`, and has a line in the list in main.cpp.
struct Command {
  std::string_view summary;
  std::string_view examples;  ///< One a line.
  /// Declares its arguments, parses them, and does the work.
  Outcome (*run)(Arguments& arguments);
};

}  // namespace cda::cli
