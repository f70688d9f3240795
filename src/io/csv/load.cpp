#include <fmt/format.h>

#include <algorithm>

#include "cda/error.h"
#include "core/memory.h"
#include "core/text.h"
#include "data/table/contents.h"
#include "data/table/words.h"
#include "io/csv/dialect.h"
#include "io/input_stream.h"
#include "io/source.h"

namespace cda {
namespace {

constexpr std::size_t max_line_bytes = 64 << 20;

void require_memory_for(const Grid& grid, std::uint64_t bytes) {
  require_memory(static_cast<double>(bytes), "the table in " + grid.name,
                 "Use fewer rows, or save its numbers as .npy, which is streamed.");
}

/// About what a table takes besides its text: a value for each cell, and where each row starts.
std::uint64_t bytes_to_index(std::string_view text) {
  const auto lines = std::ranges::count(text, '\n');
  const auto separators =
      std::ranges::count_if(text, [](char c) { return c == ',' || c == ';' || c == '\t'; });
  return sizeof(float) * (separators + lines) + sizeof(std::size_t) * lines;
}

Grid load_text(InputStream& stream, const std::string& encoding) {
  Grid grid{.name = stream.name(), .encoding = encoding};
  const std::string source = encoding.empty() ? "UTF-8" : encoding;
  Transcoder decoder(source.c_str());
  const auto refuse = [&](std::size_t offset) {
    throw InputError(fmt::format(
        "{}, line {} is not {} text. Save the table as CSV in UTF-8, or name its encoding, as in --encoding "
        "windows-1252 or --encoding utf-16.",
        grid.name, grid.line_at(offset), source));
  };
  std::error_code unknown;
  if (const auto size = std::filesystem::file_size(stream.path(), unknown); !unknown) {
    require_memory_for(grid, 2 * size);  // Its values take about as much as its text.
    grid.text.reserve(size);
  }

  std::string chunk(1 << 16, '\0');
  std::string pending;  // What a chunk left of a character.
  std::size_t line_start = 0;
  std::uint64_t index_bytes = 0;
  while (const std::size_t count = stream.read_some(chunk)) {
    const std::size_t before = grid.text.size();
    pending.append(chunk, 0, count);
    const bool is_valid = decoder.convert(pending, grid.text);
    if (const std::size_t zero = grid.text.find('\0', before); zero != std::string::npos) refuse(zero);
    if (!is_valid) refuse(grid.text.size());
    const std::string_view added = std::string_view(grid.text).substr(before);
    index_bytes += bytes_to_index(added);
    const std::size_t line_end = added.find_last_of("\r\n");
    if (line_end != std::string::npos) line_start = before + line_end;
    if (grid.text.size() - line_start > max_line_bytes) {
      throw InputError(fmt::format(
          "{}, line {} is longer than the {} bytes that a table's line may have. Check that it is a table.",
          grid.name, grid.line_at(grid.text.size()), max_line_bytes));
    }
  }
  if (!pending.empty()) refuse(grid.text.size());
  stream.require_end();
  require_memory_for(grid, index_bytes);
  return grid;
}

}  // namespace

Table Table::read(const std::filesystem::path& path, const TableOptions& options, const std::string& label) {
  InputStream stream(path);
  return read(stream, options, label);
}

Table Table::read(InputStream& stream, const TableOptions& options, const std::string& label) {
  Grid grid = load_text(stream, options.encoding);
  for (const std::string& word : options.gaps) grid.gap_keys.push_back(matching_key(word));
  const std::string name = plain_name(stream.path());
  grid.index_rows(find_dialect(grid, options, !name.ends_with(".csv") && !name.ends_with(".tsv")));
  return Table(std::make_shared<Contents>(std::move(grid), options, label));
}

}  // namespace cda
