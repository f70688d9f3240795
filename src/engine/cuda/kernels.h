#pragma once

// Each kernel is the work of one cell, compiled for the GPU and, in the tests, for the host. There are two
// kinds:
//   by cells:    `cell(i, j)` runs for every i and j, in no order.
//   by columns:  `term(i, j)` does too, and `finish(j, sums)` then takes the sums of a column's terms.

#include <variant>

#include "engine/cuda/views.h"
#include "model/bell.h"
#include "model/likelihood.h"
#include "model/noise.h"

namespace cda::gpu {

/// X̃ = corrupt(X), for the batch's rows.
struct Gather {
  Timetable timetable;
  StoredRows inputs;
  Noise noise;
  float level;
  std::size_t stream;
  const Field* fields;          ///< Null where each cell stands alone.
  const std::size_t* field_of;  ///< For each column.
  Cells noisy;

  CDA_ANYWHERE void cell(std::size_t i, std::size_t j) const {
    if (!timetable.has(i)) return noisy.set(i, j, 0);
    const Key key = noise.key(timetable.step().number, stream, timetable.row(i));
    const float x = inputs(timetable.place(i), j);
    const bool copies = noise.kind == Corruption::mask || noise.kind == Corruption::swap;
    const auto own = static_cast<float>(noise.level_of_row(level, key));
    noisy.set(i, j, copies ? corrupt_field(x, own, key, j) : noise.corrupt<float>(x, own, key, j));
  }

  /// One cell of masking or of swap noise.
  CDA_ANYWHERE float corrupt_field(float x, float share, Key key, std::size_t j) const {
    const std::size_t field = fields != nullptr ? field_of[j] : j;
    if (key.uniform(field) >= share) return x;
    if (noise.kind != Corruption::swap) return 0;
    const std::size_t donor = row_of_donor(key, donor_of(key, field), inputs.count);
    if (fields == nullptr) return inputs(donor, j);
    for (std::size_t k = fields[field].first; k < fields[field].first + fields[field].size; ++k) {
      if (inputs(donor, k) != 0) return inputs(donor, j);
    }
    return x;
  }
};

/// What a norm needs to know of a row x, and of dL/dy if there is any. It runs on one column.
struct RowMoments {
  Cells x;
  Cells delta;
  std::size_t width;
  Cells moments;  ///< For each row: mean(x), 1 / σ, mean(dy) and mean(y dy).

  CDA_ANYWHERE void cell(std::size_t i, std::size_t /*j*/) const {
    const auto mean = [&](const auto& term) {
      float sum = 0;
      for (std::size_t j = 0; j < width; ++j) sum += term(j);
      return sum / static_cast<float>(width);
    };
    const float centre = mean([&](std::size_t j) { return x(i, j); });
    const float variance = mean([&](std::size_t j) { return (x(i, j) - centre) * (x(i, j) - centre); });
    moments.set(i, 0, centre);
    moments.set(i, 1, 1 / std::sqrt(variance + static_cast<float>(norm_epsilon)));
    if (delta.values == nullptr) return;
    moments.set(i, 2, mean([&](std::size_t j) { return delta(i, j); }));
    moments.set(i, 3, mean([&](std::size_t j) { return (x(i, j) - centre) * moments(i, 1) * delta(i, j); }));
  }
};

/// A layer's work on each cell, forward or back. For a linear one, the product is in `out` already.
struct LayerCells {
  LayerType type;
  Cells x;
  Cells delta;  ///< dL/dy. If it has values, the result is dL/dx, and else y.
  Cells added;  ///< Along a residual path, if it has values.
  Cells out;
  const float* bias = nullptr;
  const Activation* activations = nullptr;  ///< Of each column.
  Cells moments;
  float dropout = 0;
  std::size_t layer = 0;
  Noise noise;
  Timetable timetable;  ///< It has no steps outside training.

  CDA_ANYWHERE float kept(std::size_t i, std::size_t j) const {
    if (timetable.steps == nullptr || !timetable.has(i)) return 1 - dropout;
    return noise.dropout_key(timetable.step().number, layer, timetable.row(i)).uniform(j) < dropout ? 0 : 1;
  }

  CDA_ANYWHERE float result(std::size_t i, std::size_t j) const {
    const bool is_forward = delta.values == nullptr;
    if (type == LayerType::linear) return out(i, j) + (is_forward ? bias[j] : 0);
    if (type == LayerType::dropout) return kept(i, j) * (is_forward ? x : delta)(i, j);
    if (type == LayerType::activation)
      return is_forward ? scalar::activate(activations[j], x(i, j))
                        : delta(i, j) * scalar::slope(activations[j], x(i, j));
    const float y = (x(i, j) - moments(i, 0)) * moments(i, 1);
    return is_forward ? y : (delta(i, j) - moments(i, 2) - y * moments(i, 3)) * moments(i, 1);
  }

  CDA_ANYWHERE void cell(std::size_t i, std::size_t j) const {
    out.set(i, j, result(i, j) + (added.values != nullptr ? added(i, j) : 0));
  }
};

/// log Σ eᵃ over some columns of row i.
CDA_ANYWHERE inline float log_sum_exp(const Cells& a, std::size_t i, std::size_t first, std::size_t end) {
  float top = a(i, first);
  for (std::size_t k = first; k < end; ++k) top = std::fmax(top, a(i, k));
  float total = 0;
  for (std::size_t k = first; k < end; ++k) total += std::exp(a(i, k) - top);
  return top + std::log(total);
}

/// A batch's targets.
struct Targets {
  Timetable timetable;
  StoredRows stored;
  Cells seen;  ///< If it has values, the targets that they reveal are 0.
  const std::uint32_t* revealed_by;

  constexpr float operator()(std::size_t i, std::size_t j) const {
    return seen.values != nullptr && seen(i, revealed_by[j]) != 0 ? 0 : stored(timetable.place(i), j);
  }
};

/// The loss of run j, which ends in classes. It replaces a by dL/da, and leaves L in the run's first column
/// of `losses`.
struct SoftmaxLoss {
  Targets x;
  const Output* runs;
  const float* positions;
  Cells a;
  Cells losses;

  CDA_ANYWHERE void cell(std::size_t i, std::size_t j) const {
    if (!x.timetable.has(i)) return;
    const Output& run = runs[j];
    const std::size_t first = run.first + outputs_before_classes(run.likelihood);
    const std::size_t end = run.first + run.size;
    const bool has_bell = run.likelihood == Loss::conditional;
    const Bell<float> bell(has_bell ? a(i, run.first) : 0, has_bell ? a(i, run.first + 1) : 0);
    for (std::size_t k = first; has_bell && k < end; ++k) a.set(i, k, bell.logit(positions[k], a(i, k)));
    const float normaliser = log_sum_exp(a, i, first, end);
    float n = 0;
    for (std::size_t k = first; k < end; ++k) n += x(i, k);
    float loss = 0;
    for (std::size_t k = first; k < end; ++k) {
      const float log_p = a(i, k) - normaliser;
      loss -= x(i, k) * log_p;
      a.set(i, k, n * std::exp(log_p) - x(i, k));
    }
    if (has_bell) back_through(bell, i, first, end);
    if (run.likelihood == Loss::by_column) {
      const LossAndError value = scalar::loss_and_error(Loss::squared, x(i, run.first), a(i, run.first));
      loss += value_weight * n * value.loss;
      a.set(i, run.first, value_weight * n * value.error);
    }
    losses.set(i, run.first, loss);
  }

  CDA_ANYWHERE void back_through(const Bell<float>& bell, std::size_t i, std::size_t first,
                                 std::size_t end) const {
    float by_centre = 0;
    float by_sharpness = 0;
    for (std::size_t k = first; k < end; ++k) {
      const auto slopes = bell.slopes(positions[k]);
      by_centre += a(i, k) * slopes.by_centre;
      by_sharpness += a(i, k) * slopes.by_sharpness;
      a.set(i, k, free_logit_weight * a(i, k));
    }
    a.set(i, first - 2, by_centre);
    a.set(i, first - 1, by_sharpness);
  }
};

/// E = scale · dL/da. It also sums each column's loss.
struct FindErrors {
  Targets x;
  Loss loss;
  Cells a;
  Cells run_losses;  ///< If it has values, SoftmaxLoss has run.
  Cells errors;
  double* column_losses;

  CDA_ANYWHERE Sums term(std::size_t i, std::size_t j) const {
    LossAndError found{0, 0};
    if (x.timetable.has(i))
      found = run_losses.values != nullptr ? LossAndError{run_losses(i, j), a(i, j)}
                                           : scalar::loss_and_error(loss, x(i, j), a(i, j));
    errors.set(i, j, x.timetable.step().error_scale * found.error);
    return {found.loss, 0};
  }

  CDA_ANYWHERE void finish(std::size_t j, Sums sums) const { column_losses[j] = sums.first; }
};

/// ∇b = Σ δ over the rows, for the biases from `first` on.
struct DescendBias {
  Timetable timetable;
  Cells deltas;
  DeviceTensor bias;
  std::size_t first;

  CDA_ANYWHERE Sums term(std::size_t i, std::size_t j) const { return {deltas(i, first + j), 0}; }

  CDA_ANYWHERE void finish(std::size_t j, Sums sums) const {
    bias.descend(0, first + j, static_cast<float>(sums.first), timetable.update(bias.index));
  }
};

/// Updates the weights' rows from `first` on.
struct Descend {
  Timetable timetable;
  Cells gradient;
  DeviceTensor weights;
  std::size_t first;

  CDA_ANYWHERE void cell(std::size_t i, std::size_t j) const {
    weights.descend(first + i, j, gradient(i, j), timetable.update(weights.index));
  }
};

/// Notes the step's loss, and moves on to the next step. It runs on one column.
struct EndStep {
  Timetable timetable;
  const double* column_losses;
  double* step_losses;

  CDA_ANYWHERE Sums term(std::size_t i, std::size_t /*j*/) const { return {column_losses[i], 0}; }
  CDA_ANYWHERE void finish(std::size_t /*j*/, Sums sums) const {
    step_losses[(*timetable.cursor)++] = sums.first;
  }
};

/// The probe's p, a softmax or sigmoids, from row i of its scores s. It leaves dL/ds = p − onehot(label), and
/// sums each class's curvature p (1 − p) and share of the log-loss.
struct ProbeResiduals {
  Cells scores;
  const float* normalisers;  ///< Of each row. Null for one-vs-rest.
  const int* labels;
  Sums* class_sums;

  CDA_ANYWHERE Sums term(std::size_t i, std::size_t k) const {
    const float x = labels[i] == static_cast<int>(k) ? 1 : 0;
    const float s = scores(i, k);
    const LossAndError found = normalisers == nullptr
                                   ? scalar::loss_and_error(Loss::cross_entropy, x, s)
                                   : LossAndError{x * (normalisers[i] - s), std::exp(s - normalisers[i]) - x};
    scores.set(i, k, found.error);
    return {(found.error + x) * (1 - found.error - x), found.loss};
  }
  CDA_ANYWHERE void finish(std::size_t k, Sums sums) const { class_sums[k] = sums; }
};

/// log Σ eˢ of each row. It runs on one column.
struct ProbeNormalisers {
  Cells scores;
  std::size_t classes;
  float* normalisers;

  CDA_ANYWHERE void cell(std::size_t i, std::size_t /*j*/) const {
    normalisers[i] = log_sum_exp(scores, i, 0, classes);
  }
};

using Kernel = std::variant<Gather, RowMoments, LayerCells, SoftmaxLoss, FindErrors, DescendBias, Descend,
                            EndStep, ProbeResiduals, ProbeNormalisers>;

template <class K>
concept WorksByColumns = requires(K kernel) {
  kernel.finish(0, Sums{});
};

}  // namespace cda::gpu
