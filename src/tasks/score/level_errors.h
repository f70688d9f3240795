#pragma once

#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "tasks/predictor.h"

namespace cda {

/// How badly an autoencoder reconstructs each cell at each of its noise levels: what anomaly scores are made
/// of.
class LevelErrors {
 public:
  /// Takes the index of a chunk's first row, and a value for each of the chunk's cells.
  using Visit = std::function<void(std::size_t first, const Matrix& cells)>;

  /// `autoencoder` and `context` must outlive it.
  LevelErrors(const Autoencoder& autoencoder, const Context& context);

  /// 1 × levels: the mean over the rows of their cells' summed errors, or 1 in place of 0.
  Matrix usual(const Rows& rows) const;

  /// Visits each cell's part of the score: the mean over levels of its error over the level's scale.
  void for_each_chunk(const Rows& rows, std::span<const float> scales, const Visit& visit) const;

  /// About how many multiplications a row takes.
  std::size_t cost_of_a_row() const;

 private:
  struct Level {
    std::shared_ptr<const Predictor> predictor;
    double noise = 0;
    std::size_t draws = 1;
  };

  /// Calls work(first, count, rows) on chunks that all have one size.
  template <class Work>
  void read_chunks(const Rows& rows, const Work& work) const;

  /// Adds `weight` times the rows' errors at `level` to `cells`.
  void add_errors(const Level& level, const Matrix& rows, bool is_fenced, double weight, Matrix& cells) const;

  const Autoencoder& autoencoder_;
  const Context& context_;
  std::vector<Level> levels_;
};

/// A row's score, from its cells' parts.
inline float score_of(std::span<const float> parts) {
  return static_cast<float>(std::accumulate(parts.begin(), parts.end(), 0.0));
}

}  // namespace cda
