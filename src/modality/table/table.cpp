#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "data/sampling.h"
#include "modality/modality.h"
#include "modality/table/bins.h"
#include "model/likelihood.h"

namespace cda {
namespace {

constexpr std::size_t rows_for_bins = 100'000;
constexpr std::size_t cells_for_bins = 5'000'000;
constexpr float least_probability = 1e-12F;
/// A row with more gaps than this draws several in each round, so that its time grows only with its width.
constexpr std::size_t most_rounds = 64;

/// A row's gaps, in random order if there is a key.
std::vector<std::size_t> gaps_of(std::span<const float> row, const std::optional<Key>& key) {
  std::vector<std::size_t> gaps;
  for (std::size_t j = 0; j < row.size(); ++j) {
    if (std::isnan(row[j])) gaps.push_back(j);
  }
  if (key) std::ranges::stable_sort(gaps, {}, [&](std::size_t j) { return key->bits(j); });
  return gaps;
}

const ColumnCoding& coding_of(const Autoencoder& autoencoder) {
  return dynamic_cast<const ColumnCoding&>(*autoencoder.transforms[0]);
}

class TableModality final : public Modality {
 public:
  bool has_named_columns() const override { return true; }
  void require_suitable(const Rows& /*rows*/) const override {}

  void add_defaults(const Options& /*options*/, const DataSummary& data, Config& config) const override {
    config.bins = std::clamp<std::size_t>(std::min(data.rows / 50, 2000 / data.width), 1, 32);
  }

  void fit(Autoencoder& autoencoder, const Rows& rows, const Context& /*context*/) const override {
    const Rows sample =
        sample_of(rows, std::min(rows_for_bins, cells_for_bins / rows.width()), autoencoder.config.seed);
    autoencoder.transforms = {std::make_shared<ColumnCoding>(fit_codings(sample, autoencoder.config.bins))};
  }

  Prior fit_prior(const Autoencoder& /*autoencoder*/, const Rows& /*rows*/) const override { return {}; }

  Rows targets(const Autoencoder& autoencoder, const Rows& clean, const Rows& /*noisy*/,
               const Rows& /*inputs*/, const Context& /*context*/) const override {
    return coding_of(autoencoder).coded(clean, Clip::to_fence);
  }

  Matrix corrupt(const Chunk& chunk, Matrix rows, const Rows& all, const Noise& noise,
                 double level) const override {
    if (noise.kind != Corruption::mask) return Modality::corrupt(chunk, std::move(rows), all, noise, level);
    for (std::size_t i = 0; i < rows.rows(); ++i)
      hide(rows.row(i), noise.key(0, 0, chunk.first + i), static_cast<float>(level));
    return rows;
  }

  // Estimates take one round. A draw follows the chain rule: each round sees what the rounds before have
  // drawn.
  void fill(const Chunk& chunk, Matrix& rows, std::optional<Key> key) const override {
    const Autoencoder& autoencoder = chunk.network.autoencoder;
    const std::vector<Column>& columns = chunk.model.schema.columns;
    const auto key_at = [](const std::optional<Key>& of_all, std::size_t index) {
      return of_all ? std::optional(of_all->at(index)) : std::nullopt;
    };
    std::vector<std::vector<std::size_t>> gaps(rows.rows());
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      gaps[i] = gaps_of(rows.row(i), key_at(key, chunk.first + i));
      if (!gaps[i].empty()) open.push_back(i);
    }
    for (std::size_t rounds_left = key ? most_rounds : 1; !open.empty(); --rounds_left) {
      const Rows view = Rows(rows.values(), rows.cols()).select(open);
      const Matrix means =
          chunk.network.means(transformed(autoencoder.transforms, view, 0, open.size()).values, {});
      for (std::size_t k = 0; k < open.size(); ++k) {
        const std::size_t i = open[k];
        for (std::size_t n = std::max<std::size_t>(gaps[i].size() / rounds_left, 1); n > 0; --n) {
          const std::size_t j = gaps[i].back();
          const Output& run = autoencoder.network.outputs[j];
          const bool skips_pool =
              !columns.empty() && columns[j].folded && run.size > 1;  // It has no name to give.
          rows(i, j) = cell_from(coding_of(autoencoder).codings[j],
                                 means.row(k).subspan(run.first, run.size - (skips_pool ? 1 : 0)),
                                 key_at(key_at(key, chunk.first + i), j));
          gaps[i].pop_back();
        }
      }
      std::erase_if(open, [&](std::size_t i) { return gaps[i].empty(); });
    }
  }

  // A chain starts from gaps alone. Each further step hides cells as training did, and draws them anew.
  Matrix sample(const Chunk& chunk, std::size_t count, const SampleOptions& options,
                const Context& context) const override {
    const Autoencoder& autoencoder = chunk.network.autoencoder;
    const auto level = static_cast<float>(std::min(autoencoder.config.noise.front(), 0.5));
    Matrix rows(count, autoencoder.width, NAN);
    for (std::size_t step = 0; step <= options.steps; ++step) {
      for (std::size_t i = 0; i < count; ++i)
        hide(rows.row(i), Key(options.seed, Purpose::noise).at(step).at(chunk.first + i), level);
      fill(chunk, rows, Key(options.seed, Purpose::sampling).at(step));
      context.poll();
    }
    return rows;
  }

  // A number: (z − x)², in standard deviations. A category: −log p / 4, as training weighs it. A gap: 0.
  Matrix errors(const Autoencoder& autoencoder, const Matrix& rows, Batch means,
                bool is_fenced) const override {
    Matrix errors(rows.rows(), rows.cols());
    for (std::size_t j = 0; const Coding& coding : coding_of(autoencoder).codings) {
      for (std::size_t i = 0; i < rows.rows(); ++i) {
        const float x = rows(i, j);
        const float* z = &means.values(i, autoencoder.network.outputs[j].first);
        if (coding.is_number() && !std::isnan(x)) {
          errors(i, j) =
              std::pow(*z - standard_score(coding, x, is_fenced ? Clip::to_fence : Clip::never), 2.0F);
        } else if (x >= 0 && x < static_cast<float>(coding.classes)) {
          errors(i, j) =
              -std::log(std::max(z[static_cast<std::size_t>(x)], least_probability)) / value_weight;
        }
      }
      ++j;
    }
    return errors;
  }

 private:
  static void hide(std::span<float> row, Key key, float level) {
    for (std::size_t j = 0; j < row.size(); ++j) row[j] = key.uniform(j) < level ? NAN : row[j];
  }
};

}  // namespace

const Modality& table_modality() {
  static const TableModality modality;
  return modality;
}

}  // namespace cda
