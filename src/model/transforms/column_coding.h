#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/transform.h"

namespace cda {

/// How the network sees a column of a table: a number's standardised value, then one-hot classes, which are a
/// number's bins or the categories. A gap is all zeros.
struct Coding {
  std::size_t classes = 1;
  float mean = 0;
  float spread = 1;
  std::vector<float> lows;   ///< The least value in each bin, after top-coding. Empty for categories.
  std::vector<float> highs;  ///< The greatest.
  bool whole = false;        ///< Every training value was a whole number.

  bool is_number() const { return !lows.empty(); }
  std::size_t width() const { return classes + (is_number() ? 1 : 0); }
};

/// Inputs are clipped, so that a wild value cannot explain itself. Training's targets are kept within the
/// fence, so that it cannot swamp the others. Scores are not, so that it shows.
enum class Clip { to_training_range, to_fence, never };

/// A number, in standard deviations from its column's mean.
float standard_score(const Coding& coding, float x, Clip clip);

/// A table's columns as the network sees them.
struct ColumnCoding final : Transform {
  explicit ColumnCoding(std::vector<Coding> of_columns) : codings(std::move(of_columns)) {}
  ColumnCoding(const TransformStore& store, std::size_t width);

  std::size_t output_width() const override;
  std::optional<Rows> view(const Rows& rows) const override { return coded(rows, Clip::to_training_range); }
  Matrix spreads() const override;
  void forward(Batch& batch) const override;
  void inverse(Batch& batch) const override;
  void pull_back(Matrix& weights) const override;
  void describe(const Config& config, Network& network) const override;
  onnx::Value to_onnx(onnx::Graph& graph, const onnx::Value& cells) const override;
  std::string_view save(const TransformStore& store) const override;

  Rows coded(const Rows& rows, Clip clip) const;

  std::vector<Coding> codings;
};

}  // namespace cda
