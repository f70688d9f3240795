#include "io/csv.h"

#include <cctype>

#include "core/text.h"
#include "data/table/numbers.h"

namespace cda {

std::string csv_cell(std::string_view text) {
  const bool is_formula = could_run_as_formula(text);
  // Some spreadsheets split at semicolons and tabs as well.
  const bool is_plain =
      !text.empty() && trimmed(text) == text && text.find_first_of(",;\t\"\r\n") == text.npos;
  if (is_plain && !is_formula) return std::string(text);
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string csv_prefix(const std::vector<std::string>& texts) {
  std::string prefix;
  for (const std::string& text : texts) {
    const bool is_plain = text.empty() || (parse_number<double>(text) && std::isdigit(text.back()) != 0);
    prefix += (is_plain ? text : csv_cell(text)) + ',';
  }
  return prefix;
}

std::string csv_line(const std::vector<std::string>& texts) {
  std::string line = csv_prefix(texts);
  line.back() = '\n';
  return line;
}

}  // namespace cda
