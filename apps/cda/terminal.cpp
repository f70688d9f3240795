#include "terminal.h"

#include <unistd.h>

#include "cda/text.h"

namespace cda::cli {

bool print_safely(std::FILE* stream, std::string_view text) {
  return std::fputs(printable(text).c_str(), stream) != EOF && std::fflush(stream) == 0 &&
         std::ferror(stream) == 0;
}

TerminalFilter::TerminalFilter() {
  if (isatty(STDOUT_FILENO) != 0) std::cout.rdbuf(this);
}

std::streamsize TerminalFilter::xsputn(const char* text, std::streamsize count) {
  return print_safely(stdout, {text, text + count}) ? count : 0;
}

TerminalFilter::int_type TerminalFilter::overflow(int_type letter) {
  const char byte = traits_type::to_char_type(letter);
  return xsputn(&byte, 1) == 1 ? letter : traits_type::eof();
}

}  // namespace cda::cli
