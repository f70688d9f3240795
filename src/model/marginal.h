#pragma once

#include <algorithm>
#include <cmath>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <vector>

#include "cda/network.h"
#include "data/bounds.h"

namespace cda {

/// A smooth, rising map that makes a column about standard normal: a straight line where it is so already,
/// and a logarithm where it is skewed.   t = (asinh((x − shift) / softness) − mean) / spread
struct Warp {
  float shift = 0;
  float softness = 1;
  float mean = 0;
  float spread = 1;

  float operator()(float x) const { return (std::asinh((x - shift) / softness) - mean) / spread; }
  double inverse(double t) const { return shift + softness * std::sinh(mean + spread * t); }
};

/// What a column's training values are like, as classes: its categories, or the bins of a number. It has no
/// one row's extreme.
struct Marginal {
  std::vector<float> shares;  ///< Of each class. None is 0.
  // The rest is for numbers.
  std::vector<float> lows;  ///< The least value in each bin, after top-coding.
  std::vector<float> highs;
  std::vector<float> means;
  std::vector<float> spikes;        ///< Values that many rows have, rising.
  std::vector<float> spike_shares;  ///< Of their own bins.
  std::vector<float> knots;         ///< The peaks of the tents among the network's inputs, rising.
  float mean = 0;
  float spread = 1;
  Warp warp;
  double step = 0;       ///< A power of 10 that all values are multiples of, or 0.
  float rare_share = 0;  ///< Of the values, in a column of codes, that were too rare to keep.

  bool is_number() const { return !lows.empty(); }
  bool varies() const { return is_number() && lows.front() < highs.back(); }
  bool has_only_codes() const { return lows == highs; }
  Bounds range() const { return {lows.front(), highs.back()}; }

  /// False for a gap, and for a category that training never saw.
  bool knows(float x) const {
    return is_number() ? !std::isnan(x) : x >= 0 && x < static_cast<float>(shares.size());
  }

  std::size_t class_of(float x) const {
    return is_number() ? std::upper_bound(lows.begin() + 1, lows.end(), x) - lows.begin() - 1
                       : static_cast<std::size_t>(x);
  }

  /// Its run of a network's outputs, which end in its classes.
  Output run_from(std::size_t first) const {
    return {is_number() ? Loss::conditional : Loss::multinomial, first,
            shares.size() + (is_number() ? 2 : 0)};
  }

  /// Appends that run to a network's outputs.
  void add_outputs(Network& network) const;

  /// The outputs of that run which predict the shares.
  void set_initial_outputs(std::span<float> biases) const;
};

void to_json(nlohmann::json& json, const Marginal& marginal);

/// Throws Damage if the parts don't fit together.
void from_json(const nlohmann::json& json, Marginal& marginal);

}  // namespace cda
