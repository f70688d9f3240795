#include "engine/reference/equations.h"

#include <algorithm>
#include <cmath>

#include "model/parameters.h"

namespace cda::reference {
namespace {

double sigmoid(double a) {
  return 1 / (1 + std::exp(-a));
}

/// dy/da, from y.
double slope(Activation activation, double y) {
  if (activation == Activation::sigmoid) return y * (1 - y);
  return y > 0 ? 1 : 0;
}

template <class W>
auto& decoder_of(W& weights) {
  return weights.decoder.empty() ? weights.encoder : weights.decoder;
}

Vector row_of(const Rows& rows, std::size_t index) {
  std::vector<float> row(rows.width());
  rows.read(index, row);
  return {row.begin(), row.end()};
}

double log_sum_exp(const Field& field, const Vector& a) {
  const std::span scores(a.data() + field.first_class(), field.classes);
  const double top = std::ranges::max(scores);
  double total = 0;
  for (const double score : scores) total += std::exp(score - top);
  return top + std::log(total);
}

/// Returns L(x, h′(a)), and replaces a by dL/da.
///   cross-entropy: L = −Σ x log z + (1 − x) log(1 − z) = Σ log(1 + eᵃ) − x a;   dL/da = z − x
///   squared:       L = Σ (z − x)²;                                              dL/da = 2 (z − x)
double loss_and_error(Loss loss, const Vector& x, Vector& a) {
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double difference = (loss == Loss::cross_entropy ? sigmoid(a[i]) : a[i]) - x[i];
    if (loss == Loss::cross_entropy) {
      sum += std::max(a[i], 0.0) + std::log1p(std::exp(-std::abs(a[i]))) - x[i] * a[i];
      a[i] = difference;
    } else {
      sum += difference * difference;
      a[i] = 2 * difference;
    }
  }
  return sum;
}

/// The same for scores a of classes, of which c is right:  p = eᵃ / Σ eᵃ;   L = −log p_c;   dL/da = p − 1_c.
double class_loss_and_error(std::size_t c, Vector& a) {
  const double normaliser = log_sum_exp({0, false, a.size()}, a);
  const double loss = normaliser - a[c];
  for (double& score : a) score = std::exp(score - normaliser);
  a[c] -= 1;
  return loss;
}

/// The same for fields. With p the softmax of a field's classes, and n = Σ x over them (1, 0 for a gap, or a
/// row's total count):   L = −Σ x log p + 4 n (a₀ − x₀)²,  where 0 marks the field's value, if it has one.
double field_loss_and_error(const Network& network, const Vector& x, Vector& a) {
  double loss = 0;
  for (const Field& field : network.fields) {
    const double normaliser = log_sum_exp(field, a);
    const double n = std::accumulate(x.data() + field.first_class(), x.data() + field.end(), 0.0);
    for (std::size_t i = field.first_class(); i < field.end(); ++i) {
      loss -= x[i] * (a[i] - normaliser);
      a[i] = n * std::exp(a[i] - normaliser) - x[i];
    }
    if (!field.has_value) continue;
    const double difference = a[field.first] - x[field.first];
    loss += value_weight * n * difference * difference;
    a[field.first] = 2 * value_weight * n * difference;
  }
  return loss;
}

/// Equation 4.
Vector corrupted(const Network& network, const Rows& rows, std::size_t row, double level, Key key) {
  Vector x = row_of(rows, row);
  if (network.corrupts_fields()) {
    std::vector<float> values(x.begin(), x.end());
    std::vector<float> scratch(x.size());
    corrupt_fields(network.noise.kind, static_cast<float>(level), key, network.fields, rows, values,
                   scratch.data());
    return {values.begin(), values.end()};
  }
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = network.noise.corrupt(x[i], level, key, i);
  return x;
}

/// With e = dL/da:   ∇V_j = y_j e;   δ_j = h′_j · (V_j · e);   ∇W_j = δ_j x̃;   ∇b_j = δ_j.
/// A unit that dropped out has y = 0, and so a slope of 0.
void add_unit_gradient(const Network& network, const Group& group, const Weights& weights, std::size_t unit,
                       const Vector& noisy, double y, const Vector& error, Weights& gradient) {
  double delta = 0;
  for (std::size_t i = 0; i < error.size(); ++i) {
    delta +=
        slope(group.activation.value_or(network.activation), y) * decoder_of(weights)(unit, i) * error[i];
    decoder_of(gradient)(unit, i) += y * error[i];
  }
  for (std::size_t i = 0; i < noisy.size(); ++i) gradient.encoder(unit, i) += delta * noisy[i];
  if (network.learns_biases) gradient.hidden_bias(0, unit) += delta;
}

double add_row(const Network& network, const Weights& weights, const Examples& examples,
               const Objective& objective, const Step& step, std::size_t row, Weights& gradient) {
  // Equations 4 and 5: each group encodes its own corrupted copy of the row.
  std::vector<Vector> noisy;
  Vector y(weights.encoder.rows());
  const Key dropout_key = network.noise.dropout_key(step.number, row);
  for (const Group& group : objective.groups) {
    const Key key = network.noise.key(step.number, group.stream, row);
    const Vector& x = noisy.emplace_back(corrupted(network, examples.inputs, row, group.level, key));
    for (std::size_t unit = group.first; unit < group.first + group.count; ++unit) {
      if (dropout_key.uniform(unit) < static_cast<float>(network.dropout)) continue;
      y[unit] =
          encode_unit(group.activation.value_or(network.activation), weights, unit, x, Use::reconstruction);
    }
  }
  Vector error = decoder_input(weights, objective, y);
  Vector target = row_of(examples.targets, row);
  for (std::size_t i = 0; network.scores_only_masked(objective.groups.back().level) && i < target.size();
       ++i) {
    if (noisy.back()[i] != 0) target[i] = 0;
  }
  const double loss = network.classifies ? class_loss_and_error(static_cast<std::size_t>(target[0]), error)
                      : network.fields.empty() ? loss_and_error(network.loss, target, error)
                                               : field_loss_and_error(network, target, error);

  for (double& e : error) e /= static_cast<double>(step.rows.size());
  for (std::size_t s = 0; s < objective.groups.size(); ++s) {
    const Group& group = objective.groups[s];
    for (std::size_t unit = group.first; group.learns && unit < group.first + group.count; ++unit) {
      add_unit_gradient(network, group, weights, unit, noisy[s], y[unit], error, gradient);
    }
  }
  for (std::size_t i = 0; network.learns_biases && i < error.size(); ++i)
    gradient.visible_bias(0, i) += error[i];
  return loss;
}

}  // namespace

double encode_unit(Activation activation, const Weights& weights, std::size_t unit, const Vector& x,
                   Use use) {
  double a = weights.hidden_bias(0, unit);
  for (std::size_t i = 0; i < x.size(); ++i) a += weights.encoder(unit, i) * x[i];
  if (use == Use::response) return a;
  if (activation == Activation::sigmoid) return sigmoid(a);
  const bool thresholded = activation == Activation::thresholded && use == Use::reconstruction;
  return a > (thresholded ? unit_threshold : 0) ? a : 0;
}

Vector decoder_input(const Weights& weights, const Objective& objective, const Vector& y) {
  Vector a(weights.visible_bias.row(0).begin(), weights.visible_bias.row(0).end());
  for (const Group& group : objective.groups) {
    for (std::size_t unit = group.first; unit < group.first + group.count; ++unit) {
      for (std::size_t i = 0; i < a.size(); ++i) a[i] += decoder_of(weights)(unit, i) * y[unit];
    }
  }
  return a;
}

Vector output_function(const Network& network, Vector a) {
  if (network.loss == Loss::cross_entropy && !network.classifies)
    std::ranges::transform(a, a.begin(), sigmoid);
  for (const Field& field : network.fields) {
    const double normaliser = log_sum_exp(field, a);
    for (std::size_t i = field.first_class(); i < field.end(); ++i) a[i] = std::exp(a[i] - normaliser);
  }
  return a;
}

double loss_and_gradient(const Network& network, const Weights& weights, const Examples& examples,
                         const Objective& objective, const Step& step, Weights& gradient) {
  gradient = zeros_like(weights);
  double loss = 0;
  for (const std::size_t row : step.rows) {
    loss += add_row(network, weights, examples, objective, step, row, gradient);
  }
  return loss;
}

}  // namespace cda::reference
