#include <nlohmann/json.hpp>

#include "cda/classifier.h"
#include "cda/features.h"
#include "onnx/preparing.h"
#include "train/stack.h"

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

/// x Wᵀ + b
Value affine(Graph& graph, const Value& x, const Matrix& weights, std::span<const float> bias) {
  return graph.apply("Gemm", {x, graph.constant(weights), graph.constant(bias)}, {{"transB", 1}});
}

Value features_from(Graph& graph, const Layer& layer, const Value& responses) {
  return graph.apply(layer.config.activation == Activation::sigmoid ? "Sigmoid" : "Relu", {responses});
}

/// log(|a| / spread + floor)
Value log_magnitudes(Graph& graph, const Layer& layer, const Value& responses) {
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
  Stack stack;
  Value x = scaled_rows(graph, model.schema);
  for (const Layer& layer : model.layers) {
    const Value inputs = stack.inputs.emplace_back(prepared(graph, layer.preparation, x));
    const bool is_top = &layer == &model.layers.back();
    if (is_top && !needs_top_features) break;
    const Value responses =
        affine(graph, inputs, layer.parameters.encoder, layer.parameters.hidden_bias.values());
    x = stack.features.emplace_back(features_from(graph, layer, responses));
    if (is_top) break;
    if (!layer.response_spread.empty()) x = log_magnitudes(graph, layer, responses);
    if (const auto relay = static_cast<float>(layer.config.relay); relay > 0)
      x = side_by_side(graph, {x, graph.apply("Mul", {inputs, graph.constant(relay)})});
  }
  return stack;
}

/// A fine-tuned encoder takes all layers' inputs at once.
Value features_of(Graph& graph, const Classifier& classifier) {
  const Stack stack = stack_of(graph, classifier.model, classifier.encoder.empty());
  if (classifier.encoder.empty()) return side_by_side(graph, stack.features);
  const Value responses =
      affine(graph, side_by_side(graph, stack.inputs), classifier.encoder, classifier.hidden_bias.values());
  std::vector<Value> features;
  for (std::int64_t first = 0; const Layer& layer : classifier.model.layers) {
    const auto units = static_cast<std::int64_t>(layer.parameters.encoder.rows());
    features.push_back(features_from(graph, layer, columns_of(graph, responses, first, units)));
    first += units;
  }
  return side_by_side(graph, features);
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
  Value scores = affine(graph, features_of(graph, classifier), head.weights, head.bias);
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

}  // namespace cda
