#pragma once

#include "cda/model.h"
#include "io/onnx.h"

namespace cda::onnx {

/// Declares the graph's input, and returns it on the model's scale.
Value scaled_rows(Graph& graph, const Schema& schema);

/// The network's inputs, as `prepare` makes them.
Value prepared(Graph& graph, const Preparation& preparation, Value x);

}  // namespace cda::onnx
