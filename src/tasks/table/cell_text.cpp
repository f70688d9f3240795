#include "tasks/table/cell_text.h"

#include <fmt/format.h>

#include "cda/error.h"
#include "cda/text.h"
#include "data/table/dates.h"
#include "data/table/words.h"
#include "model/transforms/cell_coding.h"

namespace cda {

std::string column_name(const Model& model, std::size_t column) {
  const std::vector<Column>& columns = model.schema.columns;
  if (!columns.empty()) return columns[column].name;
  return model.schema.names.names.empty() ? fmt::format("column_{}", column + 1)
                                          : model.schema.names.names[column];
}

std::string error_text(const Model& model, std::size_t column, float error) {
  const Column own = model.schema.columns.empty() ? Column() : model.schema.columns[column];
  if (model.column_fits.at(column).cells == 0) return "unknown";
  if (own.is_categorical()) return fmt::format("{:.1f}% wrong", 100 * error);
  const std::string number =
      error >= 1000 && error < 1e9F ? fmt::format("{:.0f}", error) : fmt::format("{:.3g}", error);
  return fmt::format("±{}{}", number, own.type == ColumnType::date ? " days" : "");
}

std::size_t column_index(const Model& model, const std::string& name) {
  std::vector<std::string> names;
  for (std::size_t j = 0; j < model.input_width(); ++j) names.push_back(column_name(model, j));
  const std::vector<Column>& columns = model.schema.columns;
  const std::vector<std::string>& all =
      !columns.empty() && columns[0].layout ? columns[0].layout->names : names;
  const std::size_t position =
      name == "last" ? all.size() : parse_number<std::size_t>(trimmed(name)).value_or(0);
  auto found = std::ranges::find(names, trimmed(name));
  if (found == names.end() && std::ranges::count(names, lower_case(trimmed(name)), lower_case) == 1)
    found = std::ranges::find(names, lower_case(trimmed(name)), lower_case);
  if (found == names.end() && position >= 1 && position <= all.size())
    found = std::ranges::find(names, all[position - 1]);
  if (found == names.end())
    throw InputError(fmt::format("the model has no column {}.{}", excerpt(name), did_you_mean(name, names)));
  return found - names.begin();
}

std::vector<Table::Speller> spellers_for(const Model& model, const std::optional<Table>& source) {
  if (source) return source->spellers(columns_for(model.schema, source->rows()));
  std::vector<Table::Speller> spellers;
  for (std::size_t j = 0; j < model.input_width(); ++j) {
    spellers.emplace_back(
        [column = model.schema.columns.empty() ? Column() : model.schema.columns[j]](double x) {
          if (column.is_categorical()) return column.categories.at(static_cast<std::size_t>(x));
          if (column.type == ColumnType::date) return DateStyle::iso(false).spell(column.origin + x);
          return column.origin == 0 ? fmt::to_string(static_cast<float>(x))
                                    : fmt::format("{:.15g}", column.origin + x);
        });
  }
  return spellers;
}

std::vector<float> given_row(const Model& model,
                             const std::vector<std::pair<std::string, std::string>>& given) {
  std::vector<float> row(model.input_width(), NAN);
  if (given.empty()) return row;
  const auto* coding = find_transform<CellCoding>(model.layers.front().transforms);
  if (coding == nullptr)
    throw InputError("only a model of the table preset can draw samples with some columns given.");
  for (const auto& [name, text] : given) {
    const std::size_t j = column_index(model, name);
    Column column = model.schema.columns.empty() ? Column{"value"} : model.schema.columns[j];
    column.layout = nullptr;
    const ColumnValues cell{column.name, std::vector{text},
                            column.is_categorical() ? std::optional(ColumnType::category) : column.type};
    Table::from_columns({&cell, 1}, {}, "the given value").rows().matched_to({column}).read(0, {&row[j], 1});
    const Marginal& marginal = coding->marginals[j];
    if (column.is_categorical() && !(row[j] < static_cast<float>(column.named_categories().size()))) {
      throw InputError(fmt::format("the model has no category {} in {}.{}", excerpt(text),
                                   excerpt(column.name), did_you_mean(text, column.named_categories())));
    }
    if (marginal.is_number() && marginal.range().fence().clip(row[j]) != row[j]) {
      const Table::Speller spell = spellers_for(model)[j];
      throw InputError(fmt::format("{} cannot be {}: the model has seen about {} to {}.",
                                   excerpt(column_name(model, j)), excerpt(text), spell(marginal.range().low),
                                   spell(marginal.range().high)));
    }
  }
  return row;
}

}  // namespace cda
