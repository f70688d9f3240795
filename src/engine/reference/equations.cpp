#include "engine/reference/equations.h"

#include <algorithm>
#include <functional>

#include "engine/updates.h"
#include "model/layer.h"
#include "model/likelihood.h"

namespace cda::reference {
namespace {

/// Where the weight from input i to output j lies among the parameters.
std::size_t weight_at(const Network& network, const Layer& layer, std::size_t i, std::size_t j) {
  const Tensor& weights = network.tensors[layer.weights];
  return weights.offset + (layer.is_transposed ? i * weights.cols + j : j * weights.cols + i);
}

/// What output j of layer k sees. In the first layer, each group has its own corrupted copy of the row.
const Vector& input_of(const Pass& pass, std::size_t k, std::size_t j) {
  if (k > 0) return pass.values[k];
  std::size_t s = 0;
  while (j >= pass.groups[s].first + pass.groups[s].count) ++s;
  return pass.inputs[s];
}

// y_j = Σ_i W_ji x_i + b_j
Vector linear(const Pass& pass, std::size_t k) {
  const Layer& layer = pass.network.layers[k];
  Vector y(layer.width);
  for (std::size_t j = 0; j < y.size(); ++j) {
    const Vector& x = input_of(pass, k, j);
    y[j] = pass.parameters[pass.network.tensors[layer.bias].offset + j];
    for (std::size_t i = 0; i < x.size(); ++i)
      y[j] += pass.parameters[weight_at(pass.network, layer, i, j)] * x[i];
  }
  return y;
}

// With δ = dL/dy:   ∇W_ji = δ_j x_i;   ∇b_j = δ_j;   dL/dx_i = Σ_j W_ji δ_j.
Vector backward_through_linear(const Pass& pass, std::size_t k, const Vector& delta, Vector& gradient) {
  const Layer& layer = pass.network.layers[k];
  Vector before(pass.network.width(k));
  for (std::size_t j = 0; j < delta.size(); ++j) {
    const Vector& x = input_of(pass, k, j);
    gradient[pass.network.tensors[layer.bias].offset + j] += delta[j];
    for (std::size_t i = 0; i < x.size(); ++i) {
      const std::size_t w = weight_at(pass.network, layer, i, j);
      gradient[w] += delta[j] * x[i];
      before[i] += pass.parameters[w] * delta[j];
    }
  }
  return before;
}

void add(const Vector& term, Vector& sum) {
  sum.resize(term.size());
  std::ranges::transform(term, sum, sum.begin(), std::plus());
}

// The chain rule, from dL/da at the outputs. A residual path hands its gradient back unchanged.
void backward(const Pass& pass, const Vector& error, Vector& gradient) {
  const std::vector<Layer>& layers = pass.network.layers;
  std::vector<Vector> deltas(layers.size());
  deltas.push_back(error);
  for (std::size_t k = layers.size(); k-- > 0;) {
    Vector delta = deltas[k + 1];
    if (layers[k].skip > 0) add(delta, deltas[k + 1 - layers[k].skip]);
    if (layers[k].type == LayerType::linear) {
      delta = backward_through_linear(pass, k, delta, gradient);
    } else {
      equations_of(layers[k].type).backward({layers[k], pass.values[k], pass.keys[k]}, delta);
    }
    add(delta, deltas[k]);
  }
}

/// Equation 4, or without any noise the row itself.
Vector row_of(const Rows& rows, std::size_t index, const std::optional<RowNoise>& noise = {}) {
  std::vector<float> row(rows.width());
  rows.read(index, row);
  if (noise) corrupt(*noise, row);
  return {row.begin(), row.end()};
}

double add_row(const EngineSetup& setup, Pass pass, const Examples& examples, const Step& step,
               std::size_t row, Vector& gradient) {
  const Network& network = setup.network;
  for (const Group& group : pass.groups) {
    const Key key = setup.noise.key(step.number, group.stream, row);
    pass.inputs.push_back(row_of(
        examples.inputs, row,
        {{setup.noise, setup.noise.level_of_row(group.level, key), key, network.fields, &examples.inputs}}));
  }
  for (std::size_t k = 0; setup.is_training && k < network.layers.size(); ++k)
    pass.keys.emplace_back(setup.noise.dropout_key(step.number, k, row));
  forward(pass);

  Vector x = row_of(examples.targets, row);
  for (std::size_t i = 0; scores_only_hidden(network, pass.groups) && i < x.size(); ++i) {
    if (pass.inputs.back()[network.revealed_by[i]] != 0) x[i] = 0;
  }
  Vector error = pass.values.back();
  double loss = 0;
  for (const Output& run : network.outputs)
    loss += likelihood_of(run.likelihood)
                .loss({{&error[run.first], run.size}, {&x[run.first], run.size}, positions_of(network, run)});
  for (double& e : error) e /= static_cast<double>(step.rows.size());
  backward(pass, error, gradient);
  return loss;
}

}  // namespace

void forward(Pass& pass) {
  pass.keys.resize(pass.network.layers.size());
  pass.values = {pass.inputs.back()};
  for (std::size_t k = 0; const Layer& layer : pass.network.layers) {
    Vector y = layer.type == LayerType::linear ? linear(pass, k) : pass.values[k];
    if (layer.type != LayerType::linear)
      equations_of(layer.type).forward({layer, pass.values[k], pass.keys[k]}, y);
    if (layer.skip > 0) add(pass.values[k + 1 - layer.skip], y);
    pass.values.push_back(std::move(y));
    ++k;
  }
}

double loss_and_gradient(const EngineSetup& setup, const Vector& parameters, const Examples& examples,
                         const Objective& objective, const Step& step, Vector& gradient) {
  gradient.assign(parameters.size(), 0);
  double loss = 0;
  for (const std::size_t row : step.rows)
    loss += add_row(setup, {setup.network, parameters, objective}, examples, step, row, gradient);
  return loss;
}

}  // namespace cda::reference
