#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "io/input_stream.h"

namespace cda {

/// The lines of a text file, plain or gzipped, with any line ending and without a byte-order mark.
class Lines {
 public:
  explicit Lines(InputStream stream);

  /// The next line, which lasts until the next call.
  std::optional<std::string_view> next();
  /// Throws InputError that names the file and the last line.
  [[noreturn]] void refuse(std::string_view fault) const;
  /// The value that `word` spells, which may be NaN. Refuses the last line if it is none, or infinite.
  float value_of(std::string_view word) const;

 private:
  bool refill();

  InputStream stream_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t number_ = 0;
};

/// Takes the first word off `text`. It is empty if there is none.
std::string_view take_word(std::string_view& text);

}  // namespace cda
