#pragma once

#include "modality/modality.h"
#include "modality/table/distribution.h"
#include "modality/table/gaussian.h"
#include "model/transforms/cell_coding.h"

namespace cda {

/// The distribution of a table's cells, given the other cells of their rows. The chunk must outlive it.
class Conditionals {
 public:
  /// The evidence for some rows' cells, laid out as the network's outputs.
  struct Predictions {
    Matrix network;
    Matrix gaussian;
  };

  explicit Conditionals(const Chunk& chunk);

  const Marginal& marginal(std::size_t column) const { return coding_.marginals[column]; }
  std::size_t members() const { return chunk_.network.autoencoder.members.size(); }

  /// For each row, the member that cannot have learnt from it.
  std::vector<std::size_t> blind_members(const Matrix& rows) const;

  /// For the gaps alone, each row by its own member.
  Predictions of_gaps(const Matrix& rows, std::span<const std::size_t> members) const;

  /// For every cell, each found while it is hidden.
  Predictions of_all(const Matrix& rows, std::span<const std::size_t> members) const;

  Evidence evidence(const Predictions& predictions, std::size_t row, std::size_t column) const;

  /// `doubt` moves the column's trust by so many of its standard errors.
  Distribution distribution(const Predictions& predictions, std::size_t row, std::size_t column,
                            float doubt = 0) const;

  /// How often a cell is as odd as `x`, which a gap never is.
  double p_value(const Predictions& predictions, std::size_t row, std::size_t column, float x) const;

  /// Takes away the class that stands for all rare categories, which has no name to give.
  Distribution nameable(Distribution distribution, std::size_t column) const;

 private:
  Matrix by_member(const Matrix& inputs, std::span<const std::size_t> members) const;
  Predictions from_outputs(Matrix outputs, const Matrix& rows, std::span<const std::size_t> members,
                           bool for_all) const;

  const Chunk& chunk_;
  const Network& network_ = chunk_.network.autoencoder.network;
  const CellCoding& coding_;
  GaussianModel gaussian_;
};

}  // namespace cda
