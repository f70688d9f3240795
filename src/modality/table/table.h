#pragma once

#include <functional>

#include "modality/modality.h"

namespace cda {

/// What the two models of tables share: cells are hidden, filled and drawn by columns.
class TableModality : public Modality {
 public:
  bool has_named_columns() const override { return true; }
  void require_suitable(const Rows& /*rows*/) const override {}
  Prior fit_prior(const Autoencoder& /*autoencoder*/, const Rows& /*rows*/) const override { return {}; }
  Matrix corrupt(const Chunk& chunk, Matrix rows, const Rows& all, const Noise& noise,
                 double level) const override;
  void fill(const Chunk& chunk, Matrix& rows, std::optional<Key> key) const override;
  Matrix sample(const Chunk& chunk, Matrix rows, const SampleOptions& options,
                const Context& context) const override;

 protected:
  /// Gives the gap in one of some rows its best estimate, or with a key a draw. Several threads may call it.
  using Filler = std::function<float(std::size_t row, std::size_t column, std::optional<Key> key)>;

  /// For `rows` as they stand. To draw, there is a key for each row, and those with the same key are drawn
  /// from the same guess at the truth.
  virtual Filler filler(const Chunk& chunk, const Matrix& rows, std::span<const Key> guesses,
                        bool has_doubt) const = 0;

  /// The share of a sample's cells that each further step of its chain draws anew.
  virtual float redrawn_share(const Config& config) const = 0;

  /// The rows that columns are fitted to.
  static Rows fitted_rows(const Rows& rows, const Config& config);

 private:
  void fill_in_rounds(const Chunk& chunk, Matrix& rows, std::optional<Key> key, std::span<const Key> guesses,
                      bool has_doubt) const;
};

}  // namespace cda
