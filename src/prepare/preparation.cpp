#include "prepare/preparation.h"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "cda/error.h"
#include "core/chunks.h"
#include "core/product.h"
#include "data/range_scanner.h"
#include "prepare/coding.h"
#include "prepare/counts.h"
#include "prepare/gather.h"

namespace cda {
namespace {

constexpr double largest_mean_square = 1e60;  // Past it, a network's sums overflow float32.

double mean_square(std::span<const float> row) {
  const auto square = [](double x) { return x * x; };
  return std::transform_reduce(row.begin(), row.end(), 0.0, std::plus(), square) /
         static_cast<double>(row.size());
}

/// Each value becomes operation(value, its column's entry of `by`). An empty `by` changes nothing.
template <class Operation>
void by_column(Matrix& matrix, const Matrix& by, Operation operation) {
  if (by.empty()) return;
#pragma omp parallel for schedule(static) if (matrix.values().size() > 100'000)
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    std::transform(matrix.row(i).begin(), matrix.row(i).end(), by.data(), matrix.row(i).begin(), operation);
  }
}

/// z_j ← z_j √(λ_j / (λ_j + σ²)). Half-whitening gains give their variances back: λ = gain⁻⁴ / mean(gain⁻²).
void damp(Matrix& z, const Matrix& gain, std::span<const float> noise_variances) {
  Matrix inverse = gain;
  for (float& value : inverse.values()) value = 1 / value;
  const double mean = mean_square(inverse.values());
  std::vector<float> variances;
  for (const double value : inverse.values())
    variances.push_back(static_cast<float>(std::pow(value, 4) / mean));
  for (std::size_t i = 0; i < z.rows(); ++i) {
    for (std::size_t j = 0; j < z.cols(); ++j) z(i, j) /= std::sqrt(1 + noise_variances[i] / variances[j]);
  }
}

/// (x − mean) / spread, worked out whenever a row is read.
class StandardizedSource final : public RowSource {
 public:
  StandardizedSource(const Preparation& preparation, Rows rows, ValueRange range)
      : mean_(preparation.mean), spread_(preparation.spread), rows_(std::move(rows)) {
    facts_ = {.count = rows_.count(), .width = rows_.width(), .range = range, .is_streamed = true};
  }

  void read(std::size_t row, std::span<float> out) const override {
    rows_.read(row, out);
    std::ranges::transform(out, mean_.values(), out.begin(), std::minus());
    std::ranges::transform(out, spread_.values(), out.begin(), std::divides());
  }

 private:
  Matrix mean_;
  Matrix spread_;
  Rows rows_;
};

}  // namespace

Prepared prepare(const Preparation& preparation, const Rows& scaled_rows, std::size_t first,
                 std::size_t count, std::span<const float> noise_variances) {
  if (!preparation.codings.empty()) {
    Prepared coded{Matrix(count, preparation.output_width())};
    coded_rows(preparation.codings, scaled_rows, Clip::to_training_range).read(first, coded.inputs.values());
    return coded;
  }
  Prepared prepared{read_in_parallel(scaled_rows, first, count)};
  Matrix& z = prepared.inputs;
  for (std::size_t i = 0; preparation.typical_total > 0 && i < count; ++i) {
    prepared.contrasts.push_back(take_logs(preparation, z.row(i)));
  }
  by_column(z, preparation.mean, std::minus());
  by_column(z, preparation.spread, std::divides());
  if (!preparation.basis.empty()) {
    Matrix projected = Matrix::unset(count, preparation.basis.rows());
    multiply_rows(z, transposed(preparation.basis), projected.data());
    z = std::move(projected);
  }
  by_column(z, preparation.gain, std::multiplies());
  if (!noise_variances.empty() && !preparation.basis.empty()) damp(z, preparation.gain, noise_variances);
  const bool is_rescaled = !preparation.gain.empty() || !preparation.spread.empty();
  for (std::size_t i = 0; is_rescaled && i < count; ++i) {
    const auto row = z.row(i);
    const double square = mean_square(row);
    if (!(square <= largest_mean_square)) {
      throw InputError(
          fmt::format("row {} of {} is too far from the training rows for float32. Check its units.",
                      first + i + 1, scaled_rows.name()));
    }
    if (preparation.contrast_gain == 0) continue;
    const auto contrast = static_cast<float>(std::sqrt(square + contrast_floor));
    const float factor = preparation.contrast_gain / contrast;
    for (float& value : row) value *= factor;
    prepared.contrasts.push_back(contrast);
  }
  return prepared;
}

Rows prepare(const Preparation& preparation, const Rows& scaled_rows, const Context& context) {
  if (!preparation.codings.empty())
    return coded_rows(preparation.codings, scaled_rows, Clip::to_training_range);
  if (preparation.typical_total > 0) return log_counts(preparation, scaled_rows);
  if (preparation.mean.empty()) return scaled_rows;
  const auto chunk = [&](std::size_t first, std::size_t count) {
    return prepare(preparation, scaled_rows, first, count).inputs;
  };
  const bool only_standardizes = preparation.gain.empty() && preparation.contrast_gain == 0;
  if (!only_standardizes || may_be_held(scaled_rows, preparation.output_width()))
    return gathered(scaled_rows, {scaled_rows.name(), "preparing", preparation.output_width(), chunk},
                    context);
  RangeScanner scanner(preparation.width, scaled_rows.name());
  for_each_chunk(scaled_rows.count(), preparation.width, "preparing", context,
                 [&](std::size_t first, std::size_t count) { scanner.add(chunk(first, count).values()); });
  return Rows(std::make_shared<StandardizedSource>(preparation, scaled_rows, scanner.range()),
              scaled_rows.name());
}

Rows prepare_targets(const Preparation& preparation, const Rows& scaled_targets, const Rows& scaled_inputs,
                     const Context& context) {
  if (!preparation.codings.empty()) return coded_rows(preparation.codings, scaled_targets, Clip::to_fence);
  if (preparation.typical_total > 0) return scaled_targets;
  if (preparation.contrast_gain == 0) return prepare(preparation, scaled_targets, context);
  const auto chunk = [&](std::size_t first, std::size_t count) {
    Prepared clean = prepare(preparation, scaled_targets, first, count);
    const Prepared noisy = prepare(preparation, scaled_inputs, first, count);
    for (std::size_t i = 0; i < count; ++i) {
      const float factor = clean.contrasts[i] / noisy.contrasts[i];
      for (float& z : clean.inputs.row(i)) z *= factor;
    }
    return std::move(clean.inputs);
  };
  return gathered(scaled_targets, {scaled_targets.name(), "preparing", preparation.output_width(), chunk},
                  context);
}

Matrix restore(const Preparation& preparation, Prepared prepared) {
  Matrix& x = prepared.inputs;
  if (!preparation.codings.empty()) return decoded_rows(preparation.codings, x);
  for (std::size_t i = 0; preparation.typical_total > 0 && i < x.rows(); ++i) {
    const float total = prepared.contrasts.empty() ? preparation.typical_total : prepared.contrasts[i];
    for (float& share : x.row(i)) share *= total;
  }
  for (std::size_t i = 0; preparation.contrast_gain > 0 && i < x.rows(); ++i) {
    const float contrast = prepared.contrasts.empty() ? preparation.typical_contrast : prepared.contrasts[i];
    for (float& value : x.row(i)) value *= contrast / preparation.contrast_gain;
  }
  by_column(x, preparation.gain, std::divides());
  if (!preparation.basis.empty()) x = multiply(x, preparation.basis);
  by_column(x, preparation.spread, std::multiplies());
  by_column(x, preparation.mean, std::plus());
  return std::move(x);
}

Matrix column_spreads(const Preparation& preparation) {
  if (preparation.codings.empty()) return preparation.spread;
  Matrix spreads(1, preparation.width);
  std::ranges::transform(preparation.codings, spreads.data(), &Coding::spread);
  return spreads;
}

// w · z = ((w ⊙ gain) basis / spread) · (x − mean), up to the row's contrast.
Matrix in_input_space(const Preparation& preparation, Matrix weights) {
  if (!preparation.codings.empty()) return weights_by_column(preparation.codings, weights);
  by_column(weights, preparation.gain, std::multiplies());
  if (!preparation.basis.empty()) weights = multiply(weights, preparation.basis);
  by_column(weights, preparation.spread, std::divides());
  return weights;
}

}  // namespace cda
