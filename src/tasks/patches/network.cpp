#include "tasks/patches/network.h"

#include "cda/error.h"
#include "model/config.h"
#include "model/network.h"

namespace cda {

Patching patching_of(const PatchModel& model, PatchTask task) {
  return {model.side, model.channels, task == PatchTask::inpaint};
}

Network network_of(const PatchModel& model, PatchTask task) {
  const Patching patching = patching_of(model, task);
  Network network{.inputs = patching.inputs(), .outputs = {{Loss::squared, 0, patching.outputs()}}};
  add_layers(network, model.config);
  return network;
}

void validate(const PatchModel& model) {
  if (model.side < 3 || model.side > 32) throw InputError("a patch's side must be from 3 to 32 pixels.");
  if (model.channels != 1 && model.channels != 3) throw InputError("a patch must be grey or RGB.");
  const Config& config = model.config;
  if (config.units.size() != 1 || config.epochs.size() != 1 || config.depth < 2 ||
      config.batch_size % 2 != 0) {
    throw InputError(
        "patches take one figure each for units and epochs, a depth of 2 or more, and an even batch_size.");
  }
  if (config.epochs[0] > 2000) throw InputError("patches take at most 2000 epochs.");
  validate(config, patching_of(model, PatchTask::inpaint).inputs());
}

PatchPredictor::PatchPredictor(const PatchModel& model, PatchTask task, std::size_t step)
    : patching_(patching_of(model, task)), step_(std::min(step, model.side / 2)) {
  const Parameters& parameters = task == PatchTask::denoise ? model.denoiser : model.inpainter;
  if (parameters.empty()) throw InputError("the model was not trained for this job.");
  engine_ = make_engine({.network = network_of(model, task), .is_training = false}, {parameters},
                        {.device = Device::cpu});
}

// Neighbours take different turns, so the blend also averages over those.
std::vector<Patch> PatchPredictor::patches_of(const Matrix& plane, const Matrix& lost) const {
  const std::size_t side = patching_.side();
  std::vector<Patch> patches;
  for (std::size_t y = 0; y + side <= plane.rows(); y += step_) {
    for (std::size_t x = 0; x + side <= plane.cols(); x += step_) {
      bool is_needed = lost.empty();
      for (std::size_t i = y; i < y + side && !is_needed; ++i)
        is_needed = std::ranges::max(lost.row(i).subspan(x, side)) > 0;
      if (is_needed) patches.push_back({y, x, (3 * (y / step_) + x / step_) % 8});
    }
  }
  return patches;
}

void PatchPredictor::improve(std::span<Matrix> planes, const Matrix& lost,
                             std::span<const Patch> patches) const {
  constexpr std::size_t chunk = 384;
  Matrix weights(planes[0].rows(), planes[0].cols(), 1e-20F);
  Planes changes(planes.size(), Matrix(weights.rows(), weights.cols()));
  Matrix inputs(chunk, patching_.inputs());
  Matrix outputs(chunk, patching_.outputs());
  for (std::size_t first = 0; first < patches.size(); first += chunk) {
    const auto some = patches.subspan(first, std::min(chunk, patches.size() - first));
    for (std::size_t i = 0; i < some.size(); ++i) {
      patching_.gather(planes, some[i], inputs.row(i).data());
      if (!lost.empty()) patching_.gather({&lost, 1}, some[i], &inputs(i, patching_.outputs()));
      patching_.normalise(inputs.row(i));
    }
    engine_->forward(inputs.values(), outputs.values());
    for (std::size_t i = 0; i < some.size(); ++i) {
      patching_.add_shrinkage(inputs.row(i), 1, outputs.row(i));
      patching_.blend(outputs.row(i).data(), some[i], changes, weights);
    }
  }
  for (std::size_t c = 0; c < planes.size(); ++c) {
    for (std::size_t k = 0; k < weights.values().size(); ++k)
      planes[c].data()[k] += changes[c].data()[k] / weights.data()[k];
  }
}

Planes PatchPredictor::improved(Planes planes, const Matrix& lost) const {
  const std::vector<Patch> patches = patches_of(planes[0], lost);
  for (std::size_t c = 0; c < planes.size(); c += patching_.channels())
    improve(std::span(planes).subspan(c, patching_.channels()), lost, patches);
  return planes;
}

}  // namespace cda
