#pragma once

#include <cstddef>
#include <filesystem>
#include <iosfwd>
#include <vector>

#include "cda/context.h"
#include "cda/data.h"
#include "cda/matrix.h"
#include "cda/model.h"
#include "cda/rows.h"

namespace cda {

/// One value of each for each row, which depends on no other row.
struct Scores {
  std::vector<float> scores;  ///< Higher is more unusual. The training rows' mean is about 1.
  /// How often a normal row is at least as unusual. NaN for a model that was only trained in parts.
  std::vector<double> p_values;
};

/// Anomaly scores. A note says so if the p-values compare with rows that the network has learnt from.
Scores score(const Model& model, const Rows& rows, const Context& context = {});

/// Each column's part of each row's score: rows × the model's columns. A gap has none.
Matrix score_contributions(const Model& model, const Rows& rows, const Context& context = {});

/// Writes scores whole or not at all, to the destinations of `write_matrix`. A .npy file
/// holds them as one vector. A CSV file has a table's identifiers, "score", "p_value", and the names of the
/// `top` columns that contributed most. Returns how many rows have a p-value under 0.05.
std::size_t write_scores(const std::filesystem::path& destination, const Model& model, const Dataset& data,
                         std::size_t top, std::ostream& standard_output, const Context& context = {});

}  // namespace cda
