#include "cda/train.h"

#include "cda/error.h"
#include "command.h"
#include "data_flags.h"
#include "progress.h"
#include "report/summary.h"
#include "training_flags.h"

namespace cda::cli {
namespace {

namespace fs = std::filesystem;

Outcome run(Arguments& arguments) {
  fs::path output;
  Checkpointing checkpointing;
  std::optional<double> checkpoint_every;
  Options options;
  arguments.output("MODEL", "The model file to write.", output);
  DataArgument source(arguments, {"DATA", "", "The rows to train on"});
  arguments.flag("--resume", "Go on from MODEL.checkpoint, or start afresh if there is none.",
                 checkpointing.resume);
  arguments.number({"--checkpoint-every", "SECONDS",
                    fmt::format("The time between checkpoints; {:g} by default. Ctrl-C also saves one.",
                                checkpointing.every_seconds)},
                   checkpoint_every);
  add_training_flags(arguments, options);
  const Context context = arguments.parse();

  arguments.require_output(output);
  checkpointing.every_seconds = checkpoint_every.value_or(checkpointing.every_seconds);
  if (!fs::is_other(output)) {  // Nothing can lie beside /dev/null or a pipe.
    checkpointing.path = output.string() + ".checkpoint";
    arguments.require_output(checkpointing.path);
  }
  if (!checkpointing.resume && fs::exists(checkpointing.path)) {
    context.note(fmt::format("Starting afresh, although {} exists; --resume would go on from it.",
                             checkpointing.path.string()));
  }

  const Stopwatch time;
  const Dataset data = source.read();
  Trained trained;
  try {
    trained = train(data.rows, options, context, checkpointing);
  } catch (const Cancelled&) {
    if (!fs::exists(checkpointing.path)) throw;
    throw Cancelled(fmt::format("interrupted. To go on from {}, repeat the command with --resume.",
                                checkpointing.path.string()));
  }
  Model& model = trained.model;
  model.column_names = data.column_names;
  save(model, output);
  if (!checkpointing.path.empty()) fs::remove(checkpointing.path);

  const Layer& layer = model.layers.back();
  return {fmt::format("Trained {} on {} in {}, and saved the model as {}\n",
                      counted(feature_count(model), "feature"), counted(data.rows.count(), "row"),
                      duration_text(time.seconds()), output.string()),
          Json::object({{"model", output.string()},
                        {"rows", data.rows.count()},
                        {"inputs", model.input_width()},
                        {"features", feature_count(model)},
                        {"loss", layer.history.empty() ? Json() : layer.history.back().loss},
                        {"steps", trained.steps},
                        {"resumed_from_step", trained.resumed_from_step},
                        {"ranks", 1},
                        {"seconds", time.seconds()},
                        {"options", Json::verbatim(to_json(layer.config))}})};
}

}  // namespace

Command train_command() {
  return {"Train a model on rows or images, which need no labels",
          "cda train fashion-mnist:train -o model.safetensors\n"
          "cda train images.npy -o model.safetensors --preset paper --noise 0.3,0.1 --units 500,1500",
          run};
}

}  // namespace cda::cli
