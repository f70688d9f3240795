#include "tasks/score/level_errors.h"

#include <algorithm>
#include <cmath>

namespace cda {
namespace {

constexpr double largest_part = 1e30;  // It keeps a row's sum finite.

// Every row gets the same noise, so that its score doesn't depend on its place. Gaussian draws come in
// opposite pairs, which cancels most of their effect.
void add_shared_noise(const Autoencoder& autoencoder, double level, std::size_t draw, Matrix& x) {
  const Noise noise = noise_of(autoencoder);
  if (noise.kind != Corruption::gaussian) {
    for (std::size_t i = 0; i < x.rows(); ++i)
      corrupt({noise, level, noise.key(draw, 0, 0), autoencoder.network.fields}, x.row(i));
    return;
  }
  std::vector<float> shift(x.cols());
  corrupt({noise, draw % 2 == 0 ? level : -level, noise.key(draw / 2, 0, 0)}, shift);
  for (std::size_t i = 0; i < x.rows(); ++i)
    std::ranges::transform(x.row(i), shift, x.row(i).begin(), std::plus());
}

}  // namespace

LevelErrors::LevelErrors(const Autoencoder& autoencoder, const Context& context)
    : autoencoder_(autoencoder), context_(context) {
  const Config& config = autoencoder.config;
  const bool has_own_decoders = decoder_count(config) > 1;
  // Swap noise needs other rows, and Gaussian noise only blurs what a level's own decoder tells.
  const bool takes_clean_rows = config.corruption == Corruption::swap ||
                                (config.corruption == Corruption::gaussian && has_own_decoders);
  const std::size_t pairs = std::clamp<std::size_t>(500'000 / autoencoder.network.tensors[0].size(), 1, 4);
  for (std::size_t r = 0; r < config.noise.size(); ++r) {
    const double noise = takes_clean_rows ? 0 : config.noise[r];
    levels_.push_back({has_own_decoders ? std::make_shared<Predictor>(autoencoder, context, r)
                       : r == 0         ? std::make_shared<Predictor>(autoencoder, context)
                                        : levels_[0].predictor,
                       noise, noise > 0 ? 2 * pairs : 1});
  }
}

std::size_t LevelErrors::cost_of_a_row() const {
  const Config& config = autoencoder_.config;
  const std::size_t pass = 2 * autoencoder_.network.tensors[0].size() / decoder_count(config) +
                           config.components * autoencoder_.width;
  return std::transform_reduce(levels_.begin(), levels_.end(), std::size_t{0}, std::plus(),
                               [&](const Level& level) { return level.draws * pass; });
}

// A short chunk is padded, since products of another shape may round differently.
template <class Work>
void LevelErrors::read_chunks(const Rows& rows, const Work& work) const {
  const std::size_t size =
      std::clamp<std::size_t>(2'000'000 / std::max(rows.width(), autoencoder_.network.inputs), 8, 128);
  for (std::size_t first = 0; first < rows.count(); first += size) {
    const std::size_t count = std::min(size, rows.count() - first);
    std::vector<std::size_t> indices(size, first);
    std::iota(indices.data(), indices.data() + count, first);
    work(first, count, rows.select(std::move(indices)).to_matrix());
    context_.report({"scoring", first + count, rows.count()});
  }
}

// An error that overflowed counts as the largest.
void LevelErrors::add_errors(const Level& level, const Matrix& rows, bool is_fenced, double weight,
                             Matrix& cells) const {
  const Batch clean = level.predictor->inputs_of(rows);
  for (std::size_t draw = 0; draw < level.draws; ++draw) {
    Batch batch = clean;
    if (level.noise > 0) add_shared_noise(autoencoder_, level.noise, draw, batch.values);
    batch.values = level.predictor->means(batch.values, {});
    const Matrix errors =
        modality_of(autoencoder_.config.loss).errors(autoencoder_, rows, std::move(batch), is_fenced);
    std::ranges::transform(cells.values(), errors.values(), cells.data(),
                           [share = weight / static_cast<double>(level.draws)](float cell, float error) {
                             return static_cast<float>(std::fmin(cell + share * error, largest_part));
                           });
  }
}

Matrix LevelErrors::usual(const Rows& rows) const {
  std::vector<double> sums(levels_.size());
  read_chunks(rows, [&](std::size_t /*first*/, std::size_t count, const Matrix& chunk) {
    for (std::size_t r = 0; r < levels_.size(); ++r) {
      Matrix cells(count, rows.width());
      add_errors(levels_[r], chunk, true, 1, cells);
      sums[r] = std::accumulate(cells.values().begin(), cells.values().end(), sums[r]);
    }
  });
  Matrix scales(1, levels_.size());
  std::ranges::transform(sums, scales.data(), [&](double sum) {
    const auto mean = static_cast<float>(sum / static_cast<double>(rows.count()));
    return std::isnormal(mean) ? mean : 1;
  });
  return scales;
}

void LevelErrors::for_each_chunk(const Rows& rows, std::span<const float> scales, const Visit& visit) const {
  read_chunks(rows, [&](std::size_t first, std::size_t count, const Matrix& chunk) {
    Matrix cells(count, rows.width());
    for (std::size_t r = 0; r < levels_.size(); ++r)
      add_errors(levels_[r], chunk, false, 1 / (scales[r] * static_cast<double>(levels_.size())), cells);
    visit(first, cells);
  });
}

}  // namespace cda
