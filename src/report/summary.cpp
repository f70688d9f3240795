#include "cda/report.h"
#include "cda/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace cda {
namespace {

std::string as_typed(const nlohmann::json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_array()) return value.dump();
  const std::string list = value.dump();
  return list.substr(1, list.size() - 2);  // Without its brackets.
}

std::string describe_inputs(const Model& model) {
  if (!model.schema.image) return "columns";
  const ImageShape& image = *model.schema.image;
  const std::string size = fmt::format("{} × {}", image.height, image.width);
  return image.channels == 1 ? size + " pixels" : fmt::format("{}, {} channels", size, image.channels);
}

}  // namespace

std::size_t feature_count(const Model& model) {
  std::size_t count = 0;
  for (const Autoencoder& layer : model.layers) count += layer.network.units();
  return count;
}

std::size_t parameter_count(const Model& model) {
  std::size_t count = 0;
  for (const Autoencoder& layer : model.layers) {
    for (const Tensor& tensor : layer.network.tensors)
      count += tensor.rate > 0 ? tensor.size() * layer.members.size() : 0;
  }
  return count;
}

std::vector<Fact> overview(const Model& model) {
  std::size_t blocks = 0;
  std::size_t stages = 0;
  std::size_t epochs = 0;
  for (const Autoencoder& layer : model.layers) {
    blocks += layer.config.units.size();
    stages += layer.history.epochs.empty() ? 0 : layer.history.epochs.back().stage;
    epochs += layer.history.epochs.size();
  }
  const Autoencoder& last = model.layers.back();
  std::vector<Fact> facts{
      {"Inputs", with_commas(model.input_width()), describe_inputs(model)},
      {"Features", with_commas(feature_count(model)), "in " + counted(blocks, "block")},
      {"Parameters", with_commas(parameter_count(model)),
       last.config.tied ? "tied weights" : "untied weights"},
      {"Epochs", with_commas(epochs), epochs == 0 ? "untrained" : "in " + counted(stages, "stage")}};
  if (!last.history.epochs.empty()) {
    facts.push_back({"Loss", fmt::format("{:.5g}", last.history.epochs.back().loss), "in the last epoch"});
  }
  return facts;
}

std::vector<Fact> option_values(const Config& config) {
  const auto values = nlohmann::json::parse(to_json(config));
  std::vector<Fact> facts;
  for (const OptionInfo& option : describe_options()) {
    facts.push_back({hyphenated(option.name), as_typed(values.at(option.name)), option.help});
  }
  return facts;
}

}  // namespace cda
