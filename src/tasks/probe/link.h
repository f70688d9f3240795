#pragma once

// From one row's scores to its class probabilities and its loss.

#include <algorithm>
#include <cmath>
#include <span>

namespace cda {

/// Replaces scores s by p = exp(s) / Σ exp(s), and returns −ln p[label].
inline float softmax(std::span<float> scores, int label) {
  const float top = *std::max_element(scores.begin(), scores.end());
  const float gap = top - scores[label];
  double total = 0;
  for (float& score : scores) total += score = std::exp(score - top);
  for (float& score : scores) score *= static_cast<float>(1 / total);
  return gap + static_cast<float>(std::log(total));
}

/// ln σ(s) = −ln(1 + exp(−s)), without overflow.
inline float log_sigmoid(float score) {
  return std::min(score, 0.0F) - std::log1p(std::exp(-std::abs(score)));
}

/// Replaces scores s by p = σ(s), and returns −ln p[label] − Σ ln(1 − p[other]).
inline float sigmoids(std::span<float> scores, int label) {
  float loss = 0;
  for (std::size_t k = 0; k < scores.size(); ++k) {
    loss -= log_sigmoid(static_cast<int>(k) == label ? scores[k] : -scores[k]);
    scores[k] = 1 / (1 + std::exp(-scores[k]));
  }
  return loss;
}

/// Replaces scores by probabilities that sum to 1, and returns −ln p[label].
inline float to_probabilities(std::span<float> scores, bool one_vs_rest, int label = 0) {
  // σ(s) / Σ σ(s) = softmax(ln σ(s)), which holds up where every σ(s) underflows.
  if (one_vs_rest) std::ranges::transform(scores, scores.begin(), log_sigmoid);
  return softmax(scores, label);
}

inline int best_class(std::span<const float> scores) {
  return static_cast<int>(std::ranges::max_element(scores) - scores.begin());
}

}  // namespace cda
