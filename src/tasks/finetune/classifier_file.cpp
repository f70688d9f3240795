#include <fmt/format.h>

#include <algorithm>

#include "cda/features.h"
#include "cda/files.h"
#include "cda/regressor.h"
#include "model/model_file.h"
#include "tasks/finetune/encoder.h"
#include "tasks/finetune/ensemble.h"

namespace cda {

void to_json(nlohmann::json& json, const FinetuneRun& run) {
  json = {
      {"method", to_string(run.method)},
      {"epochs", run.epochs},
      {"batch_size", run.batch_size},
      {"learning_rate", run.learning_rate},
      {"encoder_rate", run.encoder_rate},
      {"dropout", run.dropout},
      {"noise", run.noise},
      {"validation_error", run.validation_error ? nlohmann::json(*run.validation_error) : nlohmann::json()}};
}

void from_json(const nlohmann::json& json, FinetuneRun& run) {
  run = {finetune_method(json.at("method").get<std::string>()),
         json.at("epochs"),
         json.at("batch_size"),
         json.at("learning_rate"),
         json.at("encoder_rate"),
         json.at("dropout"),
         json.at("noise")};
  if (!json.at("validation_error").is_null()) run.validation_error = json["validation_error"];
}

std::string to_json(const FinetuneRun& run) {
  return nlohmann::json(run).dump();
}

std::string serialize(const Classifier& classifier) {
  TensorFile file{.kind = "classifier"};
  put_model(file, classifier.model);
  Matrix bias(1, classifier.head.bias.size());
  std::ranges::copy(classifier.head.bias, bias.data());
  if (!classifier.encoder.empty())
    put_parameters(file, "classifier.", finetuning::encoder_network(classifier.model), classifier.encoder);
  if (classifier.ensemble) finetuning::put_ensemble(file, *classifier.ensemble);
  file.put("classifier.head", classifier.head.weights);
  file.put("classifier.head_bias", bias);
  file.description["classifier"] = {{"classes", classifier.head.classes},
                                    {"one_vs_rest", classifier.head.one_vs_rest},
                                    {"label_type", classifier.label_type},
                                    {"run", classifier.run},
                                    {"candidates", classifier.candidates}};
  return to_bytes(file);
}

Classifier deserialize_classifier(std::string_view bytes, std::string_view name) {
  Classifier classifier;
  read_tensor_file(bytes, name, "classifier", [&](TensorFile& file) {
    const nlohmann::json& json = file.description.at("classifier");
    classifier = {.model = take_model(file),
                  .head = {.classes = json.at("classes"), .one_vs_rest = json.at("one_vs_rest")},
                  .run = json.at("run"),
                  .candidates = json.at("candidates"),
                  .label_type = json.at("label_type")};
    const std::size_t classes = classifier.head.classes.size();
    if (classes == 0) throw Damage("it has no classes");
    if (file.description.contains("ensemble")) {
      classifier.ensemble = finetuning::take_ensemble(file, classifier.model, classifier.run);
      if (classifier.ensemble->label.shares.size() != classes)
        throw Damage("its members do not fit its classes");
      return;
    }
    if (file.tensors.contains("classifier.encoder") && finetuning::has_encoder_network(classifier.model))
      classifier.encoder =
          take_parameters(file, "classifier.", finetuning::encoder_network(classifier.model));
    classifier.head.weights = file.take("classifier.head", classes, feature_range(classifier.model).count);
    const Matrix bias = file.take("classifier.head_bias", 1, classes);
    classifier.head.bias.assign(bias.values().begin(), bias.values().end());
  });
  return classifier;
}

void save(const Classifier& classifier, const std::filesystem::path& path) {
  write_file(path, serialize(classifier));
}

Classifier load_classifier(const std::filesystem::path& path) {
  return deserialize_classifier(read_file(path), fmt::format("'{}'", path.string()));
}

bool holds_classifier(const std::filesystem::path& path) {
  return has_kind(read_file(path), "classifier");
}

std::string serialize(const Regressor& regressor) {
  TensorFile file{.kind = "regressor"};
  put_model(file, regressor.model);
  finetuning::put_ensemble(file, *regressor.ensemble);
  file.description["run"] = regressor.run;
  return to_bytes(file);
}

Regressor deserialize_regressor(std::string_view bytes, std::string_view name) {
  Regressor regressor;
  read_tensor_file(bytes, name, "regressor", [&](TensorFile& file) {
    regressor = {.model = take_model(file), .run = file.description.at("run")};
    regressor.ensemble = finetuning::take_ensemble(file, regressor.model, regressor.run);
    if (!regressor.ensemble->label.is_number()) throw Damage("its label is no quantity");
  });
  return regressor;
}

void save(const Regressor& regressor, const std::filesystem::path& path) {
  write_file(path, serialize(regressor));
}

Regressor load_regressor(const std::filesystem::path& path) {
  return deserialize_regressor(read_file(path), fmt::format("'{}'", path.string()));
}

bool holds_regressor(const std::filesystem::path& path) {
  return has_kind(read_file(path), "regressor");
}

}  // namespace cda
