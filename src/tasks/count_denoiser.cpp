#include "tasks/count_denoiser.h"

#include <cmath>
#include <numeric>

#include "engine/engine.h"
#include "prepare/preparation.h"
#include "tasks/by_chunks.h"

namespace cda {
namespace {

constexpr std::size_t masked_passes = 10;
constexpr float prior_shape = 3;

/// For each cell, the mean of the network's share for it over the passes that hide it. Each pass hides a run
/// of `hiding` phases, and a column has the same phase in every row.
Matrix shares_while_hidden(const Engine& engine, const Layer& layer, const Matrix& inputs,
                           std::size_t hiding) {
  const Key phases(layer.config.seed, Purpose::noise);
  Matrix shares(inputs.rows(), inputs.cols());
  Matrix hidden(inputs.rows(), layer.parameters.encoder.rows());
  for (std::size_t pass = 0; pass < masked_passes; ++pass) {
    std::vector<std::size_t> columns;
    for (std::size_t j = 0; j < inputs.cols(); ++j) {
      if ((phases.bits(j) % masked_passes + pass) % masked_passes < hiding) columns.push_back(j);
    }
    Matrix x = inputs;
    for (std::size_t i = 0; i < x.rows(); ++i) {
      for (const std::size_t j : columns) x(i, j) = 0;
    }
    engine.encode(x.values(), Use::reconstruction, hidden.values());
    engine.decode(hidden.values(), x.values());
    for (std::size_t i = 0; i < x.rows(); ++i) {
      for (const std::size_t j : columns) shares(i, j) += x(i, j) / static_cast<float>(hiding);
    }
  }
  return shares;
}

/// The network can't tell a hidden count from a true 0. For a Poisson count of mean λ, it predicts
/// m = λ ν / (ν + (1 − ν) e^−λ), which damped iteration solves for λ.
float poisson_mean(float m, float level) {
  float mean = m;
  for (int i = 0; i < 6; ++i) mean = (mean + m * (1 + (1 / level - 1) * std::exp(-mean))) / 2;
  return mean;
}

void scale_to(float total, std::span<float> row) {
  const float sum = std::reduce(row.begin(), row.end());
  for (float& x : row) x = sum > 0 ? x * (total / sum) : 0;
}

}  // namespace

bool predicts_hidden_counts(const Layer& layer) {
  return network_of(layer, 1).scores_only_masked(trained_levels(layer).back());
}

// λ is the mean of a gamma prior of shape θ, and the row's own count x makes it λ (θ + x) / (θ + λ).
Matrix denoise_counts(const Layer& layer, const Rows& given, const Context& context) {
  const auto engine = make_inference_engine(layer, context);
  const auto hiding = std::max<std::size_t>(std::lround(trained_levels(layer).back() * masked_passes), 1);
  const float level = static_cast<float>(hiding) / masked_passes;
  return by_chunks(given.count(), layer, 1, "denoising", context, [&](std::size_t first, std::size_t count) {
    const Prepared prepared = prepare(layer.preparation, given, first, count);
    Matrix means = shares_while_hidden(*engine, layer, prepared.inputs, hiding);
    std::vector<float> own(given.width());
    for (std::size_t i = 0; i < count; ++i) {
      const float total = prepared.contrasts[i];
      const std::span row = means.row(i);
      for (float& x : row) x = poisson_mean(x * level * total, level);
      scale_to(total, row);
      given.read(first + i, own);
      std::ranges::transform(row, own, row.begin(), [](float mean, float x) {
        return mean * (prior_shape + x) / (prior_shape + mean);
      });
      scale_to(total, row);
    }
    return means;
  });
}

}  // namespace cda
