#include "data/table/record.h"

#include "cda/context.h"
#include "cda/table.h"
#include "data/table/words.h"

namespace cda {
namespace {

bool is_padding(char letter) {
  return letter == ' ' || letter == '\t';
}

bool ends_cell(char letter, char separator) {
  return letter == separator || letter == '\n' || letter == '\r' || (letter == '\t' && separator == ' ');
}

std::size_t skip_padding(std::string_view text, std::size_t at, char separator) {
  while (at < text.size() && (text[at] == ' ' || (text[at] == '\t' && separator != '\t'))) ++at;
  return at;
}

std::string_view unpadded(std::string_view cell) {
  while (!cell.empty()) {
    if (is_padding(cell.back())) {
      cell.remove_suffix(1);
    } else if (is_padding(cell.front())) {
      cell.remove_prefix(1);
    } else if (cell.back() == no_break_space.back() && cell.ends_with(no_break_space)) {
      cell.remove_suffix(no_break_space.size());
    } else if (cell.front() == no_break_space.front() && cell.starts_with(no_break_space)) {
      cell.remove_prefix(no_break_space.size());
    } else {
      break;
    }
  }
  return cell;
}

}  // namespace

/// Returns where the cell ends, or `quote` if the quotes don't span it, as in: "Big" Joe.
std::size_t Record::add_quoted(std::string_view text, std::size_t quote, char separator) {
  std::size_t close = text.find('"', quote + 1);
  const std::size_t first_inner = close;
  while (close != text.npos && text.substr(close + 1).starts_with('"')) close = text.find('"', close + 2);
  if (close == text.npos) {
    has_open_quote = true;
    return quote;
  }
  const std::size_t after = separator == ' ' ? close + 1 : skip_padding(text, close + 1, separator);
  if (after < text.size() && !ends_cell(text[after], separator)) return quote;
  std::string_view inside = text.substr(quote + 1, close - quote - 1);
  if (first_inner != close) {
    std::string& plain = unescaped_.emplace_front();
    for (std::size_t i = 0; i < inside.size(); i += inside[i] == '"' ? 2 : 1) plain += inside[i];
    inside = plain;
  }
  cells.push_back(unpadded(inside));
  written.push_back(text.substr(quote, close + 1 - quote));
  return after;
}

void Record::split(std::string_view text, std::size_t offset, char separator) {
  cells.clear();
  written.clear();
  unescaped_.clear();
  has_open_quote = false;
  start = offset;
  std::size_t at = offset;
  while (cells.size() <= max_table_columns) {
    const std::size_t first = skip_padding(text, at, separator);
    at = first < text.size() && text[first] == '"' ? add_quoted(text, first, separator) : first;
    if (at == first) {
      while (at < text.size() && !ends_cell(text[at], separator)) ++at;
      cells.push_back(unpadded({text.data() + first, at - first}));
      written.push_back(cells.back());
    }
    if (separator == ' ') at = skip_padding(text, at, separator);
    if (at == text.size() || text[at] == '\n' || text[at] == '\r') break;
    if (separator != ' ') ++at;
  }
  end = at == text.size() ? at : at + (text.substr(at).starts_with("\r\n") ? 2 : 1);
  Interruptible::advance(end - start);
}

std::size_t Record::extent() const {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

std::string quoted_cell(std::string_view text) {
  std::string cell(1, '"');
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace cda
