// The noise and the likelihood of single cells.

#include "model/molecules.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/likelihood.h"
#include "model/noise.h"

namespace cda {
namespace {

constexpr float most_molecules_drawn_singly = 24;

// The row is GeneCoding's:  u = ln(1 + x / s)  for each gene, and then ln s. Thinning lowers s by 1 − ν too.
void thin_molecules(const RowNoise& noise, std::span<float> row) {
  const auto level = static_cast<float>(noise.level);
  const float size = std::exp(row.back());
  for (std::size_t j = 0; j + 1 < row.size(); ++j) {
    if (row[j] == 0) continue;
    const float count = std::round(64 * size * (std::exp(row[j]) - 1)) / 64;
    row[j] = std::log(1 + molecules_within(count, level, 1, noise.key.at(j + 1)) / (size * (1 - level)));
  }
  row.back() += std::log1p(-level);
}

void shares_of_genes(const OutputRun& run) {
  const double top = std::ranges::max(run.a);
  for (double& a : run.a) a = std::exp(a - top);
  const double factor = 1 / std::reduce(run.a.begin(), run.a.end());
  for (double& a : run.a) a *= factor;
}

// μ = n softmax(a),  with n = Σ x;   L = Σ (x + θ) ln(1 + μ / θ) − x ln μ,  less its value at μ = x.
// With g = dL/d ln μ = θ (μ − x) / (θ + μ):   dL/da = g − (μ / n) Σ g
double negative_binomial_loss(const OutputRun& run) {
  constexpr double theta = 3;
  const double total = std::reduce(run.x.begin(), run.x.end());
  shares_of_genes(run);
  const auto slope = [&](std::size_t j) {
    return theta * (total * run.a[j] - run.x[j]) / (theta + total * run.a[j]);
  };
  double loss = 0;
  double slopes = 0;
  for (std::size_t j = 0; j < run.x.size(); ++j) {
    const double mean = total * run.a[j];
    loss += (run.x[j] + theta) * std::log(1 + mean / theta);
    if (run.x[j] > 0)
      loss -=
          run.x[j] * std::log(mean / run.x[j] + 1e-30) + (run.x[j] + theta) * std::log(1 + run.x[j] / theta);
    slopes += slope(j);
  }
  for (std::size_t j = 0; j < run.x.size(); ++j) run.a[j] = slope(j) - run.a[j] * slopes;
  return loss;
}

}  // namespace

float molecules_within(float count, float from, float to, Key key) {
  const float share = to - from;
  if (count > most_molecules_drawn_singly) {
    const float draw = count * share + std::sqrt(count * share * (1 - share)) *
                                           key.normal<float>(static_cast<std::size_t>(1024 * from));
    return std::clamp(std::round(draw), 0.0F, count);
  }
  const auto is_within = [&](std::uint32_t m) {
    return static_cast<int>(key.uniform(m) >= from) & static_cast<int>(key.uniform(m) < to);
  };
  const auto whole = static_cast<std::uint32_t>(count);
  int found = 0;
  for (std::uint32_t m = 0; m < whole; ++m) found += is_within(m);
  return static_cast<float>(found) +
         (count - static_cast<float>(whole)) * static_cast<float>(is_within(whole));
}

extern const NoiseKind thinning{"thin", true, thin_molecules};
extern const Likelihood negative_binomial{"negative-binomial", negative_binomial_loss, shares_of_genes};

}  // namespace cda
