#pragma once

// How badly a layer reconstructs each cell at each of its noise levels: what anomaly scores are made of.

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "cda/context.h"
#include "cda/model.h"
#include "engine/engine.h"
#include "prepare/coding.h"
#include "prepare/preparation.h"

namespace cda {

class LevelErrors {
 public:
  /// Takes the index of a chunk's first row, and a value for each of the chunk's cells.
  using Visit = std::function<void(std::size_t first, const Matrix& cells)>;

  /// `layer` and `context` must outlive it.
  LevelErrors(const Layer& layer, const Context& context);

  /// 1 × levels: the mean over the rows of their cells' summed errors, or 1 in place of 0.
  Matrix usual(const Rows& scaled_rows) const;
  /// Visits each cell's part of the score: the mean over levels of its error over the level's scale.
  void for_each_chunk(const Rows& scaled_rows, std::span<const float> scales, const Visit& visit) const;

  /// About how many multiplications a row takes.
  std::size_t cost_of_a_row() const;

 private:
  struct Level {
    std::shared_ptr<const Engine> engine;
    std::size_t units = 0;
    double noise = 0;
    std::size_t draws = 1;
  };
  struct Chunk {
    Prepared prepared;
    Matrix targets;
  };

  template <class Work>
  void read_chunks(const Rows& scaled_rows, Clip clip, const Work& work) const;
  Prepared outputs(const Level& level, std::size_t draw, const Prepared& clean) const;
  /// Adds `weight` times the chunk's errors at `level` to `cells`.
  void add_errors(const Level& level, const Chunk& chunk, double weight, Matrix& cells) const;

  const Layer& layer_;
  const Context& context_;
  Network network_;
  std::vector<Level> levels_;
};

/// A row's score, from its cells' parts.
float score_of(std::span<const float> parts);

}  // namespace cda
