#include "modality/table/fit.h"

#include <fmt/format.h>

#include <numbers>
#include <numeric>

#include "cda/error.h"
#include "data/privacy.h"

namespace cda {
namespace {

constexpr std::size_t most_outputs = 100'000;
constexpr std::size_t most_spikes = 128;
constexpr double outermost_cut = 2.8;  // In normal scores.

/// A value, and how many rows have it.
struct Tie {
  float value;
  std::size_t count;
};

std::vector<Tie> ties_of(std::span<const float> sorted) {
  std::vector<Tie> ties;
  for (const float x : sorted) {
    if (ties.empty() || ties.back().value != x) ties.push_back({x, 0});
    ++ties.back().count;
  }
  return ties;
}

double normal_share_below(double z) {
  return std::erfc(-z / std::numbers::sqrt2) / 2;
}

std::pair<double, double> mean_and_spread(std::span<const float> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const float x : values) squares += (x - mean) * (x - mean);
  const double spread = std::sqrt(squares / count);
  return {mean, std::isnormal(static_cast<float>(spread)) ? spread : 1};
}

/// It must lie well above float32's rounding of enough values, or all would pass for multiples.
double step_of(std::span<const Tie> ties) {
  const double size = std::max(std::abs(ties.front().value), std::abs(ties.back().value));
  for (int power = ties.size() >= 10 ? 4 : 0; power >= -6; --power) {
    const double step = std::pow(10.0, power);
    const auto is_multiple = [&](const Tie& tie) {
      const double scale = std::max<double>(std::abs(tie.value), std::min(size, 1e6 * step));
      return std::abs(std::remainder(tie.value, step)) <= (power >= 0 ? 0 : 1.2e-7 * scale);
    };
    const auto can_tell = [&](const Tie& tie) { return std::abs(tie.value) <= 2e6 * step; };
    if (power < 0 && std::ranges::count_if(ties, can_tell) < std::min<std::ptrdiff_t>(std::ssize(ties), 20))
      break;
    if (std::ranges::all_of(ties, is_multiple)) return step;
  }
  return 0;
}

/// The few outermost values give way to their mean. In a column of codes, a rare value joins the nearest
/// common one instead, so that no bin holds a value that is no code.
void hide_rare_values(std::vector<float>& sorted, std::size_t few, std::size_t bins, Marginal& marginal) {
  const double step = marginal.step;
  std::vector<Tie> common = ties_of(sorted);
  const bool has_few_values = common.size() <= bins;
  std::erase_if(common, [&](const Tie& tie) { return tie.count < std::max<std::size_t>(few, 2); });
  std::size_t covered = 0;
  for (const Tie& tie : common) covered += tie.count;
  if (has_few_values && 20 * covered >= 19 * sorted.size()) {
    for (float& x : sorted)
      x = std::ranges::min(common, {}, [&](const Tie& tie) { return std::abs(tie.value - x); }).value;
    marginal.rare_share = static_cast<float>(sorted.size() - covered) / static_cast<float>(sorted.size());
    return;
  }
  Bounds bounds = top_coded(std::span(sorted).first(few), std::span(sorted).last(few));
  const auto rounded = [&](float x) {
    return step > 0 ? static_cast<float>(std::round(x / step) * step) : x;
  };
  std::fill_n(sorted.begin(), few, std::min(rounded(bounds.low), sorted[few - 1]));
  std::fill_n(sorted.rbegin(), few, std::max(rounded(bounds.high), sorted[sorted.size() - few]));
}

/// The share of a column below each cut between bins, which are even in normal scores.
std::vector<double> cut_shares(std::size_t bins, std::size_t rows, std::size_t few) {
  double reach = outermost_cut;
  while (reach > 0.1 && normal_share_below(-reach) * static_cast<double>(rows) < static_cast<double>(few))
    reach -= 0.05;
  std::vector<double> shares;
  for (std::size_t k = 1; k < bins; ++k)
    shares.push_back(normal_share_below(
        bins == 2 ? 0 : reach * (2 * static_cast<double>(k - 1) / static_cast<double>(bins - 2) - 1)));
  return shares;
}

/// Ties stay together. Where there are few values, each has a bin of its own, and so does any common one.
void fit_bins(std::span<const Tie> ties, std::size_t rows, std::size_t bins, std::size_t few,
              Marginal& marginal) {
  const std::vector<double> cuts = cut_shares(bins, rows, few);
  const auto is_common = [&](const Tie& tie) { return tie.count * bins >= rows; };
  const auto cuts_below = [&](std::size_t count) {
    return std::ranges::upper_bound(cuts, static_cast<double>(count) / static_cast<double>(rows)) -
           cuts.begin();
  };
  std::size_t done = 0;
  for (std::size_t first = 0, end = 0; first < ties.size(); first = end) {
    std::size_t count = 0;
    double sum = 0;
    const auto is_full = [&] {
      const bool is_at_a_cut = ties.size() <= bins || is_common(ties[end - 1]) || is_common(ties[end]) ||
                               cuts_below(done + count) > cuts_below(done);
      return is_at_a_cut && bins > 1 && rows - done - count >= few;
    };
    for (; end < ties.size() && (count < few || !is_full()); ++end) {
      count += ties[end].count;
      sum += static_cast<double>(ties[end].count) * ties[end].value;
    }
    marginal.shares.push_back(static_cast<float>(count) / static_cast<float>(rows));
    marginal.lows.push_back(ties[first].value);
    marginal.highs.push_back(ties[end - 1].value);
    marginal.means.push_back(static_cast<float>(sum / static_cast<double>(count)));
    done += count;
  }
}

/// An end needs more rows than top-coding gives it.
void fit_spikes(std::vector<Tie> ties, std::size_t rows, std::size_t few, Marginal& marginal) {
  std::erase_if(ties, [&](const Tie& tie) {
    const std::size_t bin = marginal.class_of(tie.value);
    const bool is_end = tie.value == marginal.lows.front() || tie.value == marginal.highs.back();
    return tie.count < std::max<std::size_t>(few, 2) + (is_end ? 1 : 0) ||
           marginal.lows[bin] == marginal.highs[bin];
  });
  std::ranges::stable_sort(ties, std::greater(), &Tie::count);
  ties.resize(std::min(ties.size(), most_spikes));
  std::ranges::sort(ties, {}, &Tie::value);
  for (const auto [value, count] : ties) {
    marginal.spikes.push_back(value);
    marginal.spike_shares.push_back(static_cast<float>(count) / static_cast<float>(rows) /
                                    marginal.shares[marginal.class_of(value)]);
  }
}

/// Of a grid of warps, the one whose quantiles lie nearest to a normal distribution's. A straight line stands
/// unless it is clearly beaten.
Warp fit_warp(std::span<const float> sorted, const Marginal& marginal) {
  std::vector<float> quantiles;
  std::vector<double> scores;
  for (int k = -24; k <= 24; ++k) {
    scores.push_back(k / 10.0);
    quantiles.push_back(sorted[static_cast<std::size_t>(normal_share_below(scores.back()) *
                                                        static_cast<double>(sorted.size()))]);
  }
  const auto warped = [](std::span<const float> values, const Warp& warp) {
    std::vector<float> results(values.size());
    std::ranges::transform(values, results.begin(), warp);
    return results;
  };
  const auto misfit = [&](const Warp& warp) {  // 1 − their correlation.
    const std::vector<float> t = warped(quantiles, warp);
    return 1 - std::inner_product(t.begin(), t.end(), scores.begin(), 0.0) / static_cast<double>(t.size()) /
                   mean_and_spread(t).second / std::numbers::sqrt2;
  };
  Warp best{marginal.mean, std::min(100 * marginal.spread, 1e38F)};
  double least = misfit(best) - 0.01;
  for (const float shift : {sorted.front(), quantiles[quantiles.size() / 2], sorted.back()}) {
    for (int k = 1; k >= -5; --k) {
      const Warp warp{shift, std::ldexp(marginal.spread, k)};
      if (const double own = misfit(warp); own < least && std::isnormal(warp.softness))
        std::tie(best, least) = std::tie(warp, own);
    }
  }
  const auto [mean, spread] = mean_and_spread(warped(sorted, best));
  return {best.shift, best.softness, static_cast<float>(mean), static_cast<float>(spread)};
}

/// At even steps among the quantiles, and a little closer in the tails. Two tents would only repeat the
/// straight line.
std::vector<float> fit_knots(const Marginal& marginal, std::size_t most) {
  std::vector knots{marginal.lows.front()};
  double below = 0;
  double last = 0;
  for (std::size_t k = 1; k + 1 < marginal.means.size(); ++k) {
    below += (marginal.shares[k - 1] + marginal.shares[k]) / 2;
    const double place =
        std::lerp(below, static_cast<double>(k) / static_cast<double>(marginal.means.size() - 1), 0.3);
    if (std::floor(place * static_cast<double>(most - 1)) > last) knots.push_back(marginal.means[k]);
    last = std::floor(place * static_cast<double>(most - 1));
  }
  knots.push_back(marginal.highs.back());
  return most < 3 || knots.size() < 3 ? std::vector<float>() : knots;
}

}  // namespace

Marginal fit_marginal(std::vector<float> values, std::size_t bins) {
  const std::size_t least = least_group(values.size());
  std::erase_if(values, [](float x) { return std::isnan(x); });
  if (values.size() < 2 * least - 1) values = {0};  // So few would be given away.
  std::ranges::sort(values);
  const std::size_t few = std::min(least, (values.size() + 1) / 2);
  Marginal marginal{.step = step_of(ties_of(values))};
  hide_rare_values(values, few, bins, marginal);
  std::tie(marginal.mean, marginal.spread) = mean_and_spread(values);
  const std::vector<Tie> ties = ties_of(values);
  fit_bins(ties, values.size(), bins, few, marginal);
  fit_spikes(ties, values.size(), few, marginal);
  marginal.warp = fit_warp(values, marginal);
  marginal.knots = fit_knots(marginal, 2 * bins / 5);
  return marginal;
}

Marginal fit_categories(std::span<const float> values, std::size_t count) {
  Marginal marginal{std::vector(std::max<std::size_t>(count, 1), 0.1F)};
  for (const float x : values) {
    if (marginal.knows(x)) ++marginal.shares[marginal.class_of(x)];
  }
  const float total = std::reduce(marginal.shares.begin(), marginal.shares.end());
  for (float& share : marginal.shares) share /= total;
  return marginal;
}

std::vector<Marginal> fit_marginals(const Rows& rows, std::size_t bins) {
  const std::vector<Column> columns = rows.source().columns();
  const Matrix cells = rows.to_matrix();
  std::vector<Marginal> marginals;
  std::vector<float> values(cells.rows());
  std::size_t outputs = 0;
  for (std::size_t j = 0; j < cells.cols(); ++j) {
    for (std::size_t i = 0; i < cells.rows(); ++i) values[i] = cells(i, j);
    marginals.push_back(!columns.empty() && columns[j].is_categorical()
                            ? fit_categories(values, columns[j].categories.size())
                            : fit_marginal(values, std::max<std::size_t>(bins, 1)));
    outputs += marginals.back().shares.size();
  }
  if (outputs > most_outputs) {
    throw InputError(fmt::format(
        "the columns of {} make {} bins and categories, past the limit of {}. Use fewer bins or columns.",
        rows.name(), outputs, most_outputs));
  }
  return marginals;
}

}  // namespace cda
