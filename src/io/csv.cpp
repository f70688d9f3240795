#include "io/csv.h"

#include <array>
#include <cctype>
#include <charconv>

#include "core/text.h"
#include "data/table/numbers.h"
#include "io/elements.h"

namespace cda {
namespace {

constexpr std::size_t piece_size = 1 << 16;
constexpr std::size_t max_cell_size = 32;

}  // namespace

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

std::string csv_line(std::span<const long double> numbers, Element element) {
  std::string line;
  std::array<char, max_cell_size> cell{};
  with_type_of(element, [&]<class T>(T) {
    for (const long double number : numbers) {
      line.append(cell.data(),
                  std::to_chars(cell.data(), cell.data() + cell.size(), static_cast<T>(number)).ptr);
      line += ',';
    }
  });
  line.back() = '\n';
  return line;
}

void write_csv(const Matrix& matrix, const std::vector<std::string>& column_names, const RowPrefix& prefix,
               const std::function<void(std::string_view)>& write) {
  if (!column_names.empty()) write(csv_prefix(prefix.names));
  for (std::size_t j = 0; j < column_names.size(); ++j) {
    write(csv_cell(column_names[j]) + (j + 1 < column_names.size() ? ',' : '\n'));
  }
  std::string piece;
  std::array<char, max_cell_size> cell{};
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    if (!prefix.names.empty()) piece += csv_prefix(prefix.cells(i));
    for (std::size_t j = 0; j < matrix.cols(); ++j) {
      piece.append(cell.data(), std::to_chars(cell.data(), cell.data() + cell.size(), matrix(i, j)).ptr);
      piece += j + 1 < matrix.cols() ? ',' : '\n';
      if (piece.size() < piece_size) continue;
      write(piece);
      piece.clear();
    }
  }
  write(piece);
}

void write_csv(const Labels& labels, const RowPrefix& prefix,
               const std::function<void(std::string_view)>& write) {
  std::string text = csv_prefix(prefix.names) + "label\n";
  for (std::size_t i = 0; i < labels.codes.size(); ++i) {
    if (!prefix.names.empty()) text += csv_prefix(prefix.cells(i));
    text += csv_cell(labels.codes[i] == Labels::missing ? "" : labels.classes.at(labels.codes[i])) + '\n';
  }
  write(text);
}

}  // namespace cda
