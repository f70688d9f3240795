#include "io/onnx.h"

#include <fmt/format.h>

#include <protozero/pbf_writer.hpp>

#include "cda/error.h"

namespace cda::onnx {
namespace {

using Writer = protozero::pbf_writer;

// The numbers of the fields in onnx.proto, message by message.
// clang-format off
namespace of_model { enum { ir_version = 1, producer_name, producer_version, graph = 7, opset_import, metadata = 14 }; }
namespace of_opset { enum { version = 2 }; }
namespace of_entry { enum { key = 1, value }; }
namespace of_graph { enum { node = 1, name, initializer = 5, input = 11, output }; }
namespace of_node { enum { input = 1, output, op_type = 4, attribute }; }
namespace of_attribute { enum { name = 1, integer = 3, integers = 8, type = 20 }; }
namespace of_tensor { enum { dims = 1, data_type, string_data = 6, name = 8, raw_data }; }
namespace of_port { enum { name = 1, type }; }
namespace of_type { enum { tensor_type = 1 }; }
namespace of_tensor_type { enum { elem_type = 1, shape }; }
namespace of_shape { enum { dim = 1 }; }
namespace of_dim { enum { value = 1, param }; }
// clang-format on

constexpr int ir_version = 8;
constexpr int operator_set = 17;
constexpr int type_of_integer = 2;
constexpr int type_of_integers = 7;

void write_port(Writer port, const std::string& name, Element element, std::optional<std::size_t> width) {
  port.add_string(of_port::name, name);
  Writer type(port, of_port::type);
  Writer tensor(type, of_type::tensor_type);
  tensor.add_int64(of_tensor_type::elem_type, element);
  Writer shape(tensor, of_tensor_type::shape);
  Writer(shape, of_shape::dim).add_string(of_dim::param, "count");
  if (width) Writer(shape, of_shape::dim).add_uint64(of_dim::value, *width);
}

}  // namespace

Value Graph::input(const std::string& name, Element element, std::size_t width) {
  Writer graph(message_);
  write_port({graph, of_graph::input}, name, element, width);
  return name;
}

void Graph::output(const std::string& name, const Value& value, Element element,
                   std::optional<std::size_t> width) {
  add_node("Identity", {value}, name, {});
  Writer graph(message_);
  write_port({graph, of_graph::output}, name, element, width);
}

Value Graph::constant(float scalar) {
  return add_constant(float32, {}, std::as_bytes(std::span(&scalar, 1)));
}

Value Graph::constant(const Matrix& matrix) {
  return add_constant(float32, {matrix.rows(), matrix.cols()}, std::as_bytes(matrix.values()));
}

Value Graph::constant(std::span<const float> values) {
  return add_constant(float32, {values.size()}, std::as_bytes(values));
}

Value Graph::constant(std::span<const double> values) {
  return add_constant(float64, {values.size()}, std::as_bytes(values));
}

Value Graph::constant(std::span<const std::int64_t> values) {
  return add_constant(int64, {values.size()}, std::as_bytes(values));
}

Value Graph::constant(std::span<const std::string> texts) {
  return add_constant(text, {texts.size()}, {}, texts);
}

Value Graph::apply(std::string_view operation, const std::vector<Value>& inputs,
                   const Attributes& attributes) {
  Value result = fmt::format("{}_{}", operation, ++values_);
  add_node(operation, inputs, result, attributes);
  return result;
}

std::string Graph::file(const std::map<std::string, std::string>& metadata) const {
  std::string bytes;
  Writer model(bytes);
  model.add_int64(of_model::ir_version, ir_version);
  model.add_string(of_model::producer_name, "cda");
  model.add_string(of_model::producer_version, CDA_VERSION);
  Writer(model, of_model::opset_import).add_int64(of_opset::version, operator_set);
  for (const auto& [key, value] : metadata) {
    Writer entry(model, of_model::metadata);
    entry.add_string(of_entry::key, key);
    entry.add_string(of_entry::value, value);
  }
  std::string name;
  Writer(name).add_string(of_graph::name, "cda");
  model.add_bytes_vectored(of_model::graph, name, message_);
  return bytes;
}

Value Graph::add_constant(Element element, const std::vector<std::size_t>& shape,
                          std::span<const std::byte> bytes, std::span<const std::string> texts) {
  if (message_.size() + bytes.size() > 2'000'000'000)
    throw InputError("the weights take over 2 GB, the limit of an ONNX file. Load the model file itself.");
  Value name = fmt::format("constant_{}", ++values_);
  Writer graph(message_);
  Writer tensor(graph, of_graph::initializer);
  for (const std::size_t size : shape) tensor.add_uint64(of_tensor::dims, size);
  tensor.add_int64(of_tensor::data_type, element);
  tensor.add_string(of_tensor::name, name);
  for (const std::string& item : texts) tensor.add_string(of_tensor::string_data, item);
  if (element != text)
    tensor.add_bytes(of_tensor::raw_data, reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return name;
}

void Graph::add_node(std::string_view operation, const std::vector<Value>& inputs, const Value& output,
                     const Attributes& attributes) {
  Writer graph(message_);
  Writer node(graph, of_graph::node);
  for (const Value& value : inputs) node.add_string(of_node::input, value);
  node.add_string(of_node::output, output);
  node.add_string(of_node::op_type, operation.data(), operation.size());
  for (const auto& [name, value] : attributes) {
    Writer attribute(node, of_node::attribute);
    attribute.add_string(of_attribute::name, name);
    if (const auto* list = std::get_if<Integers>(&value)) {
      attribute.add_int32(of_attribute::type, type_of_integers);
      for (const std::int64_t item : *list) attribute.add_int64(of_attribute::integers, item);
    } else {
      attribute.add_int32(of_attribute::type, type_of_integer);
      attribute.add_int64(of_attribute::integer, std::get<std::int64_t>(value));
    }
  }
}

}  // namespace cda::onnx
