#include "model/marginal.h"

#include <nlohmann/json.hpp>

#include "model/bell.h"
#include "model/tensor_file.h"

namespace cda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Warp, shift, softness, mean, spread)

void Marginal::add_outputs(Network& network) const {
  const Output& run = network.outputs.emplace_back(run_from(network.positions.size()));
  network.positions.resize(run.first + run.size - means.size());
  for (const float x : means) network.positions.push_back(warp(x));
}

// The free logits make up for where the column differs from a bell at 0.
void Marginal::set_initial_outputs(std::span<float> biases) const {
  const auto logits = biases.last(shares.size());
  for (std::size_t k = 0; k < shares.size(); ++k) {
    logits[k] = std::log(shares[k]);
    if (is_number()) logits[k] = (logits[k] - Bell<float>(0, 0).height(warp(means[k]))) / free_logit_weight;
  }
}

void to_json(nlohmann::json& json, const Marginal& marginal) {
  const auto& [shares, lows, highs, means, spikes, spike_shares, knots, mean, spread, warp, step,
               rare_share] = marginal;
  json = {{"shares", shares}};
  if (marginal.is_number())
    json.update({{"lows", lows},
                 {"highs", highs},
                 {"means", means},
                 {"spikes", spikes},
                 {"spike_shares", spike_shares},
                 {"knots", knots},
                 {"mean", mean},
                 {"spread", spread},
                 {"warp", warp},
                 {"step", step},
                 {"rare_share", rare_share}});
}

void from_json(const nlohmann::json& json, Marginal& marginal) {
  marginal = {json.at("shares")};
  if (json.contains("lows"))
    marginal = {json["shares"],   json["lows"],      json.at("highs"),
                json.at("means"), json.at("spikes"), json.at("spike_shares"),
                json.at("knots"), json.at("mean"),   json.at("spread"),
                json.at("warp"),  json.at("step"),   json.at("rare_share")};
  const auto& [shares, lows, highs, means, spikes, spike_shares, knots, mean, spread, warp, step,
               rare_share] = marginal;
  const std::size_t bins = json.contains("lows") ? shares.size() : 0;
  if (shares.empty() || !(std::ranges::min(shares) > 0) || lows.size() != bins || highs.size() != bins ||
      means.size() != bins || spikes.size() != spike_shares.size() || knots.size() == 1 ||
      !std::ranges::is_sorted(lows) || !std::ranges::is_sorted(spikes) ||
      !std::ranges::equal(lows, highs, std::less_equal()) ||
      !(spread > 0 && warp.softness > 0 && warp.spread > 0))
    throw Damage("a column's bins are wrong");
}

}  // namespace cda
