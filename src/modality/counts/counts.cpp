#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "cda/error.h"
#include "data/checks.h"
#include "data/sampling.h"
#include "modality/counts/genes.h"
#include "modality/counts/smoother.h"
#include "modality/modality.h"
#include "model/molecules.h"
#include "model/transforms/gene_coding.h"
#include "model/transforms/log_counts.h"

namespace cda {
namespace {

constexpr std::size_t rows_for_totals = 8000;
constexpr float least_share = 1e-12F;
constexpr std::size_t masked_passes = 10;
constexpr float prior_shape = 3;

/// For each cell, the mean of the network's share for it over the passes that hide it. Each pass hides a run
/// of `hiding` phases, and a column has the same phase in every row.
Matrix shares_while_hidden(const Reconstructor& network, const Matrix& inputs, std::size_t hiding) {
  const Key phases(network.autoencoder.config.seed, Purpose::noise);
  Matrix shares(inputs.rows(), inputs.cols());
  for (std::size_t pass = 0; pass < masked_passes; ++pass) {
    std::vector<std::size_t> columns;
    for (std::size_t j = 0; j < inputs.cols(); ++j) {
      if ((phases.bits(j) % masked_passes + pass) % masked_passes < hiding) columns.push_back(j);
    }
    Matrix x = inputs;
    for (std::size_t i = 0; i < x.rows(); ++i) {
      for (const std::size_t j : columns) x(i, j) = 0;
    }
    x = network.means(x, {});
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

/// Empty rows are left out. 1 if all are empty.
float median_total(const Rows& rows) {
  std::vector<float> totals;
  std::vector<float> row(rows.width());
  for (std::size_t i = 0; i < rows.count(); ++i) {
    rows.read(i, row);
    if (const float total = std::reduce(row.begin(), row.end()); total > 0) totals.push_back(total);
  }
  std::ranges::sort(totals);
  return totals.empty() ? 1 : totals[totals.size() / 2];
}

class CountsModality : public Modality {
 public:
  bool has_named_columns() const override { return true; }

  void require_suitable(const Rows& rows) const override {
    Modality::require_suitable(rows);
    if (rows.range().min < 0)
      refuse_cell(
          rows, [](float x) { return x < 0; },
          "Counts cannot be negative: give raw counts, or use another preset");
  }

  void add_defaults(const Options& options, const DataSummary& data, Config& config) const override {
    config.size_factors = data.typical_total >= 100;  // In a short row, the total is mostly chance.
    config.validate_by =
        options.validation || data.have_validation_rows ? ValidateBy::error : ValidateBy::loss;
    // Counts have many weights for few non-zeros, and soon overfit.
    if (!options.epochs && !data.have_validation_rows && data.rows >= 50) config.validation = 0.1;
  }

  void fit(Autoencoder& autoencoder, const Rows& rows, const Context& /*context*/) const override {
    const float total = median_total(sample_of(rows, rows_for_totals, autoencoder.config.seed));
    autoencoder.transforms = {
        std::make_shared<LogCounts>(rows.width(), total, autoencoder.config.size_factors)};
  }

  Prior fit_prior(const Autoencoder& /*autoencoder*/, const Rows& /*rows*/) const override { return {}; }

  Rows targets(const Autoencoder& /*autoencoder*/, const Rows& clean, const Rows& /*noisy*/,
               const Rows& /*inputs*/, const Context& /*context*/) const override {
    return clean;
  }

  Matrix corrupt(const Chunk& chunk, Matrix rows, const Rows& all, const Noise& noise,
                 double level) const override {
    return Modality::corrupt(chunk, std::move(rows), all,
                             {noise.kind == Corruption::swap ? noise.kind : Corruption::mask, noise.seed},
                             level);
  }

  // A network that learnt only the masked counts tells what a row lacks, not what it has. Its λ is the mean
  // of a gamma prior of shape θ, and the row's own count x makes it λ (θ + x) / (θ + λ).
  Matrix denoise(const Chunk& chunk, Matrix rows, std::optional<float> sigma) const override {
    const Autoencoder& autoencoder = chunk.network.autoencoder;
    if (chunk.model.smoother) {
      const Matrix features = chunk.network.encode(chunk.network.inputs_of(rows).values);
      return expected_counts(*chunk.model.smoother, features, rows);
    }
    const double last_level = trained_levels(autoencoder).back();
    if (autoencoder.network.revealed_by.empty() || last_level == 0)
      return Modality::denoise(chunk, std::move(rows), sigma);
    const auto hiding = std::max<std::size_t>(std::lround(last_level * masked_passes), 1);
    const float level = static_cast<float>(hiding) / masked_passes;
    const Batch inputs = chunk.network.inputs_of(rows);
    Matrix means = shares_while_hidden(chunk.network, inputs.values, hiding);
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      const float total = inputs.scales[i];
      const std::span row = means.row(i);
      for (float& x : row) x = poisson_mean(x * level * total, level);
      scale_to(total, row);
      std::ranges::transform(row, rows.row(i), row.begin(), [](float mean, float x) {
        return mean * (prior_shape + x) / (prior_shape + mean);
      });
      scale_to(total, row);
    }
    return means;
  }

  void fill(const Chunk& chunk, Matrix& rows, std::optional<Key> key) const override {
    if (const auto negative = std::ranges::find_if(rows.values(), [](float x) { return x < 0; });
        negative != rows.values().end())
      throw InputError(fmt::format(
          "the data has {}, but counts cannot be negative. Give raw counts, with NaN for a gap.", *negative));
    Modality::fill(chunk, rows, key);
  }

  // −x log p / Σ x, so that a row is not odd for its length alone.
  Matrix errors(const Autoencoder& /*autoencoder*/, const Matrix& rows, Batch means,
                bool /*is_fenced*/) const override {
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      std::ranges::transform(rows.row(i), means.values.row(i), means.values.row(i).begin(),
                             [total = means.scales[i]](float x, float p) {
                               return x > 0 ? -x * std::log(std::max(p, least_share)) / total : 0;
                             });
    }
    return std::move(means.values);
  }
};

class CellsModality final : public CountsModality {
 public:
  void add_defaults(const Options& /*options*/, const DataSummary& /*data*/,
                    Config& /*config*/) const override {}

  void fit(Autoencoder& autoencoder, const Rows& rows, const Context& context) const override {
    const Rows some = sample_of(rows, rows_for_totals, autoencoder.config.seed);
    auto [genes, shares] = variable_genes(some, autoencoder.config.genes, context);
    autoencoder.transforms = {
        std::make_shared<GeneCoding>(std::move(genes), std::move(shares), median_total(some))};
  }

  Rows targets(const Autoencoder& autoencoder, const Rows& clean, const Rows& /*noisy*/,
               const Rows& /*inputs*/, const Context& /*context*/) const override {
    return find_transform<GeneCoding>(autoencoder.transforms)->counts_of(clean);
  }

  Matrix corrupt(const Chunk& chunk, Matrix rows, const Rows& /*all*/, const Noise& noise,
                 double level) const override {
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      for (std::size_t j = 0; j < rows.cols(); ++j)
        rows(i, j) = molecules_within(rows(i, j), static_cast<float>(level), 1,
                                      noise.key(0, 0, chunk.first + i).at(j));
    }
    return rows;
  }

  Matrix errors(const Autoencoder& autoencoder, const Matrix& rows, Batch means,
                bool is_fenced) const override {
    const std::vector<float> totals = std::exchange(means.scales, std::vector<float>(rows.rows(), 1));
    return CountsModality::errors(autoencoder, rows,
                                  {restored(autoencoder.transforms, std::move(means)), totals}, is_fenced);
  }
};

}  // namespace

const Modality& cells_modality() {
  static const CellsModality modality;
  return modality;
}

const Modality& counts_modality() {
  static const CountsModality modality;
  return modality;
}

}  // namespace cda
