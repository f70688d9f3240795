#pragma once

// The one declaration of the options. Flags, Python parameters, saved models and the docs follow from it.

#include <string_view>
#include <vector>

#include "cda/options.h"

namespace cda {

/// Calls visit(name, help, field of each of `s`...) for every option.
template <class Visit, class... S>
void for_each_option(Visit&& visit, S&... s) {
  visit("preset", "The recipe that fills in every option left out. auto picks one from the data.",
        s.preset...);
  visit("noise",
        "The noise level of each block, never rising: the share of cells hit, or the standard deviation of "
        "Gaussian noise.",
        s.noise...);
  visit("units", "The hidden units of each block. Without noise levels, one figure is the total.",
        s.units...);
  visit("epochs", "Passes over the rows: one figure for every stage, or one for each.", s.epochs...);
  visit("schedule", "Which blocks learn when, and at which noise level.", s.schedule...);
  visit("corruption", "The kind of noise.", s.corruption...);
  visit("batch_size", "Rows in each step.", s.batch_size...);
  visit("learning_rate", "The step size, for a loss summed over inputs and averaged over rows.",
        s.learning_rate...);
  visit("precision",
        "The number format of training's products; weights stay float32. auto takes bf16 for large networks "
        "where the device has it. tf32 needs a GPU.",
        s.precision...);
  visit("seed", "Decides the initial weights, the order of rows and the noise.", s.seed...);
  visit("activation",
        "The hidden units' function. A thresholded unit passes its input only above 1 while training, and is "
        "a rectifier as a feature.",
        s.activation...);
  visit("loss",
        "cross-entropy has a sigmoid decoder and needs values in [0, 1]; squared has a linear one; "
        "multinomial is for counts, and negative-binomial for single cells. For tables, conditional predicts "
        "the distribution of each hidden cell, "
        "and by-column rebuilds every cell.",
        s.loss...);
  visit("tied", "Decode with the transpose of the encoder's weights.", s.tied...);
  visit("biases", "Learn hidden and visible biases.", s.biases...);
  visit("optimizer", "How gradients become updates.", s.optimizer...);
  visit("momentum", "The decay of the gradient's running sum (momentum) or running mean (adam).",
        s.momentum...);
  visit("rate_schedule", "ramp warms the rate up over 50 steps and lowers it to 0 over a stage's last third.",
        s.rate_schedule...);
  visit("init",
        "Uniform initial weights: glorot within sqrt(6 / (inputs + units)), fan-in with a standard "
        "deviation of 0.5 / sqrt(inputs).",
        s.init...);
  visit("init_scale", "A factor on the initial weights.", s.init_scale...);
  visit("standardize", "Give each column a mean of 0 and a standard deviation of 1.", s.standardize...);
  visit("components", "Train on this many half-whitened principal components; 0 trains on the columns.",
        s.components...);
  visit("even_contrast", "Divide each row by its root mean square, softened.", s.even_contrast...);
  visit("examples", "How many training rows the model file keeps for the report. By default, none.",
        s.examples...);
  visit("switch_every",
        "The epochs in a block's turn, under the alternating schedule. 0 switches at each step.",
        s.switch_every...);
  visit("independent_noise", "Draw each block's noise separately, so that the levels don't nest.",
        s.independent_noise...);
  visit("validation",
        "The share of rows to hold out, for the probe's error if they have labels, else the loss.",
        s.validation...);
  visit("validate_every", "The epochs between validations. A stage's last epoch always has one.",
        s.validate_every...);
  visit("early_stopping",
        "With validation, start each stage from the best state so far, and end with the best.",
        s.early_stopping...);
  visit("patience", "End a stage after this many validations without a new best. 0 runs it to its end.",
        s.patience...);
  visit("retrain",
        "After early stopping, train again on training and validation rows for the epochs that were kept.",
        s.retrain...);
  visit("validate_by",
        "What early stopping goes by: the probe's error if the rows have labels, or always the loss.",
        s.validate_by...);
  visit("bins", "Under the losses for tables, cut each number into at most this many bins.", s.bins...);
  visit("size_factors", "Under the multinomial loss, scale each row to the median total before taking logs.",
        s.size_factors...);
  visit("detector",
        "Also train a small network for anomaly scores, holding rows out of it for their p-values.",
        s.detector...);
  visit("held_out",
        "Rows to keep out of training, for the p-values of anomaly scores where there is no detector.",
        s.held_out...);
  visit("relay", "Also hand this layer's prepared inputs, times this factor, to the layer above.",
        s.relay...);
  visit("depth", "The network's hidden layers. Those after the first are residual, with layer norm.",
        s.depth...);
  visit("members", "How many networks to train side by side. Their predictions are averaged.", s.members...);
  visit("dropout", "The share of the hidden values that a step sets to 0.", s.dropout...);
  visit("weight_decay", "A step shrinks the weights by this times its rate, as in AdamW.", s.weight_decay...);
  visit("average",
        "Keep a running mean of the weights over about this many steps, and use that. 0 keeps the last.",
        s.average...);
  visit("max_noise",
        "Give each row a noise level of its own, from its block's up to this, low ones more often. 0 is off.",
        s.max_noise...);
  visit("cross_validate",
        "Keep one fold of the rows from each member, for early stopping, quality figures and anomaly scores.",
        s.cross_validate...);
  visit("genes",
        "Under the negative-binomial loss, how many of the most variable genes to learn from. 0 takes all.",
        s.genes...);
}

/// The spelling of each enumerator, in order.
using Choices = std::vector<std::string_view>;
// clang-format off
inline Choices choices(Preset /*tag*/) { return {"auto", "paper", "fast", "table", "counts", "best", "cells"}; }
inline Choices choices(Schedule /*tag*/) { return {"cascade", "joint", "alternating", "scheduled", "independent"}; }
inline Choices choices(Activation /*tag*/) { return {"sigmoid", "rectifier", "thresholded", "silu"}; }
inline Choices choices(ValidateBy /*tag*/) { return {"error", "loss"}; }
inline Choices choices(Optimizer /*tag*/) { return {"sgd", "momentum", "adam"}; }
inline Choices choices(RateSchedule /*tag*/) { return {"constant", "ramp"}; }
inline Choices choices(Init /*tag*/) { return {"glorot", "fan-in"}; }
inline Choices choices(Precision /*tag*/) { return {"auto", "float32", "bf16", "tf32"}; }
// clang-format on
/// The names in the lists of noises and of likelihoods.
Choices choices(Corruption /*tag*/);
Choices choices(Loss /*tag*/);

template <class Enum>
std::string_view name_of(Enum value) {
  return choices(value).at(static_cast<std::size_t>(value));
}

}  // namespace cda
