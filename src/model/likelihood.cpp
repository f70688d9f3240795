#include "model/likelihood.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "model/bell.h"
#include "model/option_table.h"

namespace cda {
namespace {

using Targets = std::span<const double>;
using Outputs = std::span<double>;

void sigmoids(Outputs a) {
  for (double& z : a) z = 1 / (1 + std::exp(-z));
}

// z = σ(a);   L = −Σ x log z + (1 − x) log(1 − z) = Σ log(1 + eᵃ) − x a;   dL/da = z − x
double bernoulli_loss(Targets x, Outputs a) {
  double loss = 0;
  for (std::size_t i = 0; i < x.size(); ++i)
    loss += std::max(a[i], 0.0) + std::log1p(std::exp(-std::abs(a[i]))) - x[i] * a[i];
  sigmoids(a);
  std::ranges::transform(a, x, a.begin(), std::minus());
  return loss;
}

// L = Σ (a − x)²;   dL/da = 2 (a − x),  where x is no gap
double gaussian_loss(Targets x, Outputs a) {
  double loss = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double difference = std::isnan(x[i]) ? 0 : a[i] - x[i];
    loss += difference * difference;
    a[i] = 2 * difference;
  }
  return loss;
}

double log_sum_exp(Targets a) {
  const double top = std::ranges::max(a);
  double total = 0;
  for (const double score : a) total += std::exp(score - top);
  return top + std::log(total);
}

void softmax(Outputs a) {
  const double normaliser = log_sum_exp(a);
  for (double& score : a) score = std::exp(score - normaliser);
}

// p = softmax(a);   L = −Σ x log p;   dL/da = n p − x,  where n = Σ x is 1 for a category and 0 for a gap.
double multinomial_loss(Targets x, Outputs a) {
  const double normaliser = log_sum_exp(a);
  const double n = std::accumulate(x.begin(), x.end(), 0.0);
  double loss = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    loss -= x[i] * (a[i] - normaliser);
    a[i] = n * std::exp(a[i] - normaliser) - x[i];
  }
  return loss;
}

// A value, then its bins:  L = 4 n (a₀ − x₀)² + the multinomial loss of the bins.
double binned_loss(Targets x, Outputs a) {
  const double weight = value_weight * std::accumulate(x.begin() + 1, x.end(), 0.0);
  const double loss = weight * gaussian_loss(x.first(1), a.first(1));
  a[0] *= weight;
  return loss + multinomial_loss(x.subspan(1), a.subspan(1));
}

/// Turns the free logits, which follow a bell's centre and sharpness, into whole ones.
Outputs logits_under_bell(const OutputRun& run) {
  const Bell bell(run.a[0], run.a[1]);
  for (std::size_t k = 2; k < run.a.size(); ++k) run.a[k] = bell.logit(run.positions[k], run.a[k]);
  return run.a.subspan(2);
}

// The multinomial loss of the bins' logits, and the chain rule from those.
double bell_loss(const OutputRun& run) {
  const auto& [a, x, positions] = run;
  const Bell bell(a[0], a[1]);
  const double loss = multinomial_loss(x.subspan(2), logits_under_bell(run));
  a[0] = a[1] = 0;
  for (std::size_t k = 2; k < a.size(); ++k) {
    const auto slopes = bell.slopes(positions[k]);
    a[0] += a[k] * slopes.by_centre;
    a[1] += a[k] * slopes.by_sharpness;
    a[k] *= free_logit_weight;
  }
  return loss;
}

template <double (*Function)(Targets, Outputs)>
double of_run(const OutputRun& run) {
  return Function(run.x, run.a);
}

constexpr Likelihood bernoulli{"cross-entropy", of_run<bernoulli_loss>,
                               [](const OutputRun& run) { sigmoids(run.a); }};
constexpr Likelihood gaussian{"squared", of_run<gaussian_loss>, [](const OutputRun& /*run*/) {}, true};
constexpr Likelihood binned_number{"by-column", of_run<binned_loss>,
                                   [](const OutputRun& run) { softmax(run.a.subspan(1)); }};
constexpr Likelihood multinomial{"multinomial", of_run<multinomial_loss>,
                                 [](const OutputRun& run) { softmax(run.a); }};
constexpr Likelihood bell_over_bins{"conditional", bell_loss,
                                    [](const OutputRun& run) { softmax(logits_under_bell(run)); }};

}  // namespace

// In the order of Loss. One from a file of its own is declared here, as `extern const Likelihood name;`.
extern const Likelihood negative_binomial;
constexpr std::array likelihoods{&bernoulli,   &gaussian,       &binned_number,
                                 &multinomial, &bell_over_bins, &negative_binomial};

const Likelihood& likelihood_of(Loss loss) {
  return *likelihoods.at(static_cast<std::size_t>(loss));
}

Choices choices(Loss /*tag*/) {
  Choices names;
  for (const Likelihood* likelihood : likelihoods) names.push_back(likelihood->name);
  return names;
}

}  // namespace cda
