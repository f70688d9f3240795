#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cda/schema.h"
#include "cda/text.h"
#include "command.h"
#include "data_flags.h"
#include "text_table.h"

namespace cda::cli {
namespace {

// In the order of ColumnType, and of ColumnRole.
constexpr std::array type_names{"number", "whole number", "boolean", "category", "date"};
constexpr std::array role_names{"input", "label", "identifier", "free text", "empty", "ignored"};

struct Extent {
  std::size_t gaps = 0;
  float least = INFINITY;
  float greatest = -INFINITY;
};

std::vector<Extent> extents_of(const Rows& rows) {
  std::vector<Extent> extents(rows.width());
  std::vector<float> row(rows.width());
  for (std::size_t i = 0; i < rows.count(); ++i) {
    rows.read(i, row);
    for (std::size_t j = 0; j < row.size(); ++j)
      extents[j] = {extents[j].gaps + std::isnan(row[j]), std::fmin(extents[j].least, row[j]),
                    std::fmax(extents[j].greatest, row[j])};
  }
  return extents;
}

std::string values_text(const Column& column, const Extent& extent, const Table::Speller& spell) {
  constexpr std::size_t most_names = 4;
  if (!column.is_categorical())
    return extent.least <= extent.greatest ? spell(extent.least) + " to " + spell(extent.greatest) : "";
  const auto names = column.named_categories();
  return fmt::format("{}{}{}", fmt::join(names.first(std::min(names.size(), most_names)), ", "),
                     names.size() > most_names ? fmt::format(" and {} more", names.size() - most_names) : "",
                     column.folded ? "; rare ones as one" : "");
}

Outcome columns_of_table(const Table& table) {
  const std::vector<Column> columns = table.columns();
  const std::vector<Extent> extents = extents_of(table.rows());
  const std::vector<Table::Speller> spellers = table.spellers(columns);
  std::vector<std::vector<std::string>> lines{{"column", "taken for", "gaps", "values"}};
  Json json = Json::array();
  for (std::size_t position = 0, j = 0; const ColumnRole role : table.layout().roles) {
    const std::string& name = table.layout().names[position++];
    const std::string role_name = role_names.at(static_cast<std::size_t>(role));
    json.push_back({{"name", name}, {"role", role_name}});
    if (role != ColumnRole::input) {
      lines.push_back({name, role_name, "", "no input"});
      continue;
    }
    const std::string type = type_names.at(static_cast<std::size_t>(columns[j].type));
    lines.push_back(
        {name, type, with_commas(extents[j].gaps), values_text(columns[j], extents[j], spellers[j])});
    json.back().update({{"type", type}, {"gaps", extents[j].gaps}});
    if (columns[j].is_categorical())
      json.back()["categories"] =
          std::vector(columns[j].named_categories().begin(), columns[j].named_categories().end());
    ++j;
  }
  return {text_table(lines, lines[0].size()), json};
}

Outcome run_columns(Arguments& arguments) {
  const DataArgument source(arguments, {"DATA", "", "The rows to look at"});
  const Context context = arguments.parse();
  const Dataset data = source.read();
  const Schema schema = infer_schema(data.rows, context);
  const std::string all = schema.image
                              ? fmt::format("All are the pixels of a picture of {}x{}x{}.\n",
                                            schema.image->height, schema.image->width, schema.image->channels)
                              : "All are numbers.\n";
  const Outcome columns = data.table ? columns_of_table(*data.table) : Outcome{all, Json::array()};
  return {fmt::format("{} of {}\n{}", counted(data.rows.count(), "row"), counted(schema.width, "input"),
                      columns.text),
          Json::object({{"rows", data.rows.count()}, {"inputs", schema.width}, {"columns", columns.json}})};
}

}  // namespace

Command columns_command() {
  return {"Show what each column is taken for, with no training",
          "cda columns people.csv\n"
          "cda columns people.csv --type zip=category --gap -9999",
          run_columns};
}

}  // namespace cda::cli
