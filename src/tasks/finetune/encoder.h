#pragma once

// A model's layers as the one hidden layer that fine-tuning trains. Its inputs are those of all layers side
// by side, as the pretrained model makes them, so no gradient has to pass through a preparation.

#include "cda/classifier.h"
#include "engine/engine.h"

namespace cda::finetuning {

struct EncoderShape {
  explicit EncoderShape(const Model& model);

  std::size_t units = 0;
  std::size_t inputs = 0;
};

/// The encoder's inputs for rows as they were given.
Rows encoder_inputs(const Model& model, const Rows& given, const Context& context);

/// The encoder and bias that give the model's own features: each layer's W on the diagonal, and 0 elsewhere.
Parameters joined_encoder(const Model& model);

/// The units of each layer, with the activation of its features, under noise at `level`.
Objective layer_groups(const Model& model, double level);

/// The class probabilities for `encoder_inputs`, from a classifier that has an encoder of its own.
Matrix probabilities_from_inputs(const Classifier& classifier, const Rows& inputs, const Context& context);

}  // namespace cda::finetuning
