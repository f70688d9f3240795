#include "modality/table/trust.h"

#include <Eigen/Core>
#include <Eigen/LU>

namespace cda {
namespace {

constexpr double least_gain = 3;  // In nats. Chance gives as much about once in fifty.
constexpr double most_trust = 2;
constexpr int most_newton_steps = 12;

struct TrustObjective {
  Eigen::Vector2d at;
  double loss = 0;
  Eigen::Vector2d slope = Eigen::Vector2d::Zero();
  Eigen::Matrix2d curvature = 1e-3 * Eigen::Matrix2d::Identity();
};

// With r the evidence and y the class:  L = Σ log(marginal_y / p_y);   ∇L = Σ E r − r_y;   ∇²L = Σ Cov r
TrustObjective trust_objective(const Marginal& marginal, std::span<const Evidence> evidence,
                               std::span<const std::size_t> classes, const Eigen::Vector2d& w) {
  TrustObjective sum{w};
  for (std::size_t i = 0; i < evidence.size(); ++i) {
    const Distribution distribution(marginal, evidence[i],
                                    {static_cast<float>(w[0]), static_cast<float>(w[1])});
    const auto r = [&](std::size_t k) {
      return Eigen::Vector2d(evidence[i].network[k],
                             evidence[i].gaussian.empty() ? 0 : evidence[i].gaussian[k]);
    };
    Eigen::Vector2d mean = Eigen::Vector2d::Zero();
    for (std::size_t k = 0; const double p : distribution.probabilities()) {
      const Eigen::Vector2d lead = r(k++) - r(classes[i]);
      mean += p * lead;
      sum.curvature += p * lead * lead.transpose();
    }
    sum.loss += std::log(marginal.shares[classes[i]] / distribution.probabilities()[classes[i]]);
    sum.slope += mean;
    sum.curvature -= mean * mean.transpose();
  }
  return sum;
}

/// The least of the objective's quadratic model, where neither power is negative.
Eigen::Vector2d newton_target(const TrustObjective& now) {
  const Eigen::Vector2d pull = now.curvature * now.at - now.slope;
  Eigen::Vector2d w = now.curvature.inverse() * pull;
  if (w[0] < 0)
    w = {0, pull[1] / now.curvature(1, 1)};
  else if (w[1] < 0)
    w = {pull[0] / now.curvature(0, 0), 0};
  return w.cwiseMax(0).cwiseMin(most_trust);
}

}  // namespace

Trust fit_trust(const Marginal& marginal, std::span<const Evidence> evidence,
                std::span<const std::size_t> classes) {
  TrustObjective best = trust_objective(marginal, evidence, classes, {0.5, 0.25});
  double stride = 1;
  for (int step = 0; step < most_newton_steps; ++step) {
    const Eigen::Vector2d change = stride * (newton_target(best) - best.at);
    if (!(change.norm() > 0.005)) break;
    const TrustObjective next = trust_objective(marginal, evidence, classes, best.at + change);
    stride = next.loss < best.loss ? 1 : stride / 2;
    if (next.loss < best.loss) best = next;
  }
  if (!(best.loss < -least_gain)) return {0, 0, 0};
  return {static_cast<float>(best.at[0]), static_cast<float>(best.at[1]),
          static_cast<float>(std::min(1 / std::sqrt(best.at.dot(best.curvature * best.at)), 0.5))};
}

}  // namespace cda
