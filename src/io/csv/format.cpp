#include "io/csv/format.h"

#include <fmt/format.h>

#include <algorithm>

#include "cda/error.h"
#include "io/input_stream.h"

namespace cda {
namespace {

bool ends_in(const std::filesystem::path& path, std::initializer_list<std::string_view> extensions) {
  const std::string name = plain_name(path);
  return std::ranges::any_of(extensions,
                             [&](std::string_view extension) { return name.ends_with(extension); });
}

}  // namespace

bool is_table(const std::filesystem::path& path) {
  if (path == "-" || std::filesystem::is_other(path)) return true;
  return ends_in(path, {".csv", ".tsv", ".tab"}) && !std::filesystem::is_directory(path);
}

bool holds_text(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return false;
  if (ends_in(path, {".txt", ".data", ".test"})) return true;
  InputStream stream(path);
  return std::ranges::none_of(stream.peek(1024), [](unsigned char byte) { return byte < '\t'; });
}

Dataset read_table(const Source& source, InputStream& stream) {
  const Table table = Table::read(stream, source.table, source.label_column);
  Dataset data{.rows = table.rows(), .table = table};
  if (const auto texts = table.labels()) data.labels = Labels::from_text(*texts);
  return data;
}

void refuse_column_options(const Source& source) {
  const TableOptions& asked = source.table;
  if (asked.types.empty() && asked.ignored.empty() && asked.identifiers.empty() && asked.gaps.empty()) return;
  throw InputError(fmt::format(
      "--type, --ignore, --id and --gap are for CSV and TSV, which {} is not. Leave them out.", source.name));
}

void refuse_foreign_table(const std::filesystem::path& path) {
  const auto refuse = [&](std::string_view format, std::string_view advice) {
    throw InputError(
        fmt::format("'{}' is {}, which the command doesn't read. {}", path.string(), format, advice));
  };
  if (ends_in(path, {".parquet", ".pq"}))
    refuse("Parquet", "In Python, hand pandas.read_parquet(path) to the cda package, or save it as CSV.");
  if (ends_in(path, {".xlsx", ".xlsm", ".xls", ".ods"}))
    refuse("a workbook",
           "Save the sheet as CSV, or in Python, hand pandas.read_excel(path) to the cda package.");
  if (ends_in(path, {".json", ".jsonl"}))
    refuse("JSON", "In Python, hand pandas.read_json(path) to the cda package, or save it as CSV.");
}

}  // namespace cda
