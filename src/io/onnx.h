#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cda/matrix.h"

namespace cda::onnx {

/// The name of a tensor in a graph.
using Value = std::string;
using Integers = std::vector<std::int64_t>;
using Attributes = std::map<std::string, std::variant<std::int64_t, Integers>>;

/// With ONNX's own numbers.
enum Element : std::int64_t { float32 = 1, int64 = 7, text = 8, float64 = 11 };

/// Writes an ONNX file of operator set 17, node by node.
class Graph {
 public:
  /// Inputs and outputs have any number of rows, each of `width` values or else of one.
  Value input(const std::string& name, Element element, std::size_t width);
  void output(const std::string& name, const Value& value, Element element, std::optional<std::size_t> width);

  Value constant(float scalar);
  Value constant(const Matrix& matrix);
  Value constant(std::span<const float> values);
  Value constant(std::span<const double> values);
  Value constant(std::span<const std::int64_t> values);
  Value constant(std::span<const std::string> texts);

  Value apply(std::string_view operation, const std::vector<Value>& inputs,
              const Attributes& attributes = {});

  std::string file(const std::map<std::string, std::string>& metadata) const;

 private:
  Value add_constant(Element element, const std::vector<std::size_t>& shape, std::span<const std::byte> bytes,
                     std::span<const std::string> texts = {});
  void add_node(std::string_view operation, const std::vector<Value>& inputs, const Value& output,
                const Attributes& attributes);

  std::string message_;  ///< The GraphProto so far. Protocol buffers take fields in any order.
  std::size_t values_ = 0;
};

}  // namespace cda::onnx
