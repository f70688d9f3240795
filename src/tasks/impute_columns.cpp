#include "tasks/impute_columns.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "prepare/preparation.h"

namespace cda {
namespace {

/// A row with more gaps than this draws several in each round, so that its time grows only with its width.
constexpr std::size_t most_rounds = 64;

using Shares = std::span<const float>;

/// A wide bin is a tail, whose values crowd at the end that faces the mean.
double centre_of(const Coding& coding, std::size_t bin) {
  const double low = coding.lows[bin];
  const double high = coding.highs[bin];
  const double depth = std::min((high - low) / 2, 0.5 * coding.spread);
  return low > coding.mean ? low + depth : high < coding.mean ? high - depth : (low + high) / 2;
}

/// The value and the bins err in different ways:  x = (1 − w) value + w Σ p_k centre_k.
/// w is a half, or less where the bins are few and wide.
double estimate(const Coding& coding, float value, Shares bins) {
  double expectation = 0;
  for (std::size_t k = 0; k < bins.size(); ++k) expectation += bins[k] * centre_of(coding, k);
  const double weight =
      coding.lows == coding.highs ? 0.5 : std::min(0.5, static_cast<double>(bins.size() - 1) / 30);
  return std::lerp(coding.mean + static_cast<double>(coding.spread) * value, expectation, weight);
}

std::size_t pick(Shares shares, float u) {
  u *= std::reduce(shares.begin(), shares.end());
  std::size_t k = 0;
  for (; k + 1 < shares.size() && u >= shares[k]; ++k) u -= shares[k];
  return k;
}

/// A bin by its probability, and in it a logistic variable that has the estimate's mean and the bins'
/// variance.
double draw_number(const Coding& coding, double mean, Shares bins, Key key) {
  double variance = 0;
  for (std::size_t k = 0; k < bins.size(); ++k) {
    const double width = static_cast<double>(coding.highs[k]) - coding.lows[k];
    variance += bins[k] * (std::pow(centre_of(coding, k) - mean, 2) + width * width / 12);
  }
  const double deviation = std::min<double>(std::sqrt(variance), coding.spread);
  const double scale = deviation * std::numbers::sqrt3 / std::numbers::pi;
  const std::size_t bin = pick(bins, key.uniform(0));
  const double low = coding.lows[bin];
  const double high = coding.highs[bin];
  if (low == high) return low;
  const auto share_below = [&](double x) { return 1 / (1 + std::exp((mean - x) / scale)); };
  const double margin = coding.whole ? 0.5 : 0;  // Rounding would halve the ends' chances.
  const double p = std::lerp(share_below(low - margin), share_below(high + margin), double{key.uniform(1)});
  return std::clamp(mean + scale * std::log(p / (1 - p)), low, high);
}

/// A row's gaps, in random order if there is a key.
std::vector<std::size_t> gaps_of(std::span<const float> row, const std::optional<Key>& key) {
  std::vector<std::size_t> gaps;
  for (std::size_t j = 0; j < row.size(); ++j) {
    if (std::isnan(row[j])) gaps.push_back(j);
  }
  if (key) std::ranges::stable_sort(gaps, {}, [&](std::size_t j) { return key->bits(j); });
  return gaps;
}

}  // namespace

ColumnImputer::ColumnImputer(const Model& model, const ImputeOptions& options, const Context& context)
    : layer_(model.layers.front()),
      columns_(model.schema.columns),
      engine_(make_inference_engine(layer_, context)),
      starts_{0} {
  for (const Coding& coding : layer_.preparation.codings) starts_.push_back(starts_.back() + coding.width());
  if (options.draw) key_ = Key(options.seed, Purpose::sampling).at(*options.draw);
}

Matrix ColumnImputer::predict(const Matrix& rows, const std::vector<std::size_t>& chosen) const {
  const Rows view = Rows(rows.values(), rows.cols()).select(chosen);
  Matrix coded = prepare(layer_.preparation, view, 0, chosen.size()).inputs;
  Matrix hidden(chosen.size(), layer_.parameters.encoder.rows());
  engine_->encode(coded.values(), Use::reconstruction, hidden.values());
  engine_->decode(hidden.values(), coded.values());
  return coded;
}

float ColumnImputer::cell(std::size_t column, std::span<const float> outputs, std::optional<Key> key) const {
  const Coding& coding = layer_.preparation.codings[column];
  Shares classes = outputs.subspan(starts_[column], coding.width()).last(coding.classes);
  if (!coding.is_number()) {
    if (!columns_.empty() && columns_[column].folded && classes.size() > 1)
      classes = classes.first(classes.size() - 1);
    return static_cast<float>(key ? pick(classes, key->uniform(0))
                                  : std::ranges::max_element(classes) - classes.begin());
  }
  double x = estimate(coding, outputs[starts_[column]], classes);
  if (key) x = draw_number(coding, x, classes, *key);
  x = std::min<double>(std::max<double>(x, coding.lows.front()), coding.highs.back());
  return static_cast<float>(coding.whole ? std::round(x) + 0.0 : x);  // Adding 0 mends −0.
}

// Estimates take one round. A draw follows the chain rule: each round sees what the rounds before have drawn.
void ColumnImputer::fill(Matrix& rows, std::size_t first) const {
  const auto key_at = [](const std::optional<Key>& key, std::size_t index) {
    return key ? std::optional(key->at(index)) : std::nullopt;
  };
  std::vector<std::vector<std::size_t>> gaps(rows.rows());
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    gaps[i] = gaps_of(rows.row(i), key_at(key_, first + i));
    if (!gaps[i].empty()) open.push_back(i);
  }
  for (std::size_t rounds_left = key_ ? most_rounds : 1; !open.empty(); --rounds_left) {
    const Matrix outputs = predict(rows, open);
    for (std::size_t k = 0; k < open.size(); ++k) {
      const std::size_t i = open[k];
      const std::optional<Key> row_key = key_at(key_, first + i);
      for (std::size_t n = std::max<std::size_t>(gaps[i].size() / rounds_left, 1); n > 0; --n) {
        const std::size_t j = gaps[i].back();
        rows(i, j) = cell(j, outputs.row(k), key_at(row_key, j));
        gaps[i].pop_back();
      }
    }
    std::erase_if(open, [&](std::size_t i) { return gaps[i].empty(); });
  }
}

}  // namespace cda
