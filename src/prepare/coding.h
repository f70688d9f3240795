#pragma once

// A table's columns as the network sees them. `Coding` has the layout.

#include <vector>

#include "cda/model.h"

namespace cda {

/// `columns` may be empty, for rows of numbers. Throws InputError if the codings pass the limit on inputs.
std::vector<Coding> fit_codings(const Rows& rows, const std::vector<Column>& columns, std::size_t bins);

/// Inputs are clipped, so that a wild value cannot explain itself. Training's targets are kept within the
/// fence, so that it cannot swamp the others. Scores are not, so that it shows.
enum class Clip { to_training_range, to_fence, never };

/// A view that codes each row as it is read.
Rows coded_rows(std::vector<Coding> codings, const Rows& rows, Clip clip);

/// Each number's value, and the most probable of each column of categories.
Matrix decoded_rows(const std::vector<Coding>& codings, const Matrix& outputs);

/// For a number, the slope from its least to its greatest value. For categories, their weights' range.
Matrix weights_by_column(const std::vector<Coding>& codings, const Matrix& weights);

}  // namespace cda
