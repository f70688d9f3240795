#pragma once

#include <algorithm>

#include "cda/classifier.h"
#include "engine/engine.h"

namespace cda::finetuning {

/// The network from `encoder_inputs` to the features. Layers that have one hidden layer each join into a
/// single one, whose inputs are theirs side by side, so that no gradient has to pass through a transform.
Network encoder_network(const Model& model);

/// Its parameters that give the model's own features: each layer's W on the diagonal, and 0 elsewhere.
Parameters pretrained_encoder(const Model& model);

/// Whether there is such a network. A stack that has a deep or a linear layer has none, and nor has a model
/// that corrects batches.
inline bool has_encoder_network(const Model& model) {
  const auto joins = [](const Autoencoder& layer) {
    return layer.config.depth == 1 && layer.config.loss != Loss::negative_binomial;
  };
  return !model.correction && (model.layers.size() == 1 || std::ranges::all_of(model.layers, joins));
}

/// Its inputs, for rows as they were given.
Rows encoder_inputs(const Model& model, const Rows& given, const Context& context);

/// The class probabilities for those, from a classifier that has an encoder of its own.
Matrix probabilities_from_inputs(const Classifier& classifier, const Rows& inputs, const Context& context);

}  // namespace cda::finetuning
