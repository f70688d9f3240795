#pragma once

// Text from users' files and names passes through here, so that it reaches no terminal as a control code.

#include <cstdio>
#include <iostream>
#include <string_view>

namespace cda::cli {

/// Prints a result or a message, and returns whether it could. Control codes are spelt out even in a file,
/// since logs are read on terminals too.
bool print_safely(std::FILE* stream, std::string_view text);

/// Until the scope ends, does the same for the data on std::cout, if that is a terminal. A file or a pipe
/// gets every cell as it is.
class TerminalFilter final : private std::streambuf {
 public:
  TerminalFilter();
  TerminalFilter(const TerminalFilter&) = delete;
  TerminalFilter& operator=(const TerminalFilter&) = delete;
  ~TerminalFilter() override { std::cout.rdbuf(unfiltered_); }

 private:
  std::streamsize xsputn(const char* text, std::streamsize count) override;
  int_type overflow(int_type letter) override;

  std::streambuf* unfiltered_ = std::cout.rdbuf();
};

}  // namespace cda::cli
