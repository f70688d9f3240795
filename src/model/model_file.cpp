#include "model/model_file.h"

#include <fmt/format.h>

#include "cda/files.h"
#include "model/config.h"
#include "model/parameters.h"
#include "model/schema_file.h"

namespace cda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Coding, classes, mean, spread, lows, highs, whole)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Preparation, width, contrast_gain, typical_contrast, pepper, salt, codings,
                                   typical_total, size_factors)

void to_json(nlohmann::json& json, const Epoch& epoch) {
  json = {{"stage", epoch.stage}, {"loss", epoch.loss}};
  if (epoch.validation_loss) json["validation_loss"] = *epoch.validation_loss;
  if (epoch.validation_error) json["validation_error"] = *epoch.validation_error;
}

void from_json(const nlohmann::json& json, Epoch& epoch) {
  epoch = {json.at("stage"), json.at("loss")};
  if (json.contains("validation_loss")) epoch.validation_loss = json["validation_loss"];
  if (json.contains("validation_error")) epoch.validation_error = json["validation_error"];
}

namespace {

using Json = nlohmann::json;

std::string layer_prefix(std::size_t index) {
  return fmt::format("layers.{}.", index);
}

Json put_outline(TensorFile& file, const std::string& prefix, const Prior& outline) {
  if (outline.mean.empty()) return nullptr;
  file.put(prefix + "mean", outline.mean);
  file.put(prefix + "axes", outline.axes);
  file.put(prefix + "shares", outline.shares);
  file.put(prefix + "centres", outline.centres);
  file.put(prefix + "factors", outline.factors);
  file.put(prefix + "lowest", outline.lowest);
  file.put(prefix + "highest", outline.highest);
  return {{"clusters", outline.centres.rows()}, {"axes", outline.axes.rows()}};
}

Prior take_outline(TensorFile& file, const std::string& prefix, const Json& json, std::size_t width) {
  const std::size_t clusters = json.at("clusters");
  const std::size_t axes = json.at("axes");
  if (clusters == 0 || axes == 0) throw Damage("its outline is empty");
  return {.mean = file.take(prefix + "mean", 1, width),
          .axes = file.take(prefix + "axes", axes, width),
          .shares = file.take(prefix + "shares", 1, clusters),
          .centres = file.take(prefix + "centres", clusters, axes),
          .factors = file.take(prefix + "factors", clusters * axes, axes),
          .lowest = file.take(prefix + "lowest", 1, width),
          .highest = file.take(prefix + "highest", 1, width)};
}

Json put_layer(TensorFile& file, const std::string& prefix, const Layer& layer) {
  put_parameters(file, prefix, layer.parameters);
  file.put(prefix + "mean", layer.preparation.mean);
  file.put(prefix + "spread", layer.preparation.spread);
  file.put(prefix + "basis", layer.preparation.basis);
  file.put(prefix + "gain", layer.preparation.gain);
  file.put(prefix + "response_spread", layer.response_spread);
  return {{"config", Json::parse(to_json(layer.config))},
          {"preparation", layer.preparation},
          {"history", layer.history},
          {"earlier_epochs", layer.earlier_epochs},
          {"kept_epochs", layer.kept_epochs},
          {"steps", layer.steps},
          {"passes", layer.passes},
          {"outline", put_outline(file, prefix + "outline.", layer.outline)},
          {"is_paired", layer.is_paired}};
}

Config read_config(const Json& json, std::size_t width) {
  try {
    Config config = overridden({}, options_from_json(json.dump()));
    validate(config, width);
    return config;
  } catch (const InputError& error) {
    throw Damage(fmt::format("its options are wrong ({})", error.what()));
  }
}

void require_sound_codings(const Preparation& preparation, const Config& config) {
  const auto is_sound = [](const Coding& coding) {
    return coding.classes >= 1 && coding.classes <= 1'000'000 && coding.lows.size() == coding.highs.size() &&
           (coding.lows.empty() || coding.lows.size() == coding.classes);
  };
  if (preparation.codings.size() != (config.loss == Loss::by_column ? preparation.width : 0) ||
      !std::ranges::all_of(preparation.codings, is_sound)) {
    throw Damage("its columns do not fit its width");
  }
}

Layer take_layer(TensorFile& file, const std::string& prefix, const Json& json) {
  Layer layer{.preparation = json.at("preparation"),
              .history = json.at("history"),
              .earlier_epochs = json.at("earlier_epochs"),
              .kept_epochs = json.at("kept_epochs"),
              .steps = json.at("steps"),
              .passes = json.at("passes"),
              .is_paired = json.at("is_paired")};
  Preparation& preparation = layer.preparation;
  const std::size_t width = preparation.width;
  if (width == 0) throw Damage("a layer has no inputs");
  layer.config = read_config(json.at("config"), width);
  require_sound_codings(preparation, layer.config);
  const Config& config = layer.config;
  const bool has_gain = config.components > 0 || config.even_contrast;
  if (config.components > width || (preparation.typical_total > 0) != (config.loss == Loss::multinomial) ||
      (preparation.contrast_gain != 0 && !config.even_contrast)) {
    throw Damage("its preparation does not fit its options");
  }
  preparation.mean = file.take(prefix + "mean", has_gain || config.standardize ? 1 : 0, width);
  preparation.spread = file.take(prefix + "spread", config.standardize ? 1 : 0, width);
  preparation.basis = file.take(prefix + "basis", config.components, width);
  const std::size_t inputs = preparation.output_width();
  preparation.gain = file.take(prefix + "gain", has_gain ? 1 : 0, inputs);

  const std::size_t units = total_units(layer.config);
  layer.parameters = {
      .encoder = file.take(prefix + "encoder", units, inputs),
      .decoder = file.take(prefix + "decoder", layer.config.tied ? 0 : units, inputs),
      .hidden_bias = file.take(prefix + "hidden_bias", 1, units),
      .visible_bias = file.take(prefix + "visible_bias", decoder_count(layer.config), inputs)};
  if (!all_finite(layer.parameters)) throw Damage("its weights are not finite");
  layer.response_spread = file.take_if_present(prefix + "response_spread", 1, units);
  if (const Json& outline = json.at("outline"); !outline.is_null())
    layer.outline = take_outline(file, prefix + "outline.", outline, width);
  if (!layer.kept_epochs.empty() && layer.kept_epochs.size() != layer.config.epochs.size()) {
    throw Damage("its kept epochs do not fit its stages");
  }
  return layer;
}

Json put_detector(TensorFile& file, const Detector& detector) {
  file.put("detector.scales", detector.scales);
  file.put("detector.scores", detector.scores);
  return {{"layer", detector.layer ? put_layer(file, "detector.", *detector.layer) : Json()},
          {"rows", detector.scores.cols()},
          {"held_out", detector.held_out}};
}

Detector take_detector(TensorFile& file, const Json& json, const Layer& first) {
  Detector detector{.held_out = json.at("held_out")};
  if (!json.at("layer").is_null()) detector.layer = take_layer(file, "detector.", json["layer"]);
  const Layer& layer = detector.layer ? *detector.layer : first;
  detector.scales = file.take("detector.scales", 1, layer.config.noise.size());
  detector.scores = file.take("detector.scores", 1, json.at("rows"));
  if (layer.preparation.width != first.preparation.width ||
      !(std::ranges::min(detector.scales.values()) > 0) ||
      !std::ranges::is_sorted(detector.scores.values())) {
    throw Damage("what its anomaly scores are made with is wrong");
  }
  return detector;
}

}  // namespace

void put_parameters(TensorFile& file, const std::string& prefix, const Parameters& parameters) {
  for_each_tensor([&](const char* name, const Matrix& tensor) { file.put(prefix + name, tensor); },
                  parameters);
}

void put_model(TensorFile& file, const Model& model) {
  Json& json = file.description;
  for (std::size_t i = 0; i < model.layers.size(); ++i) {
    json["layers"].push_back(put_layer(file, layer_prefix(i), model.layers[i]));
  }
  put_schema(json, model.schema);
  json["examples"] = model.examples.rows();
  file.put("examples", model.examples);
  if (model.detector) json["detector"] = put_detector(file, *model.detector);
}

Model take_model(TensorFile& file) {
  const Json& json = file.description;
  Model model;
  for (const Json& layer : json.at("layers")) {
    model.layers.push_back(take_layer(file, layer_prefix(model.layers.size()), layer));
  }
  for (std::size_t i = 1; i < model.layers.size(); ++i) {
    const Layer& below = model.layers[i - 1];
    if (model.layers[i].preparation.width != handed_up_width(below.config, below.preparation.width) ||
        (below.config.activation == Activation::thresholded && below.response_spread.empty())) {
      throw Damage("its layers do not fit");
    }
  }
  if (model.layers.empty()) throw Damage("it has no layers");
  model.schema = take_schema(json);
  model.examples = file.take("examples", json.at("examples"), model.schema.width);
  if (json.contains("detector")) model.detector = take_detector(file, json["detector"], model.layers.front());
  return model;
}

std::string serialize(const Model& model) {
  TensorFile file{.kind = "model"};
  put_model(file, model);
  return to_bytes(file);
}

Model deserialize_model(std::string_view bytes, std::string_view name) {
  Model model;
  read_tensor_file(bytes, name, "model", [&](TensorFile& file) { model = take_model(file); });
  return model;
}

void save(const Model& model, const std::filesystem::path& path) {
  write_file(path, serialize(model));
}

Model load_model(const std::filesystem::path& path) {
  return deserialize_model(read_file(path), fmt::format("'{}'", path.string()));
}

}  // namespace cda
