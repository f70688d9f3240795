#include "core/text.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdint>

#include <algorithm>
#include "cda/error.h"
#include "cda/text.h"

namespace cda {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return "";
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string in_quotes(std::string_view text) {
  return fmt::format("'{}'", text);
}

Transcoder::Transcoder(const char* encoding, const char* target) : converter_(iconv_open(target, encoding)) {
  if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
    throw InputError(fmt::format("this system cannot decode '{}'. `iconv -l` lists what it can.", encoding));
  }
}

Transcoder::~Transcoder() {
  iconv_close(converter_);
}

std::optional<std::string> Transcoder::decode(std::string bytes) {
  std::string text;
  return convert(bytes, text) && bytes.empty() ? std::optional(std::move(text)) : std::nullopt;
}

bool Transcoder::convert(std::string& bytes, std::string& text) {
  constexpr std::size_t max_growth = 4;
  std::string converted(max_growth * (bytes.size() + 1), '\0');
  char* in = bytes.data();
  char* out = converted.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = converted.size();
  const bool is_valid =
      iconv(converter_, &in, &in_left, &out, &out_left) != static_cast<std::size_t>(-1) || errno == EINVAL;
  text.append(converted.data(), out);
  bytes.erase(0, bytes.size() - in_left);
  return is_valid;
}

std::string with_commas(std::size_t number) {
  return fmt::format("{}", fmt::group_digits(number));
}

std::string counted(std::size_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string hyphenated(std::string name) {
  std::ranges::replace(name, '_', '-');
  return name;
}

}  // namespace cda
