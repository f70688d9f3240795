#include <cmath>
#include <nlohmann/json.hpp>

#include "cda/classifier.h"
#include "cda/error.h"
#include "cda/features.h"
#include "cda/regressor.h"
#include "core/product.h"
#include "data/table/sentinels.h"
#include "model/autoencoder.h"
#include "model/bell.h"
#include "model/network.h"
#include "model/transform.h"
#include "tasks/finetune/encoder.h"
#include "tasks/finetune/ensemble.h"

namespace cda {
namespace {

using namespace onnx;

Value side_by_side(Graph& graph, const std::vector<Value>& parts) {
  return graph.apply("Concat", parts, {{"axis", 1}});
}

Value columns_of(Graph& graph, const Value& x, std::int64_t first, std::int64_t count) {
  return graph.apply("Slice", {x, graph.constant(Integers{first}), graph.constant(Integers{first + count}),
                               graph.constant(Integers{1})});
}

Value activated(Graph& graph, const Layer& layer, const Value& a) {
  std::vector<Value> parts;
  for (std::size_t first = 0; const auto [count, activation] : layer.segments) {
    const Value x = columns_of(graph, a, static_cast<std::int64_t>(first), static_cast<std::int64_t>(count));
    const Value y = graph.apply(activation == Activation::rectifier     ? "Relu"
                                : activation == Activation::thresholded ? "ThresholdedRelu"
                                                                        : "Sigmoid",
                                {x});
    parts.push_back(activation == Activation::silu ? graph.apply("Mul", {x, y}) : y);
    first += count;
  }
  return side_by_side(graph, parts);
}

Value layer_nodes(Graph& graph, const Network& network, const Parameters& parameters, const Layer& layer,
                  const Value& x) {
  const auto tensor = [&](std::size_t index) {
    const Tensor& place = network.tensors[index];
    return graph.constant(copy_of({&parameters[place.offset], place.rows, place.cols}));
  };
  if (layer.type == LayerType::linear)
    return graph.apply("Gemm", {x, tensor(layer.weights), tensor(layer.bias)},
                       {{"transB", layer.is_transposed ? 0 : 1}});
  if (layer.type == LayerType::activation) return activated(graph, layer, x);
  if (layer.type == LayerType::norm)
    return graph.apply("LayerNormalization", {x, graph.constant(std::vector<float>(layer.width, 1))});
  if (layer.type == LayerType::dropout) return graph.apply("Mul", {x, graph.constant(1 - layer.dropout)});
  throw InputError("the model has a layer that cannot be written as ONNX.");
}

/// The input, and then each layer's output.
std::vector<Value> values_of(Graph& graph, const Network& network, const Parameters& parameters,
                             const Value& x) {
  std::vector values{x};
  for (const Layer& layer : network.layers) {
    const Value y = layer_nodes(graph, network, parameters, layer, values.back());
    values.push_back(layer.skip > 0 ? graph.apply("Add", {y, values[values.size() - layer.skip]}) : y);
  }
  return values;
}

/// Pass k turns each column's k-th sentinel into NaN. Where a column has none, NaN equals nothing.
template <class T>
Value without_sentinels(Graph& graph, const std::vector<Column>& columns, Value x) {
  const std::vector<T> none(columns.size(), NAN);
  std::vector<std::vector<T>> passes;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (columns[j].is_categorical()) continue;
    const GapValues gaps(columns[j]);
    passes.resize(std::max(passes.size(), gaps.values().size()), none);
    for (std::size_t k = 0; k < gaps.values().size(); ++k) passes[k][j] = static_cast<T>(gaps.values()[k]);
  }
  for (const std::vector<T>& sentinels : passes)
    x = graph.apply("Where", {graph.apply("Equal", {x, graph.constant(sentinels)}), graph.constant(none), x});
  return x;
}

Value scaled_rows(Graph& graph, const Schema& schema) {
  std::vector<double> origins;
  for (const Column& column : schema.columns) origins.push_back(column.origin);
  const bool is_wide = std::ranges::any_of(origins, [](double origin) { return origin != 0; });
  Value x = graph.input("rows", is_wide ? float64 : float32, schema.width);
  x = is_wide ? without_sentinels<double>(graph, schema.columns, x)
              : without_sentinels<float>(graph, schema.columns, x);
  if (is_wide) x = graph.apply("Cast", {graph.apply("Sub", {x, graph.constant(origins)})}, {{"to", float32}});
  return schema.divisor() == 1 ? x : graph.apply("Div", {x, graph.constant(schema.divisor())});
}

/// log(|a| / spread + floor)
Value log_magnitudes(Graph& graph, const Autoencoder& layer, const Value& responses) {
  const Value size =
      graph.apply("Div", {graph.apply("Abs", {responses}), graph.constant(layer.response_spread)});
  return graph.apply("Log", {graph.apply("Add", {size, graph.constant(response_floor)})});
}

/// Of each layer.
struct Stack {
  std::vector<Value> inputs;
  std::vector<Value> features;
};

Stack stack_of(Graph& graph, const Model& model, bool needs_top_features) {
  if (model.correction)
    throw InputError("the correction of batches cannot be written as ONNX. Train without a batch key.");
  Stack stack;
  Value x = scaled_rows(graph, model.schema);
  for (const Autoencoder& layer : model.layers) {
    for (const auto& transform : layer.transforms) x = transform->to_onnx(graph, x);
    const Value inputs = stack.inputs.emplace_back(x);
    const bool is_top = &layer == &model.layers.back();
    if (is_top && !needs_top_features) break;
    const std::vector<Value> values = values_of(graph, encoder_of(layer.network), layer.members[0], inputs);
    x = stack.features.emplace_back(values.back());
    if (is_top) break;
    if (!layer.response_spread.empty()) x = log_magnitudes(graph, layer, values[1]);
    if (const auto relay = static_cast<float>(layer.config.relay); relay > 0)
      x = side_by_side(graph, {x, graph.apply("Mul", {inputs, graph.constant(relay)})});
  }
  return stack;
}

/// A fine-tuned encoder takes all layers' inputs at once.
Value features_of(Graph& graph, const Classifier& classifier) {
  const Stack stack = stack_of(graph, classifier.model, classifier.encoder.empty());
  if (classifier.encoder.empty()) return side_by_side(graph, stack.features);
  return values_of(graph, finetuning::encoder_network(classifier.model), classifier.encoder,
                   side_by_side(graph, stack.inputs))
      .back();
}

/// As in model/bell.h, where −4 √(1 + z² / 4) = −2 √(z² + 4).
Value logits_under_bell(Graph& graph, const Network& network, const Value& outputs) {
  const auto apply = [&](std::string_view operation, const Value& a, const Value& b) {
    return graph.apply(operation, {a, b});
  };
  const std::span positions = std::span(network.positions).subspan(2);
  const Value scale = graph.apply(
      "Exp", {apply("Min", columns_of(graph, outputs, 1, 1), graph.constant(Bell<float>::sharpest))});
  const Value z =
      apply("Mul", apply("Sub", graph.constant(positions), columns_of(graph, outputs, 0, 1)), scale);
  const Value root = graph.apply("Sqrt", {apply("Add", apply("Mul", z, z), graph.constant(4.0F))});
  return apply(
      "Sub",
      apply("Mul", columns_of(graph, outputs, 2, std::ssize(positions)), graph.constant(free_logit_weight)),
      apply("Add", root, root));
}

/// trust · the members' mean + (1 − trust) · log marginal
Value logits_of(Graph& graph, const Model& model, const Ensemble& ensemble) {
  const Value inputs = side_by_side(graph, stack_of(graph, finetuning::encoding_layers(model), false).inputs);
  std::vector<Value> members;
  for (const Parameters& parameters : ensemble.members) {
    const Value outputs = values_of(graph, ensemble.network, parameters, inputs).back();
    members.push_back(ensemble.label.is_number() ? logits_under_bell(graph, ensemble.network, outputs)
                                                 : outputs);
  }
  std::vector<float> rest;
  for (const float share : ensemble.label.shares) rest.push_back((1 - ensemble.trust) * std::log(share));
  return graph.apply("Add",
                     {graph.apply("Mul", {graph.apply("Mean", members), graph.constant(ensemble.trust)}),
                      graph.constant(rest)});
}

std::string as_text(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// What a caller needs in order to make `rows` from a table.
std::map<std::string, std::string> metadata_of(const Model& model) {
  nlohmann::json categories = nlohmann::json::object();
  std::vector<std::string> names = model.schema.names.names;
  for (const Column& column : model.schema.columns) {
    if (model.schema.names.names.empty()) names.push_back(column.name);
    if (column.is_categorical()) categories[column.name] = column.categories;
  }
  return {{"columns", as_text(names)}, {"categories", as_text(categories)}};
}

}  // namespace

std::string to_onnx(const Model& model) {
  Graph graph;
  const Value features = side_by_side(graph, stack_of(graph, model, true).features);
  graph.output("features", features, float32, feature_range(model).count);
  return graph.file(metadata_of(model));
}

std::string to_onnx(const Classifier& classifier) {
  const LinearClassifier& head = classifier.head;
  Graph graph;
  Value scores = classifier.ensemble ? logits_of(graph, classifier.model, *classifier.ensemble)
                                     : graph.apply("Gemm",
                                                   {features_of(graph, classifier),
                                                    graph.constant(head.weights), graph.constant(head.bias)},
                                                   {{"transB", 1}});
  const Value best = graph.apply("ArgMax", {scores}, {{"axis", 1}, {"keepdims", 0}});
  // σ(s) / Σ σ(s) = softmax(−softplus(−s))
  if (head.one_vs_rest)
    scores = graph.apply("Neg", {graph.apply("Softplus", {graph.apply("Neg", {scores})})});
  graph.output("probabilities", graph.apply("Softmax", {scores}), float32, head.classes.size());
  graph.output("label", graph.apply("Gather", {graph.constant(head.classes), best}), text, {});
  auto metadata = metadata_of(classifier.model);
  metadata["classes"] = as_text(head.classes);
  return graph.file(metadata);
}

std::string to_onnx(const Regressor& regressor) {
  const Ensemble& ensemble = *regressor.ensemble;
  Graph graph;
  const Value probabilities = graph.apply("Softmax", {logits_of(graph, regressor.model, ensemble)});
  const Value mean =
      graph.apply("Cast", {graph.apply("MatMul", {probabilities, graph.constant(ensemble.label.means)})},
                  {{"to", float64}});
  graph.output("prediction", graph.apply("Add", {mean, graph.constant(std::vector{ensemble.origin})}),
               float64, {});
  return graph.file(metadata_of(regressor.model));
}

}  // namespace cda
