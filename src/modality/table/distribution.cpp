#include "modality/table/distribution.h"

#include <numeric>
#include <utility>

#include "model/bell.h"

namespace cda {
namespace {

constexpr float least_likely_code = 0.05F;  // As a share of the likeliest one's probability.

/// The index at which the running sum of `shares` passes u, which then is what is left of it.
std::size_t passed_at(std::span<const float> shares, double& u) {
  std::size_t k = 0;
  for (; k < shares.size() && u >= shares[k]; ++k) u -= shares[k];
  return k;
}

}  // namespace

std::span<float> to_log_ratios(const Marginal& marginal, std::span<float> run,
                               std::span<const float> positions) {
  if (marginal.is_number()) {
    const Bell bell(run[0], run[1]);
    for (std::size_t k = 2; k < run.size(); ++k) run[k] = bell.logit(positions[k], run[k]);
  }
  const auto ratios = run.last(marginal.shares.size());
  for (std::size_t k = 0; k < ratios.size(); ++k) ratios[k] -= std::log(marginal.shares[k]);
  return ratios;
}

Distribution::Distribution(const Marginal& marginal, const Evidence& evidence, const Trust& trust)
    : marginal_(&marginal), p_(marginal.shares.size()) {
  for (std::size_t k = 0; k < p_.size(); ++k) p_[k] = trust.network * evidence.network[k];
  for (std::size_t k = 0; k < evidence.gaussian.size(); ++k) p_[k] += trust.gaussian * evidence.gaussian[k];
  const float top = std::ranges::max(p_);
  for (float& p : p_) p = std::exp(std::max(p - top, -60.0F));
  reweigh([&](std::size_t k) { return marginal.shares[k]; });
}

void Distribution::blend(const Distribution& other, float weight) {
  for (std::size_t k = 0; k < p_.size(); ++k) p_[k] += weight * (other.p_[k] - p_[k]);
}

double Distribution::mean() const {
  const double first = marginal_->means[0];  // Measured from there, a constant stays exact.
  double sum = 0;
  for (std::size_t k = 0; k < p_.size(); ++k) sum += p_[k] * (marginal_->means[k] - first);
  return first + sum;
}

double Distribution::within(std::size_t bin, double along, double margin) const {
  const float low = marginal_->lows[bin];
  const float high = marginal_->highs[bin];
  if (low == high) return low;
  const Warp& warp = marginal_->warp;
  const double t = std::lerp<double>(warp(static_cast<float>(low - margin)),
                                     warp(static_cast<float>(high + margin)), along);
  return std::clamp<double>(warp.inverse(t), low, high);
}

double Distribution::quantile(double share) const {
  const std::size_t bin = passed_at(std::span(p_).first(p_.size() - 1), share);
  return within(bin, std::min(share / p_[bin], 1.0), 0);
}

float Distribution::rounded(double x) const {
  const double step = marginal_->step;
  return marginal_->range().clip(static_cast<float>(step > 0 ? std::round(x / step) * step : x)) +
         0.0F;  // Adding 0 mends −0.
}

float Distribution::estimate() const {
  const auto likeliest = std::ranges::max_element(p_);
  if (!marginal_->is_number()) return static_cast<float>(likeliest - p_.begin());
  const double x = mean();
  if (!marginal_->has_only_codes()) return rounded(x);
  // Every value is a code. One that lies between two likely ones may be unlikely itself.
  float nearest = marginal_->lows[likeliest - p_.begin()];
  for (std::size_t k = 0; k < p_.size(); ++k) {
    if (p_[k] >= least_likely_code * *likeliest && std::abs(marginal_->lows[k] - x) < std::abs(nearest - x))
      nearest = marginal_->lows[k];
  }
  return nearest;
}

// A class by its probability. In a bin, one of its spikes by its share, or else any value.
float Distribution::draw(Key key) const {
  double u = key.uniform(0);
  std::size_t bin = passed_at(p_, u);
  if (bin == p_.size()) bin = std::ranges::max_element(p_) - p_.begin();  // Their sum was rounded down.
  if (!marginal_->is_number()) return static_cast<float>(bin);
  const std::vector<float>& spikes = marginal_->spikes;
  const auto first = std::ranges::lower_bound(spikes, marginal_->lows[bin]) - spikes.begin();
  const auto end = std::ranges::upper_bound(spikes, marginal_->highs[bin]) - spikes.begin();
  u = key.uniform(1);
  const std::size_t spike =
      first + passed_at(std::span(marginal_->spike_shares).subspan(first, end - first), u);
  if (std::cmp_less(spike, end)) return spikes[spike];
  return rounded(
      within(bin, key.uniform(2), marginal_->step / 2));  // Rounding would halve the ends' chances.
}

// Past the training range, a tail falls by a factor of e in each third of a standard deviation.
double Distribution::p_value(float x) const {
  const std::size_t own = marginal_->class_of(x);
  if (!marginal_->is_number())
    return std::accumulate(p_.begin(), p_.end(), 0.0,
                           [&](double sum, float p) { return p <= p_[own] ? sum + p : sum; });
  const Warp& warp = marginal_->warp;
  const float low = warp(marginal_->lows[own]);
  const float high = warp(marginal_->highs[own]);
  const double along = low < high ? std::clamp((warp(x) - low) / (high - low), 0.1F, 0.9F) : 0.5;
  const double below = std::accumulate(p_.data(), &p_[own], along * p_[own]);
  const double above = std::accumulate(&p_[own] + 1, p_.data() + p_.size(), (1 - along) * p_[own]);
  const double beyond = std::abs(warp(x) - warp(marginal_->range().clip(x)));
  const double tail = std::min(2 * std::min(below, above), 1.0) * std::exp(-3 * beyond);
  if (!marginal_->has_only_codes() || x == marginal_->lows[own]) return tail;
  // No code. Beside one, it is as likely as training's rare values were, and half so with each further step.
  const double apart =
      std::abs(std::ranges::min(marginal_->lows, {}, [&](float code) { return std::abs(code - x); }) - x);
  const double steps = marginal_->step > 0 ? std::max(apart / marginal_->step, 1.0) : HUGE_VAL;
  return std::max(std::min(tail, unseen_p_value), marginal_->rare_share * std::exp2(1 - steps));
}

}  // namespace cda
