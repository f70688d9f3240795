#include <fmt/format.h>

#include <functional>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include "cda/error.h"
#include "cda/features.h"
#include "core/product.h"
#include "modality/counts/batches.h"
#include "tasks/stack.h"

namespace cda {
namespace {

/// The layers up to the last that has some of the chosen features.
std::span<const Autoencoder> layers_for(const Model& model, const FeatureChoice& choice) {
  return std::span(model.layers).first(choice.layer.value_or(choice.block ? 1 : model.layers.size()));
}

void warn_of_idle_batches(const Model& model, const Rows& rows, const Context& context) {
  if (!model.correction && rows.cells() != nullptr && !rows.cells()->batch_key.empty())
    context.warn("the model was trained without a batch key, so the batches stay. Give it in training.");
}

Matrix corrected_features(const Model& model, const Rows& rows, const Context& context) {
  Matrix features =
      Stack(model.layers, context).encode(input_of(model, rows, context).rows, feature_range(model), context);
  const std::vector<CellBatch> batches = batches_of(rows);
  if (batches.size() == 1 && batches[0].name.empty())
    context.warn(fmt::format("{} has no column '{}', so its cells are taken as one new batch.", rows.name(),
                             model.schema.batch_key));
  correct(model.correction.value(), batches, features, context);
  return features;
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
  warn_of_idle_batches(model, rows, context);
  if (model.correction)
    return copy_of(columns(corrected_features(model, rows, context), range.first, range.count));
  return Stack(layers_for(model, choice), context)
      .encode(input_of(model, rows, context).rows, range, context);
}

void encode_in_chunks(const Model& model, const Rows& rows, const std::function<void(const Matrix&)>& take,
                      const Context& context, const FeatureChoice& choice) {
  if (model.correction)
    return take(encode(model, rows, context, choice));  // A new batch is fitted as a whole.
  const ThreadLimit limit(context.threads);
  const FeatureRange range = feature_range(model, choice);
  warn_of_idle_batches(model, rows, context);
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
