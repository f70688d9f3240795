#pragma once

#include "cda/table.h"
#include "cda/tasks.h"

namespace cda {

/// Which of the model's columns a user means by a name, or by a position in training's table. Throws
/// InputError if none.
std::size_t column_index(const Model& model, const std::string& name);

/// Spells the values of each of the model's columns as a `source` does, or else plainly.
std::vector<Table::Speller> spellers_for(const Model& model, const std::optional<Table>& source = {});

/// A row of gaps but for the `given` cells, on the model's scale. Throws InputError for a value that the
/// model cannot draw samples for.
std::vector<float> given_row(const Model& model,
                             const std::vector<std::pair<std::string, std::string>>& given);

}  // namespace cda
