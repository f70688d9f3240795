#include "modality/table/conditionals.h"

#include "model/folds.h"
#include "model/likelihood.h"

namespace cda {
namespace {

constexpr std::size_t most_passes = 24;  // Wider rows have several columns hidden at once.

}  // namespace

Conditionals::Conditionals(const Chunk& chunk)
    : chunk_(chunk),
      coding_(*find_transform<CellCoding>(chunk.network.autoencoder.transforms)),
      gaussian_(coding_.marginals, chunk.model.column_fits) {}

std::vector<std::size_t> Conditionals::blind_members(const Matrix& rows) const {
  std::vector<std::size_t> blind(rows.rows());
  for (std::size_t i = 0; i < rows.rows(); ++i) blind[i] = fold_of(hash_of(rows.row(i)), members());
  return blind;
}

Matrix Conditionals::by_member(const Matrix& inputs, std::span<const std::size_t> members) const {
  if (std::ranges::min(members) == std::ranges::max(members))
    return chunk_.network.outputs(members[0], inputs);
  Matrix outputs = Matrix::unset(inputs.rows(), network_.output_width());
  for (std::size_t k = 0; k < this->members(); ++k) {
    Matrix own = Matrix::unset(std::ranges::count(members, k), inputs.cols());
    if (own.empty()) continue;
    for (std::size_t i = 0, n = 0; i < inputs.rows(); ++i) {
      if (members[i] == k) std::ranges::copy(inputs.row(i), own.row(n++).begin());
    }
    own = chunk_.network.outputs(k, own);
    for (std::size_t i = 0, n = 0; i < inputs.rows(); ++i) {
      if (members[i] == k) std::ranges::copy(own.row(n++), outputs.row(i).begin());
    }
  }
  return outputs;
}

Conditionals::Predictions Conditionals::from_outputs(Matrix outputs, const Matrix& rows,
                                                     std::span<const std::size_t> members,
                                                     bool for_all) const {
  const std::vector<Matrix>& gaussians = chunk_.model.gaussians;
  Matrix gaussian(gaussians.empty() ? 0 : rows.rows(), outputs.cols());
#pragma omp parallel for schedule(static) if (rows.rows() > 50)
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t j = 0; j < rows.cols(); ++j) {
      const Output& run = network_.outputs[j];
      if (for_all || std::isnan(rows(i, j)))
        to_log_ratios(marginal(j), outputs.row(i).subspan(run.first, run.size), positions_of(network_, run));
    }
    if (!gaussians.empty())
      gaussian_.log_ratios(gaussians[members[i]], rows.row(i), for_all, gaussian.row(i));
  }
  return {std::move(outputs), std::move(gaussian)};
}

Conditionals::Predictions Conditionals::of_gaps(const Matrix& rows,
                                                std::span<const std::size_t> members) const {
  Batch batch{rows};
  coding_.forward(batch);
  return from_outputs(by_member(batch.values, members), rows, members, false);
}

Conditionals::Predictions Conditionals::of_all(const Matrix& rows,
                                               std::span<const std::size_t> members) const {
  Batch batch{rows};
  coding_.forward(batch);
  Matrix outputs = Matrix::unset(rows.rows(), network_.output_width());
  const std::size_t passes = std::min(rows.cols(), most_passes);
  // Columns that repeat with a period would hide each other in every pass, but for the shuffle.
  const std::vector<std::size_t> order = Key(0, Purpose::split).permutation(rows.cols());
  for (std::size_t pass = 0; pass < passes; ++pass) {
    const auto for_each_hidden = [&](const auto& visit) {
      for (std::size_t i = 0; i < rows.rows(); ++i) {
        for (std::size_t n = pass; n < order.size(); n += passes) visit(i, order[n]);
      }
    };
    Matrix inputs = batch.values;
    for_each_hidden([&](std::size_t i, std::size_t j) {
      std::fill_n(&inputs(i, coding_.fields[j].first), coding_.fields[j].size, 0.0F);
    });
    const Matrix own = by_member(inputs, members);
    for_each_hidden([&](std::size_t i, std::size_t j) {
      const Output& run = network_.outputs[j];
      std::copy_n(&own(i, run.first), run.size, &outputs(i, run.first));
    });
  }
  return from_outputs(std::move(outputs), rows, members, true);
}

Evidence Conditionals::evidence(const Predictions& predictions, std::size_t row, std::size_t column) const {
  const auto classes_in = [&, &run = network_.outputs[column]](const Matrix& all) {
    return all.empty() ? std::span<const float>()
                       : all.row(row).first(run.first + run.size).last(marginal(column).shares.size());
  };
  return {classes_in(predictions.network), classes_in(predictions.gaussian)};
}

Distribution Conditionals::distribution(const Predictions& predictions, std::size_t row, std::size_t column,
                                        float doubt) const {
  const Trust trust = chunk_.model.column_fits.empty() ? Trust() : chunk_.model.column_fits[column].trust;
  const float factor = std::max(1 + doubt * trust.doubt, 0.0F);
  return {marginal(column),
          evidence(predictions, row, column),
          {factor * trust.network, factor * trust.gaussian}};
}

// Any one rare category is far rarer than all of them together.
double Conditionals::p_value(const Predictions& predictions, std::size_t row, std::size_t column,
                             float x) const {
  const std::vector<Column>& columns = chunk_.model.schema.columns;
  if (!marginal(column).knows(x))
    return !columns.empty() && columns[column].is_unknown(x) ? unseen_p_value : 1;
  const double p = std::max(distribution(predictions, row, column).p_value(x), 1e-300);
  const bool is_rare = !columns.empty() && columns[column].is_categorical() &&
                       x >= static_cast<float>(columns[column].named_categories().size());
  return is_rare ? std::max(p * std::pow(marginal(column).shares.back(), 2), unseen_p_value) : p;
}

Distribution Conditionals::nameable(Distribution distribution, std::size_t column) const {
  const std::vector<Column>& columns = chunk_.model.schema.columns;
  if (!columns.empty() && columns[column].folded)
    distribution.reweigh(
        [&](std::size_t k) { return k < columns[column].named_categories().size() ? 1.0F : 0.0F; });
  return distribution;
}

}  // namespace cda
