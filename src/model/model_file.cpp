#include "model/model_file.h"

#include <fmt/format.h>

#include "cda/files.h"
#include "core/product.h"
#include "model/autoencoder.h"
#include "model/cells_file.h"
#include "model/config.h"
#include "model/network.h"
#include "model/schema_file.h"
#include "model/transform.h"
#include "model/transforms/cell_coding.h"

namespace cda {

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

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StructuralGap, column, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trust, network, gaussian, doubt)

void to_json(nlohmann::json& json, const ColumnFit& fit) {
  json = {{"known", fit.known},       {"cells", fit.cells}, {"error", fit.error},
          {"baseline", fit.baseline}, {"trust", fit.trust}, {"gaussian_width", fit.gaussian_width}};
  if (fit.structural) json["structural"] = *fit.structural;
}

void from_json(const nlohmann::json& json, ColumnFit& fit) {
  fit = {json.at("known"),    json.at("cells"), json.at("error"),
         json.at("baseline"), json.at("trust"), json.at("gaussian_width")};
  if (json.contains("structural")) fit.structural = json["structural"].get<StructuralGap>();
}

namespace {

using Json = nlohmann::json;

constexpr std::size_t most_columns = 1 << 28;

std::string layer_prefix(std::size_t index) {
  return fmt::format("layers.{}.", index);
}

Json put_prior(TensorFile& file, const std::string& prefix, const Prior& prior) {
  if (prior.mean.empty()) return nullptr;
  file.put(prefix + "mean", prior.mean);
  file.put(prefix + "axes", prior.axes);
  file.put(prefix + "shares", prior.shares);
  file.put(prefix + "centres", prior.centres);
  file.put(prefix + "factors", prior.factors);
  file.put(prefix + "lowest", prior.lowest);
  file.put(prefix + "highest", prior.highest);
  return {{"clusters", prior.centres.rows()}, {"axes", prior.axes.rows()}};
}

Prior take_prior(TensorFile& file, const std::string& prefix, const Json& json, std::size_t width) {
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

Json put_layer(TensorFile& file, const std::string& prefix, const Autoencoder& layer) {
  for (std::size_t k = 0; k < layer.members.size(); ++k)
    put_parameters(file, member_prefix(prefix, k), layer.network, layer.members[k]);
  file.put(prefix + "response_spread", layer.response_spread);
  Json fields{{"width", layer.width}, {"pepper", layer.pepper}, {"salt", layer.salt}, {"contrast_gain", 0}};
  const std::vector<std::string> transforms = save_transforms(layer.transforms, {file, prefix, fields});
  const History& history = layer.history;
  return {{"config", Json::parse(to_json(layer.config))},
          {"transforms", transforms},
          {"preparation", fields},
          {"history", history.epochs},
          {"earlier_epochs", history.earlier_epochs},
          {"kept_epochs", history.kept_epochs},
          {"steps", history.steps},
          {"passes", history.passes},
          {"outline", put_prior(file, prefix + "outline.", layer.prior)},
          {"is_paired", layer.is_paired}};
}

Config read_config(const Json& json, std::size_t width) {
  try {
    Config config = config_from_json(json.dump());
    validate(config, width);
    return config;
  } catch (const InputError& error) {
    throw Damage(fmt::format("its options are wrong ({})", error.what()));
  }
}

Autoencoder take_layer(TensorFile& file, const std::string& prefix, const Json& json) {
  Json fields = json.at("preparation");
  const std::size_t width = fields.at("width");
  if (width == 0 || width > most_columns) throw Damage("a layer has no inputs, or too many");
  Autoencoder layer{.config = read_config(json.at("config"), width),
                    .width = width,
                    .pepper = fields.at("pepper"),
                    .salt = fields.at("salt"),
                    .history = {json.at("history"), json.at("earlier_epochs"), json.at("kept_epochs"),
                                json.at("steps"), json.at("passes")},
                    .is_paired = json.at("is_paired")};
  const Config& config = layer.config;
  const Json& names = json.at("transforms");
  layer.transforms = load_transforms(names, {file, prefix, fields}, width);
  if ((names == Json{"columns"}) != (config.loss == Loss::by_column) ||
      (names == Json{"cells"}) != (config.loss == Loss::conditional) ||
      (names == Json{"genes"}) != (config.loss == Loss::negative_binomial) ||
      (names == Json{"log-counts"}) != (config.loss == Loss::multinomial))
    throw Damage("its transforms do not fit its options");
  lay_out(layer);
  for (std::size_t k = 0; k < config.members; ++k) {
    layer.members.push_back(take_parameters(file, member_prefix(prefix, k), layer.network));
    if (!all_finite(layer.members.back())) throw Damage("its weights are not finite");
  }
  layer.response_spread = file.take_if_present(prefix + "response_spread", 1, total_units(config));
  if (const Json& prior = json.at("outline"); !prior.is_null())
    layer.prior = take_prior(file, prefix + "outline.", prior, width);
  if (!layer.history.kept_epochs.empty() && layer.history.kept_epochs.size() != config.epochs.size())
    throw Damage("its kept epochs do not fit its stages");
  return layer;
}

void take_column_fits(TensorFile& file, Model& model) {
  model.column_fits = file.description.at("column_fits");
  const Autoencoder& first = model.layers.front();
  const auto* coding = find_transform<CellCoding>(first.transforms);
  if (coding == nullptr || model.column_fits.size() != first.width)
    throw Damage("its figures do not fit its columns");
  std::size_t width = 0;
  for (std::size_t j = 0; const ColumnFit& fit : model.column_fits) {
    const Marginal& marginal = coding->marginals[j++];
    if (fit.gaussian_width > (marginal.is_number() ? 1 : marginal.shares.size()) ||
        (fit.structural && fit.structural->column >= first.width))
      throw Damage("its figures do not fit its columns");
    width += fit.gaussian_width;
  }
  for (std::size_t k = 0; width > 0 && k < first.members.size(); ++k)
    model.gaussians.push_back(file.take(member_prefix("", k) + "gaussian", width + 1, width));
}

Json put_detector(TensorFile& file, const Detector& detector) {
  file.put("detector.scales", detector.scales);
  file.put("detector.scores", detector.scores);
  std::vector<std::size_t> clusters;
  for (const Bulk& bulk : detector.bulks) {
    const std::string prefix = member_prefix("detector.", clusters.size());
    file.put(prefix + "whitening", bulk.whitening);
    file.put(prefix + "centres", bulk.centres);
    file.put(prefix + "shares", bulk.shares);
    clusters.push_back(bulk.centres.rows());
  }
  return {{"layer", detector.layer ? put_layer(file, "detector.", *detector.layer) : Json()},
          {"rows", detector.scores.cols()},
          {"clusters", clusters},
          {"held_out", detector.held_out}};
}

Detector take_detector(TensorFile& file, const Json& json, const Autoencoder& first) {
  Detector detector{.held_out = json.at("held_out")};
  if (!json.at("layer").is_null()) detector.layer = take_layer(file, "detector.", json["layer"]);
  const Autoencoder& layer = detector.layer ? *detector.layer : first;
  const auto* coding = find_transform<CellCoding>(layer.transforms);
  const std::size_t numbers =
      coding == nullptr ? 0 : std::ranges::count_if(coding->marginals, &Marginal::varies);
  for (const std::size_t clusters : json.at("clusters")) {
    const std::string prefix = member_prefix("detector.", detector.bulks.size());
    if (clusters == 0 || numbers == 0 || json["clusters"].size() != layer.members.size())
      throw Damage("its clusters do not fit its members");
    detector.bulks.push_back({file.take_if_present(prefix + "whitening", numbers, numbers),
                              file.take(prefix + "centres", clusters, numbers),
                              file.take(prefix + "shares", 1, clusters)});
  }
  detector.scales = file.take("detector.scales", 1, coding != nullptr ? 4 : layer.config.noise.size());
  detector.scores = file.take("detector.scores", 1, json.at("rows"));
  if (layer.width != first.width || !(std::ranges::min(detector.scales.values()) > 0) ||
      !std::ranges::is_sorted(detector.scores.values())) {
    throw Damage("what its anomaly scores are made with is wrong");
  }
  return detector;
}

}  // namespace

std::string member_prefix(const std::string& prefix, std::size_t member) {
  return member == 0 ? prefix : fmt::format("{}members.{}.", prefix, member);
}

void put_parameters(TensorFile& file, const std::string& prefix, const Network& network,
                    const Parameters& parameters) {
  for (const Tensor& tensor : network.tensors) {
    file.put(prefix + tensor.name, copy_of({&parameters[tensor.offset], tensor.rows, tensor.cols}));
  }
}

Parameters take_parameters(TensorFile& file, const std::string& prefix, const Network& network) {
  Parameters parameters;
  for (const Tensor& tensor : network.tensors) {
    const Matrix values = file.take(prefix + tensor.name, tensor.rows, tensor.cols);
    parameters.resize(
        tensor.offset);  // Only now, so that a damaged file gets no more memory than it has values.
    parameters.insert(parameters.end(), values.values().begin(), values.values().end());
  }
  return parameters;
}

void put_model(TensorFile& file, const Model& model) {
  Json& json = file.description;
  for (std::size_t i = 0; i < model.layers.size(); ++i) {
    json["layers"].push_back(put_layer(file, layer_prefix(i), model.layers[i]));
  }
  put_schema(json, model.schema);
  json["examples"] = model.examples.rows();
  file.put("examples", model.examples);
  if (!model.column_fits.empty()) json["column_fits"] = model.column_fits;
  for (std::size_t k = 0; k < model.gaussians.size(); ++k)
    file.put(member_prefix("", k) + "gaussian", model.gaussians[k]);
  if (model.detector) json["detector"] = put_detector(file, *model.detector);
  put_cell_parts(file, model);
}

Model take_model(TensorFile& file) {
  const Json& json = file.description;
  Model model;
  for (const Json& layer : json.at("layers")) {
    model.layers.push_back(take_layer(file, layer_prefix(model.layers.size()), layer));
  }
  for (std::size_t i = 1; i < model.layers.size(); ++i) {
    const Autoencoder& below = model.layers[i - 1];
    if (model.layers[i].width != handed_up_width(below.config, below.network.inputs) ||
        (hands_up_magnitudes(below.config) && below.response_spread.empty())) {
      throw Damage("its layers do not fit");
    }
  }
  if (model.layers.empty()) throw Damage("it has no layers");
  model.schema = take_schema(json);
  model.examples = file.take("examples", json.at("examples"), model.schema.width);
  if (json.contains("column_fits")) take_column_fits(file, model);
  if (json.contains("detector")) model.detector = take_detector(file, json["detector"], model.layers.front());
  take_cell_parts(file, model);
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
