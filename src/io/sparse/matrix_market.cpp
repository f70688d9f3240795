#include "io/sparse/matrix_market.h"

#include <fmt/format.h>

#include "cda/error.h"
#include "core/text.h"
#include "data/sparse.h"
#include "io/sparse/lines.h"
#include "io/sparse/tenx.h"
#include "io/sparse/tenx_files.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

/// What the first line says.
struct Banner {
  bool is_array = false;    ///< Every value, column by column, in place of "row column value".
  bool is_pattern = false;  ///< Every entry is 1.
  float mirror = 0;         ///< A cell above the diagonal is this times the one below, unless that is 0.
};

Banner read_banner(Lines& lines) {
  std::optional<std::string_view> first = lines.next();
  while (first && trimmed(*first).empty()) first = lines.next();
  const std::string line = lower_case(first.value_or(""));
  std::string_view rest = line;
  const bool is_matrix = take_word(rest) == "%%matrixmarket" && take_word(rest) == "matrix";
  const std::string_view layout = take_word(rest);
  const std::string_view field = take_word(rest);
  const std::string_view symmetry = take_word(rest);
  const Banner banner{layout == "array", field == "pattern",
                      symmetry == "symmetric"        ? 1.0F
                      : symmetry == "skew-symmetric" ? -1.0F
                                                     : 0.0F};
  if (field == "complex") lines.refuse("the numbers are complex. Save their abs()");
  if (!is_matrix || !(banner.is_array || layout == "coordinate") ||
      !(banner.mirror != 0 || symmetry == "general")) {
    lines.refuse(
        "this is no Matrix Market banner. Start as in '%%MatrixMarket matrix coordinate real general'");
  }
  return banner;
}

std::optional<std::string_view> next_content(Lines& lines) {
  while (const auto line = lines.next()) {
    if (const std::string_view text = trimmed(*line); !text.empty() && text[0] != '%') return text;
  }
  return std::nullopt;
}

std::size_t take_count(const Lines& lines, std::string_view& line) {
  const auto count = parse_number<std::size_t>(take_word(line));
  if (count && *count <= 1ULL << 48) return *count;
  lines.refuse("this is not the size. Give the numbers of rows and columns, then that of any coordinates");
}

std::int32_t take_index(const Lines& lines, std::string_view& line, std::size_t count, std::string_view of) {
  const std::string_view word = take_word(line);
  const std::size_t index = parse_number<std::size_t>(word).value_or(0);
  if (index >= 1 && index <= count) return static_cast<std::int32_t>(index - 1);
  lines.refuse(
      fmt::format("there is no {} {}. Count from 1 to {}, as the size says", of, shown(word), count));
}

void add_entry(Lines& lines, const Banner& banner, std::int32_t i, std::int32_t j, SparseEntries& entries) {
  auto line = next_content(lines);
  if (!line) lines.refuse("the file ends before the last entry that its size promises. Copy it again");
  if (!banner.is_array) {
    i = take_index(lines, *line, entries.height, "row");
    j = take_index(lines, *line, entries.width, "column");
  }
  const float value = banner.is_pattern ? 1 : lines.value_of(take_word(*line));
  if (!line->empty()) lines.refuse("it holds more than one entry. Check the banner on line 1");
  const auto add = [&](std::int32_t row, std::int32_t column, float cell) {
    entries.rows.push_back(row);
    entries.columns.push_back(column);
    entries.values.push_back(cell);
  };
  add(i, j, value);
  if (banner.mirror != 0 && i != j) add(j, i, banner.mirror * value);
}

SparseEntries read_entries(Lines& lines, const Banner& banner) {
  std::string_view size = next_content(lines).value_or("");
  SparseEntries entries{take_count(lines, size), take_count(lines, size)};
  const std::size_t count = banner.is_array ? 0 : take_count(lines, size);
  if (std::max(entries.height, entries.width) > max_sparse_rows) {
    lines.refuse(fmt::format(
        "the size is past the limit of {} rows or columns. Drop empty and rare ones first", max_sparse_rows));
  }
  if (banner.mirror != 0 && entries.height != entries.width) {
    lines.refuse("a symmetric matrix must be square. Check the banner on line 1");
  }
  for (std::size_t k = 0; k < count; ++k) add_entry(lines, banner, 0, 0, entries);
  for (std::int32_t j = 0; banner.is_array && j < static_cast<std::int32_t>(entries.width); ++j) {
    const std::int32_t top = banner.mirror == 0 ? 0 : j + (banner.mirror < 0 ? 1 : 0);
    for (std::int32_t i = top; i < static_cast<std::int32_t>(entries.height); ++i) {
      add_entry(lines, banner, i, j, entries);
    }
  }
  if (next_content(lines)) lines.refuse("there are more entries than the size promises. Correct the size");
  return entries;
}

}  // namespace

bool is_matrix_market(const fs::path& path) {
  return fs::is_directory(path) ? !matrices_in(path).empty() : plain_name(path).ends_with(".mtx");
}

bool starts_as_matrix_market(InputStream& stream) {
  constexpr std::size_t enough = 32;  // For a byte-order mark and blank lines before the banner.
  return lower_case(stream.peek(enough)).find("%%matrixmarket") != std::string::npos;
}

Dataset read_matrix_market(const Source& source) {
  if (!fs::is_directory(source.path)) return read_matrix_market(source, InputStream(source.path));
  const std::vector<fs::path> matrices = matrices_in(source.path);
  const fs::path matrix = main_matrix(source, matrices);
  Dataset data = read_matrix_market(source, InputStream(matrix));
  if (matrices.size() > 1) {
    data.warnings.push_back(
        fmt::format("of the {} matrices in {}, only '{}' is read. For another, give its file.",
                    matrices.size(), source.name, matrix.filename().string()));
  }
  return data;
}

Dataset read_matrix_market(const Source& source, InputStream stream) {
  if (!source.label_column.empty()) {
    throw InputError(fmt::format("{} has no column of labels. Give them with --labels FILE.", source.name));
  }
  const TenxFiles files = files_beside(stream.path());
  if (!files.features && fs::is_directory(source.path)) {
    throw InputError(
        fmt::format("{} lacks the features.tsv or genes.tsv of a 10x folder. Add it, or give '{}' to read "
                    "the matrix without genes.",
                    source.name, files.matrix.string()));
  }
  Lines lines(std::move(stream));
  const Banner banner = read_banner(lines);
  Dataset data = cells_as_rows(read_entries(lines, banner), files, source);
  if (banner.is_array && !files.features) data.rows = Rows(data.rows.to_matrix(), source.name);
  return data;
}

}  // namespace cda
