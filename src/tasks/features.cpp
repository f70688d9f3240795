#include <fmt/format.h>

#include <functional>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include "cda/error.h"
#include "cda/features.h"
#include "tasks/stack.h"

namespace cda {
namespace {

/// The layers up to the last that has some of the chosen features.
std::span<const Autoencoder> layers_for(const Model& model, const FeatureChoice& choice) {
  return std::span(model.layers).first(choice.layer.value_or(choice.block ? 1 : model.layers.size()));
}

}  // namespace

FeatureRange feature_range(const Model& model, const FeatureChoice& choice) {
  const auto narrow = [](FeatureRange& range, const std::vector<std::size_t>& sizes, std::size_t chosen,
                         std::string_view what) {
    if (chosen < 1 || chosen > sizes.size()) {
      throw InputError(
          fmt::format("there is no {0} {1}. Give a {0} from 1 to {2}.", what, chosen, sizes.size()));
    }
    range = {std::accumulate(sizes.data(), &sizes[chosen - 1], range.first), sizes[chosen - 1]};
  };
  std::vector<std::size_t> sizes;
  for (const Autoencoder& layer : model.layers) sizes.push_back(layer.network.units());
  FeatureRange range{0, std::accumulate(sizes.begin(), sizes.end(), std::size_t{0})};
  const std::size_t layer = choice.layer.value_or(1);
  if (choice.layer || choice.block) narrow(range, sizes, layer, "layer");
  if (choice.block) narrow(range, model.layers[layer - 1].config.units, *choice.block, "block");
  return range;
}

Matrix encode(const Model& model, const Rows& rows, const Context& context, const FeatureChoice& choice) {
  const ThreadLimit limit(context.threads);
  const FeatureRange range = feature_range(model, choice);
  return Stack(layers_for(model, choice), context)
      .encode(input_of(model, rows, context).rows, range, context);
}

void encode_in_chunks(const Model& model, const Rows& rows, const std::function<void(const Matrix&)>& take,
                      const Context& context, const FeatureChoice& choice) {
  const ThreadLimit limit(context.threads);
  const FeatureRange range = feature_range(model, choice);
  const Rows input = input_of(model, rows, context).rows;
  const Stack stack(layers_for(model, choice), context);
  for_each_chunk(rows.count(), stack.chunk_width(), "encoding", context,
                 [&](std::size_t first, std::size_t count) {
                   Matrix features = Matrix::unset(count, range.count);
                   stack.encode(input, first, count, range.first, features.values());
                   take(features);
                 });
}

Matrix filters(const Model& model, const Context& context) {
  const ThreadLimit limit(context.threads);
  return in_input_space(model.layers.front().transforms, model.layers.front().tensor("encoder"));
}

Matrix column_spreads(const Model& model) {
  return column_spreads(model.layers.front().transforms);
}

}  // namespace cda
