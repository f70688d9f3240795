#include "io/sparse/lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cda/error.h"
#include "core/text.h"
#include "io/source.h"

namespace cda {
namespace {

constexpr std::size_t block_size = 1 << 16;
constexpr std::size_t max_line_size = 1 << 28;

}  // namespace

Lines::Lines(InputStream stream) : stream_(std::move(stream)) {
  if (stream_.peek(block_size).find('\0') != std::string_view::npos)
    throw InputError(fmt::format("{} is not UTF-8 text. Save it as UTF-8.", stream_.name()));
  if (stream_.peek(byte_order_mark.size()) == byte_order_mark) stream_.read(byte_order_mark.size());
}

std::optional<std::string_view> Lines::next() {
  ++number_;
  std::size_t size = 0;
  const auto has = [&](std::size_t offset) { return start_ + offset < buffer_.size() || refill(); };
  while (has(size) && buffer_[start_ + size] != '\n' && buffer_[start_ + size] != '\r') ++size;
  if (!has(0)) {
    stream_.require_end();
    return std::nullopt;
  }
  const bool is_crlf = has(size + 1) && buffer_.compare(start_ + size, 2, "\r\n") == 0;
  const std::string_view line = std::string_view(buffer_).substr(start_, size);
  start_ = std::min(start_ + size + (is_crlf ? 2 : 1), buffer_.size());
  return line;
}

bool Lines::refill() {
  buffer_.erase(0, start_);
  start_ = 0;
  const std::size_t held = buffer_.size();
  if (held > max_line_size) refuse("it is past the limit of 256 MiB. Check that the file is text");
  buffer_.resize(held + block_size);
  buffer_.resize(held + stream_.read_some(std::span(buffer_).subspan(held)));
  return buffer_.size() > held;
}

void Lines::refuse(std::string_view fault) const {
  throw InputError(fmt::format("{}, line {}: {}.", stream_.name(), number_, fault));
}

float Lines::value_of(std::string_view word) const {
  const auto number = parse_signed(word);
  if (number && !std::isinf(static_cast<float>(*number))) return static_cast<float>(*number);
  refuse(fmt::format("{} is no number that float32 holds. Write values as in 3, 0.25 or 1e-5", shown(word)));
}

std::string_view take_word(std::string_view& text) {
  const auto is_space = [](char letter) { return letter == ' ' || letter == '\t'; };
  const auto start = std::ranges::find_if_not(text, is_space);
  const auto end = std::find_if(start, text.end(), is_space);
  text = {end, text.end()};
  return {start, end};
}

}  // namespace cda
