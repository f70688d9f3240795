#include "train/checkpoint.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <filesystem>

#include "cda/error.h"
#include "cda/files.h"
#include "core/checksum.h"
#include "model/model_file.h"
#include "model/option_table.h"
#include "train/schedule.h"

namespace cda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Position, retraining, stage, epoch, batch, ages, loss, stale_validations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Best, score, steps, passes)

namespace {

/// Calls visit(prefix, buffer) for what a member's optimiser holds beyond the model's own weights. Where
/// those are an average, the `iterate` is the weights that steps move.
template <class State, class Visit>
void for_each_saved(State& state, std::size_t member, const Visit& visit) {
  if (!state.first_moment.empty()) visit(member_prefix("first_moment.", member), state.first_moment);
  if (!state.second_moment.empty()) visit(member_prefix("second_moment.", member), state.second_moment);
  if (!state.average.empty()) visit(member_prefix("iterate.", member), state.parameters);
}

void take_trainer(TensorFile& file, const Autoencoder& layer, TrainerState& trainer) {
  trainer = {
      file.description.at("position"), {}, file.description.at("best"), file.description.at("steps_taken")};
  const TrainerOptions options = trainer_options(layer);
  const bool is_in_a_stage =
      file.tensors.contains("first_moment.encoder") || file.tensors.contains("iterate.encoder");
  if (trainer.position.stage >= options.stages.size() + (is_in_a_stage ? 0 : 1))
    throw Damage("its stage does not exist");
  if (layer.config.early_stopping && layer.history.kept_epochs.empty())
    throw Damage("it lacks its kept epochs");
  const bool has_best = file.tensors.contains("best.encoder");
  for (std::size_t k = 0; k < layer.members.size(); ++k) {
    if (has_best)
      trainer.best.members.push_back(take_parameters(file, member_prefix("best.", k), layer.network));
    if (!is_in_a_stage) continue;
    for_each_saved(trainer.optimizers.emplace_back(initial_state(options.engine, layer.members[k])), k,
                   [&](const std::string& prefix, Parameters& values) {
                     values = take_parameters(file, prefix, options.stages[trainer.position.stage].network);
                     values.resize(layer.network.size());
                   });
  }
}

void add(Checksum& sum, const Rows& rows) {
  sum.add(fmt::format("{} {} {}", rows.count(), rows.width(), rows.holds_bytes()));
  std::vector<float> row(rows.width());
  for (std::size_t i = 0; i < rows.count(); ++i) {
    rows.read(i, row);
    sum.add(row);
  }
}

void add(Checksum& sum, const Dataset& data, const std::optional<Rows>& targets) {
  add(sum, data.rows);
  if (data.labels) sum.add(data.labels->codes);
  sum.add(data.groups);
  if (targets) add(sum, *targets);
}

}  // namespace

std::string serialize(const Checkpoint& checkpoint) {
  const Autoencoder& layer = checkpoint.model.layers.back();
  const TrainerState& trainer = checkpoint.trainer;
  TensorFile file{.kind = "checkpoint"};
  put_model(file, checkpoint.model);
  for (std::size_t k = 0; k < trainer.optimizers.size(); ++k) {
    for_each_saved(trainer.optimizers[k], k, [&](const std::string& prefix, const Parameters& values) {
      put_parameters(file, prefix, trainer_options(layer).stages[trainer.position.stage].network, values);
    });
  }
  for (std::size_t k = 0; k < trainer.best.members.size(); ++k)
    put_parameters(file, member_prefix("best.", k), layer.network, trainer.best.members[k]);
  file.description.update(
      {{"position", trainer.position}, {"best", trainer.best}, {"steps_taken", trainer.steps_taken}});
  if (checkpoint.data_checksum) file.description["data_checksum"] = *checkpoint.data_checksum;
  return to_bytes(file);
}

Checkpoint deserialize_checkpoint(std::string_view bytes, std::string_view name) {
  Checkpoint checkpoint;
  read_tensor_file(bytes, name, "checkpoint", [&](TensorFile& file) {
    checkpoint.model = take_model(file);
    take_trainer(file, checkpoint.layer(), checkpoint.trainer);
    if (file.description.contains("data_checksum"))
      checkpoint.data_checksum = file.description["data_checksum"].get<std::uint32_t>();
  });
  return checkpoint;
}

std::uint32_t checksum_of_data(const TrainingJob& job) {
  Checksum sum;
  add(sum, job.data, job.targets);
  if (job.validation) add(sum, *job.validation, job.validation_targets);
  if (job.start) sum.add(serialize(*job.start));
  return sum.value();
}

Checkpointer::Checkpointer(Checkpointing checkpointing, const TrainingJob& job)
    : checkpointing_(std::move(checkpointing)), job_(job) {
  if (!enabled()) return;
  require_writable(checkpointing_.path);
  if (!checkpointing_.resume && std::filesystem::is_regular_file(checkpointing_.path)) {
    throw InputError(fmt::format(
        "'{}' holds an unfinished run. Add --resume to go on from it, or delete it to start afresh.",
        checkpointing_.path.string()));
  }
}

std::optional<Checkpoint> Checkpointer::load() {
  if (!checkpointing_.resume || !std::filesystem::exists(checkpointing_.path)) return std::nullopt;
  Checkpoint checkpoint = deserialize_checkpoint(read_file(checkpointing_.path), name());
  if (checkpoint.data_checksum && checkpoint.data_checksum != data_checksum(checkpoint.model.schema))
    refuse("other data");
  return checkpoint;
}

void Checkpointer::require_same_options(Checkpoint& checkpoint, const std::vector<Config>& configs) const {
  std::vector<Autoencoder>& layers = checkpoint.model.layers;
  if (layers.size() > configs.size()) refuse("more layers");
  std::vector<std::string_view> changed;
  for (std::size_t k = 0; k < layers.size(); ++k) {
    layers[k].config.examples = configs[k].examples;
    for_each_option(
        [&](const char* option, const char* /*help*/, const auto& then, const auto& now) {
          if (then != now) changed.emplace_back(option);
        },
        layers[k].config, configs[k]);
  }
  if (!changed.empty()) refuse(fmt::format("other options ({})", fmt::join(changed, ", ")));
}

bool Checkpointer::due() const {
  const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - last_saved_;
  return enabled() && waited.count() >= checkpointing_.every_seconds;
}

void Checkpointer::save(Checkpoint& checkpoint) {
  checkpoint.data_checksum = data_checksum(checkpoint.model.schema);
  write_file(checkpointing_.path, serialize(checkpoint));
  last_saved_ = std::chrono::steady_clock::now();
}

std::string Checkpointer::name() const {
  return fmt::format("the checkpoint '{}'", checkpointing_.path.string());
}

void Checkpointer::refuse(std::string_view difference) const {
  throw InputError(fmt::format(
      "{} was made with {}. Repeat that run's command, or delete it to start afresh.", name(), difference));
}

// A table is read by the run's own columns, which a later release might not guess again.
std::uint32_t Checkpointer::data_checksum(const Schema& schema) {
  if (data_checksum_) return *data_checksum_;
  TrainingJob job = job_;
  try {
    if (!job.start && !job.targets) job.data.rows = job.data.rows.matched_to(schema.columns);
  } catch (const InputError&) {
    refuse("other data");
  }
  return *(data_checksum_ = checksum_of_data(job));
}

}  // namespace cda
