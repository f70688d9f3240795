#include "train/snapshot.h"

#include "model/model_file.h"
#include "model/parameters.h"

namespace cda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Position, stage, epoch, batch, step, age, loss)

namespace {

Parameters take_moment(TensorFile& file, const std::string& prefix, const Parameters& shape) {
  Parameters moment;
  for_each_tensor([&](const char* name, Matrix& tensor,
                      const Matrix& like) { tensor = file.take(prefix + name, like.rows(), like.cols()); },
                  moment, shape);
  return moment;
}

}  // namespace

std::string serialize(const Snapshot& snapshot) {
  TensorFile file{.kind = "checkpoint"};
  put_model(file, snapshot.model);
  put_parameters(file, "first_moment.", snapshot.first_moment);
  put_parameters(file, "second_moment.", snapshot.second_moment);
  file.description["position"] = snapshot.position;
  file.description["data_checksum"] = snapshot.data_checksum;
  return to_bytes(file);
}

Snapshot deserialize_snapshot(std::string_view bytes, std::string_view name) {
  Snapshot snapshot;
  read_tensor_file(bytes, name, "checkpoint", [&](TensorFile& file) {
    snapshot.model = take_model(file);
    snapshot.position = file.description.at("position");
    snapshot.data_checksum = file.description.at("data_checksum");
    const Layer& layer = snapshot.model.layers.back();
    if (snapshot.position.stage >= layer.config.epochs.size()) throw Damage("its stage does not exist");
    if (!file.tensors.contains("first_moment.encoder")) return;
    snapshot.first_moment = take_moment(file, "first_moment.", layer.parameters);
    if (layer.config.optimizer == Optimizer::adam) {
      snapshot.second_moment = take_moment(file, "second_moment.", layer.parameters);
    }
  });
  return snapshot;
}

}  // namespace cda
