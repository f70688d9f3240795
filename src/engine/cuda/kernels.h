#pragma once

// Each kernel is the work of one cell, compiled for the GPU and, in the tests, for the host. There are two
// kinds:
//   by cells:    `cell(i, j)` runs for every i and j, in no order.
//   by columns:  `term(i, j)` does too, and `finish(j, sums)` then takes the sums of a column's terms.

#include <variant>

#include "engine/cuda/views.h"
#include "maths/field.h"
#include "maths/noise.h"

namespace cda::gpu {

/// X̃ = corrupt(X), for the batch's rows.
struct Gather {
  Timetable timetable;
  StoredRows inputs;
  Noise noise;
  float level;
  std::size_t stream;
  bool corrupts_fields;
  const Field* fields;          ///< Null where each cell stands alone.
  const std::size_t* field_of;  ///< For each column.
  Cells noisy;

  CDA_ANYWHERE void cell(std::size_t i, std::size_t j) const {
    if (!timetable.has(i)) return noisy.set(i, j, 0);
    const Key key = noise.key(timetable.step().number, stream, timetable.row(i));
    const float x = inputs(timetable.place(i), j);
    noisy.set(i, j, corrupts_fields ? corrupt_field(x, key, j) : noise.corrupt<float>(x, level, key, j));
  }

  /// One cell of `corrupt_fields`.
  CDA_ANYWHERE float corrupt_field(float x, Key key, std::size_t j) const {
    const std::size_t field = fields != nullptr ? field_of[j] : j;
    if (key.uniform(field) >= level) return x;
    if (noise.kind != Corruption::swap) return 0;
    const std::size_t donor = row_of_donor(key, donor_of(key, field), inputs.count);
    if (fields == nullptr) return inputs(donor, j);
    for (std::size_t k = fields[field].first_class(); k < fields[field].end(); ++k) {
      if (inputs(donor, k) != 0) return inputs(donor, j);
    }
    return x;
  }
};

/// a ← h(a + b), less what drops out.
struct Activate {
  Cells a;
  const float* bias;
  Activation activation;
  bool is_linear = false;
  float dropout = 0;  ///< The rest are for that.
  Timetable timetable;
  Noise noise;
  std::size_t first_unit = 0;

  CDA_ANYWHERE void cell(std::size_t i, std::size_t j) const {
    const bool drops =
        dropout > 0 && timetable.has(i) &&
        noise.dropout_key(timetable.step().number, timetable.row(i)).uniform(first_unit + j) < dropout;
    const float sum = a(i, j) + bias[j];
    a.set(i, j, drops ? 0 : is_linear ? sum : scalar::activate(activation, sum));
  }
};

/// log Σ e^(a + b) over a field's classes in row i. The bias may be null.
CDA_ANYWHERE inline float log_sum_exp(const Cells& a, const float* bias, std::size_t i, const Field& field) {
  const auto score = [&](std::size_t k) { return a(i, k) + (bias != nullptr ? bias[k] : 0); };
  float top = score(field.first_class());
  for (std::size_t k = field.first_class(); k < field.end(); ++k) top = std::fmax(top, score(k));
  float total = 0;
  for (std::size_t k = field.first_class(); k < field.end(); ++k) total += std::exp(score(k) - top);
  return top + std::log(total);
}

/// Replaces the classes of field j by their softmax.
struct FieldOutputs {
  Cells a;
  const Field* fields;

  CDA_ANYWHERE void cell(std::size_t i, std::size_t j) const {
    const float normaliser = log_sum_exp(a, nullptr, i, fields[j]);
    for (std::size_t k = fields[j].first_class(); k < fields[j].end(); ++k)
      a.set(i, k, std::exp(a(i, k) - normaliser));
  }
};

/// For field j, with p the softmax of its classes and n = Σ x over them:  L = −Σ x log p + 4 n (a₀ − x₀)².
/// It replaces a by dL/da, and leaves L in the field's first column of `losses`.
struct FieldLoss {
  Timetable timetable;
  StoredRows targets;
  bool classifies;  ///< There is then one field, and a target is the index of its class.
  Cells seen;       ///< If it has values, only the targets that are 0 in it count.
  const Field* fields;
  const float* bias;
  Cells a;
  Cells losses;

  CDA_ANYWHERE float target(std::size_t i, std::size_t k) const {
    if (classifies) return targets(timetable.place(i), 0) == static_cast<float>(k) ? 1 : 0;
    return seen.values != nullptr && seen(i, k) != 0 ? 0 : targets(timetable.place(i), k);
  }

  CDA_ANYWHERE void cell(std::size_t i, std::size_t j) const {
    if (!timetable.has(i)) return;
    const Field& field = fields[j];
    const float normaliser = log_sum_exp(a, bias, i, field);
    float n = 0;
    for (std::size_t k = field.first_class(); k < field.end(); ++k) n += target(i, k);
    float loss = 0;
    for (std::size_t k = field.first_class(); k < field.end(); ++k) {
      const float log_p = a(i, k) + bias[k] - normaliser;
      loss -= target(i, k) * log_p;
      a.set(i, k, n * std::exp(log_p) - target(i, k));
    }
    if (field.has_value) {
      const LossAndError value = scalar::loss_and_error(Loss::squared, target(i, field.first),
                                                        a(i, field.first) + bias[field.first]);
      loss += value_weight * n * value.loss;
      a.set(i, field.first, value_weight * n * value.error);
    }
    losses.set(i, field.first, loss);
  }
};

/// E = scale · dL/da;   ∇b′ = Σ E over the rows. It also sums each column's loss.
struct FindErrors {
  Timetable timetable;
  StoredRows targets;
  Loss loss;
  Cells a;
  Cells field_losses;  ///< If it has values, FieldLoss has run.
  Cells errors;
  std::size_t copies;  ///< Of E, each this many rows below the last:
  std::size_t spacing;
  Learner bias;
  bool learns_bias;
  double* column_losses;

  CDA_ANYWHERE Sums term(std::size_t i, std::size_t j) const {
    LossAndError found{0, 0};
    if (timetable.has(i)) {
      found = field_losses.values != nullptr
                  ? LossAndError{field_losses(i, j), a(i, j)}
                  : scalar::loss_and_error(loss, targets(timetable.place(i), j), a(i, j) + bias.value(0, j));
    }
    const float error = timetable.step().error_scale * found.error;
    for (std::size_t copy = 0; copy < copies; ++copy) errors.set(i + copy * spacing, j, error);
    return {error, found.loss};
  }

  CDA_ANYWHERE void finish(std::size_t j, Sums sums) const {
    column_losses[j] = sums.second;
    if (learns_bias) bias.descend(0, j, static_cast<float>(sums.first), timetable.step().visible_bias);
  }
};

/// δ ← δ ⊙ h′;   ∇b = Σ δ over the rows.
struct FindDeltas {
  Timetable timetable;
  Activation activation;
  Cells y;
  Cells deltas;
  Learner bias;
  std::size_t first_unit;
  bool learns_bias;

  CDA_ANYWHERE Sums term(std::size_t i, std::size_t j) const {
    const float delta = timetable.step().delta_scale * deltas(i, j) * scalar::slope(activation, y(i, j));
    deltas.set(i, j, delta);
    return {delta, 0};
  }

  CDA_ANYWHERE void finish(std::size_t j, Sums sums) const {
    if (learns_bias)
      bias.descend(0, first_unit + j, static_cast<float>(sums.first), timetable.step().encoder);
  }
};

/// Updates the weights of the units from `first_unit` on.
struct Descend {
  Timetable timetable;
  Cells gradient;
  Learner weights;
  std::size_t first_unit;
  bool is_encoder;

  CDA_ANYWHERE void cell(std::size_t i, std::size_t j) const {
    const StepRecord& step = timetable.step();
    weights.descend(first_unit + i, j, gradient(i, j), is_encoder ? step.encoder : step.decoder);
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
    normalisers[i] = log_sum_exp(scores, nullptr, i, {0, false, classes});
  }
};

using Kernel = std::variant<Gather, Activate, FieldOutputs, FieldLoss, FindErrors, FindDeltas, Descend,
                            EndStep, ProbeResiduals, ProbeNormalisers>;

template <class K>
concept WorksByColumns = requires(K kernel) {
  kernel.finish(0, Sums{});
};

}  // namespace cda::gpu
