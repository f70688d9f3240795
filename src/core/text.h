#pragma once

#include <iconv.h>

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include "cda/text.h"

namespace cda {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string in_quotes(std::string_view text);

/// As `parse_number`, with a plus sign allowed.
inline std::optional<double> parse_signed(std::string_view word) {
  return parse_number<double>(word.substr(word.starts_with('+') ? 1 : 0));
}

/// Turns bytes in one of iconv's encodings into UTF-8, or into another of them.
class Transcoder {
 public:
  explicit Transcoder(const char* encoding, const char* target = "UTF-8");
  Transcoder(const Transcoder&) = delete;
  Transcoder& operator=(const Transcoder&) = delete;
  ~Transcoder();

  /// Nothing if the bytes are not valid in that encoding.
  std::optional<std::string> decode(std::string bytes);
  /// Moves what it can of `bytes` to the end of `text`, and leaves a character that is cut short. Returns
  /// false at one that is not valid.
  bool convert(std::string& bytes, std::string& text);

 private:
  iconv_t converter_;
};

}  // namespace cda
