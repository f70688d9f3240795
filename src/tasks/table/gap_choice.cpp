#include "tasks/table/gap_choice.h"

#include <fmt/format.h>

#include "cda/text.h"
#include "data/table/words.h"
#include "tasks/table/cell_text.h"

namespace cda {

bool is_structural_gap(const Model& model, std::span<const float> row, std::size_t column) {
  const auto rule = model.column_fits.empty() ? std::nullopt : model.column_fits[column].structural;
  return rule && row[rule->column] == rule->value;
}

GapChoice::GapChoice(const Model& model, const ImputeOptions& options)
    : model_(model),
      options_(options),
      is_chosen_(model.input_width(), options.columns.empty()),
      filled_(model.input_width()),
      structural_(model.input_width()) {
  for (const std::string& name : options.columns) is_chosen_[column_index(model, name)] = true;
}

void GapChoice::keep_wanted(std::span<const float> gappy, std::span<float> filled) {
  const bool fills_all = options_.fills_structural_gaps || !options_.columns.empty();
  const std::vector<Column>& columns = model_.schema.columns;
  for (std::size_t j = 0; j < gappy.size(); ++j) {
    const bool is_wanted = std::isnan(gappy[j]) && is_chosen_[j];
    const bool is_structural = is_wanted && is_structural_gap(model_, gappy, j);
    structural_[j] += is_structural;
    if (!is_wanted || (is_structural && !fills_all)) filled[j] = NAN;
    filled_[j] += !std::isnan(filled[j]) && (columns.empty() || !columns[j].is_unknown(gappy[j]));
  }
}

void GapChoice::report(const Context& context) const {
  if (options_.on_filled) options_.on_filled(filled_);
  for (std::size_t j = 0; j < structural_.size(); ++j) {
    if (structural_[j] == 0) continue;
    const auto [other, value] = model_.column_fits[j].structural.value();
    context.warn(fmt::format("{} never has a value where {} is {}, so its {} there {}",
                             excerpt(column_name(model_, j)), excerpt(column_name(model_, other)),
                             excerpt(spellers_for(model_)[other](value)),
                             counted(structural_[j], "structural gap"),
                             options_.fills_structural_gaps || !options_.columns.empty()
                                 ? "got fills that rest on no example."
                                 : "stayed empty. To fill them too, name the columns to fill."));
  }
}

}  // namespace cda
