#include "modality/table/table.h"

#include <algorithm>

#include "data/sampling.h"

namespace cda {
namespace {

constexpr std::size_t rows_for_bins = 100'000;
constexpr std::size_t cells_for_bins = 5'000'000;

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

std::optional<Key> key_at(const std::optional<Key>& key, std::size_t index) {
  return key ? std::optional(key->at(index)) : std::nullopt;
}

/// Each cell that is hit becomes that of `start`, or without any a gap.
void hide(std::span<float> row, Key key, float level, std::span<const float> start = {}) {
  for (std::size_t j = 0; j < row.size(); ++j) {
    if (key.uniform(j) < level) row[j] = start.empty() ? NAN : start[j];
  }
}

}  // namespace

Rows TableModality::fitted_rows(const Rows& rows, const Config& config) {
  return sample_of(rows, std::min(rows_for_bins, cells_for_bins / rows.width()), config.seed);
}

Matrix TableModality::corrupt(const Chunk& chunk, Matrix rows, const Rows& all, const Noise& noise,
                              double level) const {
  if (noise.kind != Corruption::mask) return Modality::corrupt(chunk, std::move(rows), all, noise, level);
  for (std::size_t i = 0; i < rows.rows(); ++i)
    hide(rows.row(i), noise.key(0, 0, chunk.first + i), static_cast<float>(level));
  return rows;
}

// All rows of one imputation share one guess at the truth, so that imputations differ as the model doubts.
void TableModality::fill(const Chunk& chunk, Matrix& rows, std::optional<Key> key) const {
  fill_in_rounds(chunk, rows, key, key ? std::vector(rows.rows(), *key) : std::vector<Key>(), true);
}

// Estimates take one round. A draw follows the chain rule: each round sees what the rounds before have drawn.
void TableModality::fill_in_rounds(const Chunk& chunk, Matrix& rows, std::optional<Key> key,
                                   std::span<const Key> guesses, bool has_doubt) const {
  std::vector<std::vector<std::size_t>> gaps(rows.rows());
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    gaps[i] = gaps_of(rows.row(i), key_at(key, chunk.first + i));
    if (!gaps[i].empty()) open.push_back(i);
  }
  for (std::size_t rounds_left = key ? most_rounds : 1; !open.empty(); --rounds_left) {
    std::vector<Key> own_guesses;
    for (std::size_t k = 0; key && k < open.size(); ++k) own_guesses.push_back(guesses[open[k]]);
    const Filler cell =
        filler(chunk, Rows(rows.values(), rows.cols()).select(open).to_matrix(), own_guesses, has_doubt);
#pragma omp parallel for schedule(static) if (open.size() > 200)
    for (std::size_t k = 0; k < open.size(); ++k) {
      const std::size_t i = open[k];
      for (std::size_t n = std::max<std::size_t>(gaps[i].size() / rounds_left, 1); n > 0; --n) {
        const std::size_t j = gaps[i].back();
        rows(i, j) = cell(k, j, key_at(key_at(key, chunk.first + i), j));
        gaps[i].pop_back();
      }
    }
    std::erase_if(open, [&](std::size_t i) { return gaps[i].empty(); });
  }
}

// A chain starts from the given cells alone. Each further step hides some others, and draws them anew.
Matrix TableModality::sample(const Chunk& chunk, Matrix rows, const SampleOptions& options,
                             const Context& context) const {
  const float level = redrawn_share(chunk.network.autoencoder.config);
  const Matrix start = rows;
  std::vector<Key> guesses;
  for (std::size_t i = 0; i < rows.rows(); ++i)
    guesses.push_back(Key(options.seed, Purpose::hidden).at(chunk.first + i));
  for (std::size_t step = 0; step <= options.steps; ++step) {
    for (std::size_t i = 0; i < rows.rows(); ++i)
      hide(rows.row(i), Key(options.seed, Purpose::noise).at(step).at(chunk.first + i), level, start.row(i));
    fill_in_rounds(chunk, rows, Key(options.seed, Purpose::sampling).at(step), guesses, false);
    context.poll();
  }
  return rows;
}

}  // namespace cda
