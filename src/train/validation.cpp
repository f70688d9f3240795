#include "train/validation.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "data/sampling.h"
#include "model/folds.h"

namespace cda {
namespace {

constexpr std::size_t most_validated_rows = 10'000;
constexpr std::size_t least_validated_cells = 40'000;  // Few rows are measured under several draws of noise.

}  // namespace

double held_out_loss(const Network& network, std::span<const Parameters> members, const Noise& noise,
                     const Objective& objective, const Examples& examples, const Context& context) {
  const std::size_t batch = std::clamp<std::size_t>(2'000'000 / network.inputs, 8, 256);
  std::vector<std::size_t> rows(examples.inputs.count());
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  double sum = 0;
  std::size_t count = 0;
  for (std::size_t k = 0; k < members.size(); ++k, count += rows.size()) {
    if (!examples.folds.empty()) rows = rows_by_fold(examples.folds, k, true);
    std::vector<Step> steps;
    for (std::size_t first = 0; first < rows.size(); first += batch)
      steps.push_back({std::numeric_limits<std::uint64_t>::max(),
                       std::span(rows).subspan(first, std::min(batch, rows.size() - first))});
    std::vector<double> losses(steps.size());
    const EngineSetup setup{.network = network, .noise = noise, .batch_size = batch, .is_training = false};
    if (!steps.empty())
      make_engine(setup, {members[k]}, {.device = context.device})->run(examples, objective, steps, losses);
    sum = std::accumulate(losses.begin(), losses.end(), sum);
  }
  return sum / static_cast<double>(std::max<std::size_t>(count, 1));
}

std::function<double(Epoch&)> fold_validator(const Network& network, const std::vector<Parameters>& members,
                                             const Noise& noise, const Objective& objective,
                                             const Examples& examples, const Context& context) {
  const std::vector<std::size_t> some =
      random_indices(Key(noise.seed, Purpose::split), examples.folds.size(), most_validated_rows);
  const std::size_t cells = some.size() * std::max<std::size_t>(network.fields.size(), 1);
  const bool has_noise = objective.back().level > 0;
  std::vector<std::size_t> rows;
  for (std::size_t n = has_noise ? std::clamp<std::size_t>(least_validated_cells / cells, 1, 8) : 1; n > 0;
       --n)
    rows.insert(rows.end(), some.begin(), some.end());
  Examples sample{examples.inputs.select(rows), examples.targets.select(rows)};
  for (const std::size_t i : rows) sample.folds.push_back(examples.folds[i]);
  return [=, &members, silent = context.silent()](Epoch& epoch) {
    return *(epoch.validation_loss = held_out_loss(network, members, noise, objective, sample, silent));
  };
}

}  // namespace cda
