#pragma once

#include <sstream>
#include <string>

namespace cda {

/// The parts, written one after another. It is for the files that cuda/ builds without any other library.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

}  // namespace cda
