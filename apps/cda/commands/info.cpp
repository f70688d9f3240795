#include "cda/model.h"
#include "cda/report.h"
#include "cda/table.h"
#include "classifying.h"
#include "command.h"
#include "pictures.h"

namespace cda::cli {
namespace {

std::string as_lines(const std::vector<Fact>& facts) {
  std::string text;
  for (const Fact& fact : facts) text += fmt::format("{:<18}{} ({})\n", fact.name, fact.value, fact.detail);
  return text;
}

std::string describe(const Model& model) {
  std::string text = as_lines(overview(model));
  if (const std::vector<Column>& columns = model.schema.columns; model.schema.is_table())
    text += "\nColumns" + describe_columns(columns) + '\n';
  for (std::size_t i = 0; i < model.layers.size(); ++i) {
    text += model.layers.size() == 1 ? "\nOptions\n" : fmt::format("\nOptions of layer {}\n", i + 1);
    for (const Fact& fact : option_values(model.layers[i].config))
      text += fmt::format("  {:<18} {}\n", fact.name, fact.value);
  }
  return text;
}

Json as_json(const ImageShape& image) {
  return Json::object({{"height", image.height},
                       {"width", image.width},
                       {"channels", image.channels},
                       {"planar", image.planar}});
}

Json as_json(const Autoencoder& layer) {
  std::vector<Json> history;
  for (const Epoch& epoch : layer.history.epochs)
    history.push_back(Json::object({{"stage", epoch.stage},
                                    {"loss", epoch.loss},
                                    {"validation_loss", epoch.validation_loss},
                                    {"validation_error", epoch.validation_error}}));
  return Json::object(
      {{"options", Json::parse(to_json(layer.config))},
       {"history", history},
       {"kept_epochs", layer.history.kept_epochs.empty() ? Json() : Json(layer.history.kept_epochs)}});
}

Outcome run_info(Arguments& arguments) {
  std::string model_path;
  arguments.input({"MODEL", "", "A model from 'cda train', or what 'cda finetune' wrote."}, model_path);
  arguments.parse();

  if (holds_patch_model(model_path)) {
    const PatchModel patches = load_patch_model(model_path);
    return {as_lines(overview(patches)), patch_json(patches)};
  }
  const auto classifier =
      holds_classifier(model_path) ? std::optional(load_classifier(model_path)) : std::nullopt;
  const auto regressor =
      holds_regressor(model_path) ? std::optional(load_regressor(model_path)) : std::nullopt;
  const std::string head = classifier  ? describe_classifier(*classifier)
                           : regressor ? describe_regressor(*regressor)
                                       : "";
  const Model model = classifier ? classifier->model : regressor ? regressor->model : load_model(model_path);
  std::vector<Json> layers;
  for (const Autoencoder& layer : model.layers) layers.push_back(as_json(layer));
  const Json tuned = regressor    ? Json::parse(to_json(regressor->run))
                     : classifier ? classifier_json(*classifier)
                                  : Json();
  return {(head.empty() ? "" : head + "\nPretrained model\n") + describe(model),
          Json::object({{"inputs", model.input_width()},
                        {"features", feature_count(model)},
                        {"parameters", parameter_count(model)},
                        {"image", model.schema.image ? as_json(*model.schema.image) : Json()},
                        {"column_names", model.schema.names.names},
                        {"layers", layers},
                        {regressor ? "regressor" : "classifier", tuned}})};
}

}  // namespace

Command info_command() {
  return {"Show a model's sizes and the options that it was trained with",
          "cda info model.safetensors\n"
          "cda info model.safetensors --json | jq '.layers[0].history.epochs'",
          run_info};
}

}  // namespace cda::cli
