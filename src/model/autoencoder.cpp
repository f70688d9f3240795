#include "model/autoencoder.h"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <vector>

#include "core/product.h"
#include "model/network.h"
#include "model/transform.h"

namespace cda {

void lay_out(Autoencoder& autoencoder) {
  Network& network = autoencoder.network = {.inputs = autoencoder.width};
  if (!autoencoder.transforms.empty()) network.inputs = autoencoder.transforms.back()->output_width();
  network.outputs = {{autoencoder.config.loss, 0, network.inputs}};
  for (const auto& transform : autoencoder.transforms) transform->describe(autoencoder.config, network);
  add_layers(network, autoencoder.config);
}

void initialise(Autoencoder& autoencoder) {
  const Config& config = autoencoder.config;
  autoencoder.members.clear();
  for (std::size_t k = 0; k < config.members; ++k) {
    Parameters& parameters = autoencoder.members.emplace_back(
        initial_parameters(autoencoder.network, config, member_seed(config.seed, k)));
    for (const auto& transform : autoencoder.transforms)
      transform->set_initial_outputs(std::span(parameters).last(autoencoder.network.output_width()));
  }
}

Matrix Autoencoder::tensor(std::string_view name) const {
  const auto found = std::ranges::find(network.tensors, name, &Tensor::name);
  return found == network.tensors.end() ? Matrix()
                                        : copy_of({&members[0][found->offset], found->rows, found->cols});
}

std::vector<double> trained_levels(const Autoencoder& layer) {
  const Config& config = layer.config;
  const std::vector<std::size_t>& epochs =
      layer.history.kept_epochs.empty() ? config.epochs : layer.history.kept_epochs;
  std::vector<double> levels = config.noise;
  levels.resize(config.units.size());
  for (std::size_t r = 0; r < epochs.size(); ++r) {
    if (epochs[r] == 0) continue;
    if (config.schedule == Schedule::scheduled) levels[0] = config.noise[r];
    for (std::size_t s = r; config.schedule == Schedule::cascade && s < levels.size(); ++s)
      levels[s] = config.noise[r];
  }
  return levels;
}

Network independent_block(const Autoencoder& autoencoder, std::size_t s) {
  const std::vector<std::size_t>& units = autoencoder.config.units;
  return block_of(autoencoder.network, std::accumulate(units.data(), &units[s], std::size_t{0}), units[s], s);
}

}  // namespace cda
