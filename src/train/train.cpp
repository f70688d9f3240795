#include "cda/train.h"

#include <fmt/core.h>

#include "base/threads.h"
#include "cda/error.h"
#include "train/checkpointer.h"
#include "train/stage_runner.h"
#include "train/start.h"

namespace cda {
namespace {

void run_stage(Snapshot& snapshot, const Examples& examples, Checkpointer& checkpointer,
               const Context& context) {
  StageRunner runner(snapshot, examples, false, context);
  const auto save = [&] {
    runner.store();
    checkpointer.save(snapshot);
  };
  try {
    while (!runner.finished()) {
      runner.finish_epoch([&](const Progress& progress) {
        if (checkpointer.due()) save();
        context.report(progress);
      });
    }
  } catch (const Cancelled&) {
    if (checkpointer.enabled()) save();
    throw;
  }
  runner.store();
}

}  // namespace

Trained train(const Rows& rows, const Options& options, const Context& context,
              const Checkpointing& checkpointing) {
  const ThreadLimit limit(context.threads);
  const Config config = choose_config(options, rows, context);
  Checkpointer checkpointer(checkpointing, rows);
  std::optional<Snapshot> resumed = checkpointer.load(config);
  Snapshot snapshot = resumed ? std::move(*resumed) : Snapshot{untrained_model(rows, config, context)};
  const std::uint64_t first_step = snapshot.position.step;
  if (resumed) context.note(fmt::format("resuming after step {}", first_step));

  const Examples examples = examples_for(snapshot.model.layers.back(), rows, context);
  for (std::size_t stage = snapshot.position.stage; stage < config.epochs.size();
       snapshot.enter_stage(++stage)) {
    run_stage(snapshot, examples, checkpointer, context);
  }
  return {std::move(snapshot.model), snapshot.position.step, first_step};
}

}  // namespace cda
