#include "engine/cuda/stepper.h"

#include <algorithm>

namespace cda::gpu {
namespace {

/// A product then adds the update straight to the weights, which have no moments and no rounded copy.
bool needs_no_gradient(const DeviceNetwork& network) {
  return network.settings.optimizer == Optimizer::sgd && !network.has_bf16();
}

}  // namespace

Stepper::Workspace::Workspace(Gpu& gpu, const DeviceNetwork& network, const Objective& objective)
    : column_losses(gpu, network.outputs()), step_losses(gpu, most_queued_steps) {
  const std::size_t batch = network.settings.batch_size;
  noisy = {gpu, objective.groups.size() * (network.tied() ? 2 : 1) * batch, network.inputs(),
           network.has_bf16()};
  for (const Group& group : objective.groups)
    hidden.emplace_back(gpu, 2 * batch, group.count, network.has_bf16());
  decoded = {gpu, batch, network.outputs()};
  if (network.field_count > 0) field_losses = {gpu, batch, network.outputs()};
  if (!network.tied()) errors = {gpu, batch, network.outputs(), network.has_bf16()};
  if (needs_no_gradient(network)) return;
  gradient = {gpu, std::ranges::max(objective.groups, {}, &Group::count).count,
              std::max(network.inputs(), network.outputs())};
}

Stepper::Stepper(Gpu& gpu, const DeviceNetwork& network, const Examples& examples, const Objective& objective)
    : gpu_(gpu),
      network_(network),
      settings_(network.settings),
      batch_(settings_.batch_size),
      space_(gpu, network, objective),
      feed_(gpu, settings_, examples) {}

bool Stepper::fits(const Examples& examples, const Objective& objective) const {
  return feed_.holds(examples) &&
         std::ranges::equal(objective.groups, space_.hidden, {}, &Group::count, &DeviceMatrix::cols);
}

void Stepper::run(const Objective& objective, std::span<const Step> steps, std::span<double> losses) {
  const std::function<void()>& take_step = recorded(objective);
  std::span<double> awaited;
  for (std::size_t done = 0; done < steps.size(); done += awaited.size()) {
    const std::size_t count = feed_.queue(steps.subspan(done));
    space_.step_losses.download(awaited);  // Only now, so that streamed rows are packed while the GPU works.
    for (std::size_t n = 0; n < count; ++n) take_step();
    awaited = losses.subspan(done, count);
  }
  space_.step_losses.download(awaited);
}

const std::function<void()>& Stepper::recorded(const Objective& objective) {
  const std::vector<Group>& groups = objective.groups;
  for (const auto& [known, replay] : recordings_) {
    if (known == groups) return replay;
  }
  const auto step = [&] {
    for (std::size_t g = 0; g < groups.size(); ++g) forward(groups[g], g);
    find_errors(objective);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      if (groups[g].learns) backward(groups[g], g);
    }
    gpu_.launch(EndStep{feed_.timetable(), space_.column_losses.data(), space_.step_losses.data()},
                network_.outputs(), 1);
  };
  return recordings_.emplace_back(groups, gpu_.record(step)).second;
}

// X̃ = corrupt(X);   Y = h(X̃ Wᵀ + b), less what drops out;   decoded += Y V.
void Stepper::forward(const Group& group, std::size_t g) const {
  const Block x = noisy(g, batch_);
  const Block y = space_.hidden[g].block(batch_, batch_);
  gpu_.launch(
      Gather{feed_.timetable(), feed_.inputs(), settings_.noise, static_cast<float>(group.level),
             group.stream, settings_.corrupts_fields(),
             settings_.fields.empty() ? nullptr : network_.fields.data(), network_.field_of.data(), x.cells},
      batch_, x.cols);
  multiply(x, network_.encoder.value.block(group.first, group.count).transposed(), y);
  gpu_.launch(Activate{.a = y.cells,
                       .bias = network_.hidden_bias.value.cells().values + group.first,
                       .activation = group.activation.value_or(settings_.activation),
                       .dropout = static_cast<float>(settings_.dropout),
                       .timetable = feed_.timetable(),
                       .noise = settings_.noise,
                       .first_unit = group.first},
              batch_, y.cols);
  multiply(y, network_.decoding().block(group.first, group.count), space_.decoded.all(), g == 0 ? 0 : 1);
}

// a = decoded + b′;   E = dL/da, scaled.
void Stepper::find_errors(const Objective& objective) const {
  const std::size_t groups = objective.groups.size();
  if (network_.field_count > 0) {
    const bool hides_seen = settings_.scores_only_masked(objective.groups.back().level);
    gpu_.launch(FieldLoss{feed_.timetable(), feed_.targets(), settings_.classifies,
                          hides_seen ? noisy(groups - 1, batch_).cells : Cells{}, network_.fields.data(),
                          network_.visible_bias.value.cells().values, space_.decoded.cells(),
                          space_.field_losses.cells()},
                batch_, network_.field_count);
  }
  gpu_.launch(FindErrors{.timetable = feed_.timetable(),
                         .targets = feed_.targets(),
                         .loss = settings_.loss,
                         .a = space_.decoded.cells(),
                         .field_losses = space_.field_losses.cells(),
                         .errors = errors().cells,
                         .copies = network_.tied() ? groups : 1,
                         .spacing = spacing(),
                         .bias = network_.visible_bias.learner(),
                         .learns_bias = settings_.learns_biases,
                         .column_losses = space_.column_losses.data()},
              batch_, network_.outputs());
}

// δ = (E Vᵀ) ⊙ h′;   ∇W = δᵀ X̃;   ∇V = Yᵀ E. Tied weights get their sum as one product, [δ; Y]ᵀ [X̃; E].
void Stepper::backward(const Group& group, std::size_t g) const {
  const DeviceMatrix& hidden = space_.hidden[g];
  const Block deltas = hidden.block(0, batch_);
  const Block y = hidden.block(batch_, batch_);
  multiply(errors(), network_.decoding().block(group.first, group.count).transposed(), deltas);
  gpu_.launch(FindDeltas{feed_.timetable(), group.activation.value_or(settings_.activation), y.cells,
                         deltas.cells, network_.hidden_bias.learner(), group.first, settings_.learns_biases},
              batch_, group.count);
  descend(network_.encoder, group, hidden.block(0, spacing()), noisy(g, spacing()));
  if (!network_.tied()) descend(network_.decoder, group, y, errors());
}

// The gradient of the group's rows of the tensor is leftᵀ right.
void Stepper::descend(const Trainable& tensor, const Group& group, const Block& left,
                      const Block& right) const {
  if (needs_no_gradient(network_))
    return multiply(left.transposed(), right, tensor.value.block(group.first, group.count), 1);
  multiply(left.transposed(), right, space_.gradient.all());
  gpu_.launch(Descend{feed_.timetable(), space_.gradient.cells(), tensor.learner(), group.first,
                      &tensor == &network_.encoder},
              group.count, right.cols);
}

void Stepper::multiply(const Block& a, const Block& b, const Block& out, float keep) const {
  gpu::multiply(gpu_, settings_.precision, a, b, out, keep);
}

}  // namespace cda::gpu
