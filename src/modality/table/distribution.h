#pragma once

#include <span>
#include <vector>

#include "cda/model.h"
#include "core/random.h"
#include "model/marginal.h"

namespace cda {

/// Of a category or a code that training never saw.
constexpr double unseen_p_value = 1e-8;

/// What the other cells of a row say about each class of one:  log(p / marginal), up to a constant.
struct Evidence {
  std::span<const float> network;
  std::span<const float> gaussian;  ///< It may be empty.
};

/// What is predicted for one cell: a probability for each class of its column.
class Distribution {
 public:
  /// The marginal's own. It must outlive any distribution.
  explicit Distribution(const Marginal& marginal) : marginal_(&marginal), p_(marginal.shares) {}

  Distribution(const Marginal& marginal, const Evidence& evidence, const Trust& trust);

  std::span<const float> probabilities() const { return p_; }

  /// p ← p + weight · (other − p)
  void blend(const Distribution& other, float weight);

  /// p_k ← p_k · factor(k), scaled to a sum of 1 again. Returns the sum before that.
  template <class Factor>
  float reweigh(const Factor& factor) {
    float total = 0;
    for (std::size_t k = 0; k < p_.size(); ++k) total += p_[k] *= factor(k);
    for (float& p : p_) p = total > 0 ? p / total : 1 / static_cast<float>(p_.size());
    return total;
  }

  /// Of a number.
  double mean() const;
  double quantile(double share) const;

  /// The nearest number within the column's range, and with its digits.
  float rounded(double x) const;

  /// The likeliest category, or the value nearest to the mean that the column can hold.
  float estimate() const;

  float draw(Key key) const;

  /// How often a draw is as odd as x: as far into its tail, or as unlikely a category.
  double p_value(float x) const;

 private:
  /// The value a share `along` of the way through a bin, evenly in the warped scale.
  double within(std::size_t bin, double along, double margin) const;

  const Marginal* marginal_;
  std::vector<float> p_;
};

/// Turns a run of a network's outputs into the log ratios of its classes, which it returns.
std::span<float> to_log_ratios(const Marginal& marginal, std::span<float> run,
                               std::span<const float> positions);

}  // namespace cda
