#include "cda/train.h"

#include "cda/error.h"
#include "cda/files.h"
#include "cda/report.h"
#include "cda/text.h"
#include "command.h"
#include "data_flags.h"
#include "pictures.h"
#include "progress.h"
#include "ranks.h"
#include "training_flags.h"

namespace cda::cli {
namespace {

namespace fs = std::filesystem;

/// The arguments that make up a TrainingJob, besides the rows themselves and the options.
struct JobArguments {
  explicit JobArguments(Arguments& arguments) {
    arguments.input({"--target", "CLEAN", "The clean row for each noisy row of DATA, to learn from pairs."},
                    targets);
    arguments.input({"--validate-on", "DATA", "Rows to validate on, in place of holding some out."},
                    validation);
    arguments.input({"--validation-labels", "FILE", "As --labels, for those rows. --label serves both sets."},
                    validation_labels);
    arguments.input({"--validation-target", "CLEAN", "As --target, for those rows."}, validation_targets);
    arguments.input(
        {"--init-from", "MODEL", "Go on from this model, whose options stand in for the preset's."}, start);
    arguments.input(
        {"--config", "FILE", R"(JSON of options, with a list of each layer's own under "layers".)"}, config);
    arguments.value({"--layers", "N", "Stack this many layers, all with the same options."},
                    [this](const std::string& text) { layers = text; });
    add_patch_flag(arguments, patch);
  }

  /// Nothing where each picture is to be a row, as any option that patches lack implies.
  std::optional<PatchJob> read_patches(const DataArgument& source, const Options& options) const {
    const bool needs_rows =
        layers || !(validation + validation_labels + validation_targets + start + config).empty();
    if (needs_rows && patch > 0)
      throw InputError("--patch cannot go with layers, validation or --init-from.");
    if (needs_rows || (!patch && !suit_patches(options))) return {};
    std::optional<Pictures> pictures = source.read_for_patches(patch);
    if (!pictures) return {};
    return PatchJob{std::move(*pictures),
                    targets.empty() ? std::nullopt : std::optional(open_pictures(targets)), patch, options};
  }

  TrainingJob read(DataArgument& source, const Options& options) {
    if (!config.empty() && layers)
      throw InputError(R"(--layers and --config both give the layers. Put "layers" in the file.)");
    if (validation.empty() && !(validation_labels.empty() && validation_targets.empty())) {
      throw InputError("--validation-labels and --validation-target need the rows of --validate-on.");
    }
    const std::string json = config.empty() ? text_of({{"layers", layers}}) : read_file(config);
    auto stack = layers_from_json(json, options);
    if (!start.empty()) start_model = load_model(start);
    TrainingJob job{start_model ? source.read_for(*start_model) : source.read(), std::move(stack)};
    if (!targets.empty()) job.targets = source.read_targets(targets, job.data.rows);
    if (!validation.empty()) job.validation = source.read_like(validation, validation_labels);
    if (!validation_targets.empty())
      job.validation_targets = source.read_targets(validation_targets, job.validation->rows);
    job.start = start_model;
    return job;
  }

  std::string targets;
  std::string validation;
  std::string validation_labels;
  std::string validation_targets;
  std::string start;
  std::optional<Model> start_model;
  std::string config;
  std::optional<std::string> layers;
  std::optional<std::size_t> patch;
};

Outcome train_patches(const PatchJob& job, const fs::path& output, const Context& context) {
  const Stopwatch time;
  if (!job.side)
    context.note("these pictures are taken at their own size. For features, give --resize HxW or --patch 0");
  const PatchModel model = train(job, context);
  save(model, output);
  Json json = patch_json(model);
  json.update(Json::object(
      {{"model", output.string()}, {"pictures", job.pictures.count()}, {"seconds", time.seconds()}}));
  return {
      fmt::format("Trained on patches of {} in {}, and saved the model as {}\n",
                  counted(job.pictures.count(), "picture"), duration_text(time.seconds()), output.string()),
      json};
}

Outcome run_train(Arguments& arguments) {
  fs::path output;
  Checkpointing checkpointing;
  std::optional<double> checkpoint_every;
  Options options;
  arguments.output("MODEL", "The model file to write.", output);
  DataArgument source(arguments, {"DATA", "", "The rows to train on"});
  JobArguments job_arguments(arguments);
  arguments.flag("--resume", "Go on from MODEL.checkpoint, or start afresh if there is none.",
                 checkpointing.resume);
  arguments.number({"--checkpoint-every", "SECONDS",
                    fmt::format("The time between checkpoints; {:g} by default. Ctrl-C also saves one.",
                                checkpointing.every_seconds)},
                   checkpoint_every);
  add_training_flags(arguments, options);
  Context context = arguments.parse();
  Ranks ranks(context);

  arguments.require_output(output);
  if (const std::optional<PatchJob> patches = job_arguments.read_patches(source, options)) {
    ranks.dismiss();
    return train_patches(*patches, output, context);
  }
  checkpointing.every_seconds = checkpoint_every.value_or(checkpointing.every_seconds);
  if (!fs::is_other(output)) {  // Nothing can lie beside /dev/null or a pipe.
    checkpointing.path = output.string() + ".checkpoint";
    arguments.require_output(checkpointing.path);
  }

  const Stopwatch time;
  const TrainingJob job = job_arguments.read(source, options);
  const Dataset& data = job.data;
  if (data.table) context.note(data.table->description());
  Trained trained;
  try {
    trained = train(job, context, checkpointing);
  } catch (const Cancelled&) {
    if (!fs::exists(checkpointing.path)) throw;
    throw Cancelled(fmt::format("interrupted. To go on from {}, repeat the command with --resume.",
                                checkpointing.path.string()));
  }
  const Model& model = trained.model;
  save(model, output);
  ranks.dismiss();
  if (!checkpointing.path.empty()) fs::remove(checkpointing.path);

  std::vector<Json> layers;
  for (const Autoencoder& each : model.layers) layers.push_back(Json::parse(to_json(each.config)));
  const Autoencoder& layer = model.layers.back();
  return {fmt::format("Trained {} on {} in {}, and saved the model as {}\n",
                      counted(feature_count(model), "feature"), counted(data.rows.count(), "row"),
                      duration_text(time.seconds()), output.string()),
          Json::object(
              {{"model", output.string()},
               {"rows", data.rows.count()},
               {"inputs", model.input_width()},
               {"features", feature_count(model)},
               {"loss", layer.history.epochs.empty() ? Json() : Json(layer.history.epochs.back().loss)},
               {"kept_epochs", layer.history.kept_epochs.empty() ? Json() : Json(layer.history.kept_epochs)},
               {"steps", trained.steps},
               {"resumed_from_step", trained.resumed_from_step},
               {"ranks", ranks.count()},
               {"seconds", time.seconds()},
               {"options", layers.back()},
               {"layers", layers}})};
}

}  // namespace

Command train_command() {
  return {"Train a model on rows or images, which need no labels",
          "cda train fashion-mnist:train -o model.safetensors\n"
          "cda train images.npy -o model.safetensors --preset paper --noise 0.3,0.1 --units 500,1500\n"
          "cda train cifar10:train -o model.safetensors --layers 2 --validation 0.2",
          run_train};
}

}  // namespace cda::cli
