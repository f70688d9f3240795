#include "train/snapshot.h"

#include "model/model_file.h"
#include "train/schedule.h"

namespace cda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Position, retraining, stage, epoch, batch, ages, loss, stale_validations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Best, score, steps, passes)

namespace {

Parameters take_like(TensorFile& file, const std::string& prefix, const Parameters& shape) {
  Parameters taken;
  for_each_tensor([&](const char* name, Matrix& tensor,
                      const Matrix& like) { tensor = file.take(prefix + name, like.rows(), like.cols()); },
                  taken, shape);
  return taken;
}

}  // namespace

std::string serialize(const Snapshot& snapshot) {
  TensorFile file{.kind = "checkpoint"};
  put_model(file, snapshot.model);
  put_parameters(file, "first_moment.", snapshot.first_moment);
  put_parameters(file, "second_moment.", snapshot.second_moment);
  put_parameters(file, "best.", snapshot.best.parameters);
  file.description["position"] = snapshot.position;
  file.description["best"] = snapshot.best;
  file.description["steps_taken"] = snapshot.steps_taken;
  if (snapshot.data_checksum) file.description["data_checksum"] = *snapshot.data_checksum;
  return to_bytes(file);
}

Snapshot deserialize_snapshot(std::string_view bytes, std::string_view name) {
  Snapshot snapshot;
  read_tensor_file(bytes, name, "checkpoint", [&](TensorFile& file) {
    snapshot.model = take_model(file);
    snapshot.position = file.description.at("position");
    snapshot.best = file.description.at("best");
    snapshot.steps_taken = file.description.at("steps_taken");
    if (file.description.contains("data_checksum"))
      snapshot.data_checksum = file.description["data_checksum"].get<std::uint32_t>();
    const Layer& layer = snapshot.layer();
    const std::size_t stages = layer.config.epochs.size();
    const bool is_finished =
        snapshot.position.stage == stages && !file.tensors.contains("first_moment.encoder");
    if (snapshot.position.stage >= stages && !is_finished) throw Damage("its stage does not exist");
    if (layer.config.early_stopping && layer.kept_epochs.empty()) throw Damage("it lacks its kept epochs");
    if (file.tensors.contains("best.encoder"))
      snapshot.best.parameters = take_like(file, "best.", layer.parameters);
    if (!file.tensors.contains("first_moment.encoder")) return;
    const Parameters part = part_of(layer.parameters, stages_of(layer.config)[snapshot.position.stage].part);
    snapshot.first_moment = take_like(file, "first_moment.", part);
    if (layer.config.optimizer == Optimizer::adam)
      snapshot.second_moment = take_like(file, "second_moment.", part);
  });
  return snapshot;
}

}  // namespace cda
