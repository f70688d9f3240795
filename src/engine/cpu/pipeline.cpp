#include "engine/cpu/pipeline.h"

#include <cmath>
#include <utility>

#include "core/chunks.h"
#include "core/signals.h"
#include "core/threads.h"
#include "engine/cpu/field_loss.h"
#include "engine/cpu/thin_kernels.h"
#include "engine/step_constants.h"
#include "tasks/probe/link.h"

namespace cda::cpu {
namespace {

constexpr std::size_t weights_in_a_tile = 100'000;
constexpr std::size_t least_work_for_a_lane = 200'000;  // Multiply-adds in one product, to outweigh waiting.
constexpr std::size_t least_inputs_for_sparsity = 48;

std::size_t lane_count(const Weights& weights, std::size_t batch_size) {
  const std::size_t useful =
      std::min(batch_size * weights.units() * weights.inputs() / least_work_for_a_lane, weights.units() / 16);
  return std::clamp<std::size_t>(useful, 1, omp_get_max_threads());
}

/// Small batches want a tile's weights to stay in cache; large ones want few passes over the batch.
std::size_t tile_units(std::size_t units, std::size_t inputs, std::size_t batch_size, std::size_t lanes) {
  const std::size_t wanted = std::clamp<std::size_t>(std::max(weights_in_a_tile / inputs, batch_size), 32,
                                                     batch_size <= thin ? thin : 256);
  const std::size_t tiles = lanes * divide_up(units, lanes * wanted);
  return 16 * divide_up(units, 16 * tiles);
}

/// The most active values, in a tile's step, for which sparse products are quicker than dense ones.
std::size_t sparse_capacity(const Network& network, std::size_t units, bool bf16) {
  return network.batch_size * units / (bf16 ? 7 : 4);
}

/// Returns −log p_label, and replaces the scores by scale · (p − 1_label), where p is their softmax.
float class_loss_and_error(int label, float scale, std::span<float> scores) {
  const float loss = softmax(scores, label);
  scores[label] -= 1;
  for (float& error : scores) error = std::abs(error) < 1e-12F ? 0 : scale * error;  // Subnormals are slow.
  return loss;
}

}  // namespace

Pipeline::Pipeline(const Network& network, const Weights& weights, Weights& changed,
                   const Objective& objective, bool bf16)
    : network_(network),
      weights_(weights),
      changed_(changed),
      objective_(objective),
      lanes_(lane_count(weights, network.batch_size)) {
  const std::size_t rows = network.batch_size;
  const std::size_t widest = std::max(weights.inputs(), weights.outputs());
  std::size_t largest_tile = 0;
  std::size_t dealt = 0;
  for (std::size_t g = 0; g < objective.groups.size(); ++g) {
    const Group& group = objective.groups[g];
    const std::size_t size = tile_units(group.count, widest, rows, lanes_.size());
    largest_tile = std::max(largest_tile, size);
    for (std::size_t done = 0; done < group.count; done += size) {
      const std::size_t units = std::min(size, group.count - done);
      lanes_[dealt++ % lanes_.size()].tiles.push_back(
          {g, group.first + done, Panel(2 * rows, units, bf16),
           SparseRows(rows, units, sparse_capacity(network, units, bf16))});
    }
    for (Batch& batch : batches_)
      batch.noisy.emplace_back((weights.tied() ? 2 : 1) * rows, weights.inputs(),
                               bf16 && !weights.is_by_input);
  }
  for (Batch& batch : batches_) batch.errors = Panel(rows, weights.outputs(), bf16);
  for (Lane& lane : lanes_) {
    lane.decoded = Panel(rows, weights.outputs());
    if (network.optimizer != Optimizer::sgd) lane.gradient = Panel(largest_tile, widest);
    lane.row = Panel(2, std::max(widest, largest_tile));
    lane.by_unit = SparseRows(largest_tile, rows, sparse_capacity(network, largest_tile, bf16));
    lane.deltas.resize(rows);
    if (weights.is_by_input) lane.inputs.assign(objective.groups.size(), {rows, weights.inputs()});
  }
}

bool Pipeline::fits(const Objective& objective) const {
  return std::ranges::equal(objective.groups, objective_.groups, [](const Group& a, const Group& b) {
    return a.first == b.first && a.count == b.count;
  });
}

// A team's steps vary in their rows all the time, so its products skip those that are idle.
std::size_t Pipeline::height(const Step& step) const {
  if (&changed_ == &weights_) return network_.batch_size;
  return std::min(8 * divide_up(step.rows.size(), 8), network_.batch_size);
}

// X̃ = corrupt(X), once for each group.
void Pipeline::gather(Lane& lane, const Step& step, std::size_t row, Batch& batch) const {
  if (row >= step.rows.size()) return;  // A short batch keeps stale rows, whose errors are set to 0.
  float* clean = lane.row.row(0);
  examples_->inputs.read(step.rows[row], {clean, weights_.inputs()});
  for (std::size_t g = 0; g < objective_.groups.size(); ++g) {
    const Group& group = objective_.groups[g];
    const Key key = network_.noise.key(step.number, group.stream, step.rows[row]);
    const auto level = static_cast<float>(group.level);
    const std::span noisy(batch.noisy[g].row(row), weights_.inputs());
    if (network_.corrupts_fields()) {
      std::copy_n(clean, noisy.size(), noisy.data());
      corrupt_fields(network_.noise.kind, level, key, network_.fields, examples_->inputs, noisy,
                     lane.row.row(1));
    } else {
      kernels().corrupt(network_.noise, level, key, clean, noisy.data(), noisy.size());
    }
    batch.noisy[g].publish(row, 1);
  }
}

// Y = X̃ Wᵀ.
void Pipeline::respond(Lane& lane, Tile& tile, std::size_t rows, const Batch& batch) const {
  const std::size_t units = tile.hidden.cols();
  const Panel& encoder = weights_.encoder.value;
  if (!weights_.is_by_input) {
    lane.multiplier.multiply(batch.noisy[tile.group].operand(0, rows),
                             encoder.operand(tile.first, units).transposed(), tile.hidden, rows,
                             Write::replace);
    return;
  }
  // A last whole vector would read on into the next tile, which another lane may be updating.
  const std::size_t in_vectors = units / Panel::granule * Panel::granule;
  for (std::size_t row = 0; row < rows; ++row) {
    float* y = tile.hidden.row(rows + row);
    std::fill_n(y, units, 0.0F);
    const SparseVector x = lane.inputs[tile.group].by_row()[row];
    sparse_kernels().add_rows(x, encoder.columns(tile.first, in_vectors), y);
    for (std::size_t n = 0; in_vectors < units && n < x.size; ++n) {
      const float* weights = encoder.row(x.indices[n]) + tile.first;
      for (std::size_t j = in_vectors; j < units; ++j) y[j] += x.values[n] * weights[j];
    }
  }
}

// Y = h(X̃ Wᵀ + b), less what drops out;   decoded += Y V.
void Pipeline::forward(Lane& lane, Tile& tile, const Step& step, const Batch& batch) const {
  const std::size_t rows = height(step);
  const std::size_t units = tile.hidden.cols();
  respond(lane, tile, rows, batch);
  const float* bias = weights_.hidden_bias.value.row(0) + tile.first;
  for (std::size_t row = 0; row < rows; ++row) {
    kernels().activate(activation_of(tile), bias, tile.hidden.row(rows + row), units);
  }
  for (std::size_t row = 0; network_.dropout > 0 && row < step.rows.size(); ++row) {
    kernels().drop_out(static_cast<float>(network_.dropout),
                       network_.noise.dropout_key(step.number, step.rows[row]), tile.first,
                       tile.hidden.row(rows + row), units);
  }
  const Operand decoder = weights_.decoding().operand(tile.first, units);
  tile.is_sparse = activation_of(tile) != Activation::sigmoid && !weights_.is_by_input &&
                   weights_.inputs() >= least_inputs_for_sparsity &&
                   tile.active.assign(tile.hidden, rows, step.rows.size());
  if (tile.is_sparse) {
    for (std::size_t row = 0; row < step.rows.size(); ++row) {
      sparse_kernels().add_rows(tile.active[row], decoder, lane.decoded.row(row));
    }
  } else {
    tile.hidden.publish(rows, rows);
    lane.multiplier.multiply(tile.hidden.operand(rows, rows), decoder, lane.decoded, 0, Write::add);
  }
}

// Returns a row's loss, and replaces its a by E.
float Pipeline::loss_and_error(Lane& lane, const Step& step, std::size_t row, const Batch& batch,
                               float* a) const {
  const std::size_t n = weights_.outputs();
  float* target = lane.row.row(0);
  examples_->targets.read(step.rows[row], {target, examples_->targets.width()});
  const float scale = error_scale(network_, step);
  if (network_.classifies) return class_loss_and_error(static_cast<int>(*target), scale, {a, n});
  if (network_.fields.empty()) return kernels().loss_and_error(network_.loss, target, scale, a, n);
  if (network_.scores_only_masked(objective_.groups.back().level)) {
    std::transform(target, target + n, batch.noisy.back().row(row), target,
                   [](float x, float seen) { return seen == 0 ? x : 0; });
  }
  return field_loss_and_error(network_.fields, target, scale, a, lane.row.row(1));
}

// a = Σ decoded + b′;   E = dL/da, scaled.
void Pipeline::find_error(Lane& lane, const Step& step, std::size_t row, Batch& batch) {
  const std::size_t n = weights_.outputs();
  float* error = batch.errors.row(row);
  if (row < step.rows.size()) {
    std::copy_n(weights_.visible_bias.value.row(0), n, error);
    for (const Lane& other : lanes_) kernels().add(other.decoded.row(row), error, n);
    lane.loss += loss_and_error(lane, step, row, batch, error);
  } else {
    std::fill_n(error, n, 0.0F);
  }
  batch.errors.publish(row, 1);
  for (std::size_t g = 0; weights_.tied() && g < objective_.groups.size(); ++g) {
    if (!objective_.groups[g].learns) continue;
    std::copy_n(error, n, batch.noisy[g].row(height(step) + row));
    batch.noisy[g].publish(height(step) + row, 1);
  }
}

// δ = (E Vᵀ) ⊙ h′;   ∇W = δᵀ X̃;   ∇V = Yᵀ E. Tied weights get their sum as one product, [δ; Y]ᵀ [X̃; E].
void Pipeline::backward(Lane& lane, Tile& tile, const Step& step, const Batch& batch) {
  const std::size_t rows = height(step);
  const std::size_t units = tile.hidden.cols();
  const Operand errors = batch.errors.operand(0, rows);
  lane.multiplier.multiply(errors, weights_.decoding().operand(tile.first, units).transposed(), tile.hidden,
                           0, Write::replace);
  kernels().apply_slope(activation_of(tile), tile.hidden.row(rows), delta_scale(network_, step),
                        tile.hidden.row(0), rows * tile.hidden.stride());
  tile.hidden.publish(0, rows);

  const std::size_t depth = (weights_.tied() ? 2 : 1) * rows;
  if (weights_.is_by_input) {
    descend_by_input(lane, tile, for_encoder(step));
  } else {
    descend(lane, changed_.encoder, tile.first, tile.hidden.operand(0, depth),
            batch.noisy[tile.group].operand(0, depth), for_encoder(step));
  }
  if (!weights_.tied())
    descend(lane, changed_.decoder, tile.first, tile.hidden.operand(rows, rows), errors, step);
  descend_bias(lane, changed_.hidden_bias, tile.first, tile.hidden, 0, units, for_encoder(step));
}

// The same, a unit at a time, over the rows where it is active. There h′ is 1.
void Pipeline::backward_sparsely(Lane& lane, const Tile& tile, const Step& step, const Batch& batch) {
  const SparseKernels& sparse = sparse_kernels();
  const Operand errors = batch.errors.operand(0, network_.batch_size);
  const Operand noisy = batch.noisy[tile.group].operand(0, network_.batch_size);
  const Update update = update_for(network_, step);
  const Update encoder_update = update_for(network_, for_encoder(step));
  const float scale = delta_scale(network_, step);
  float* gradient = lane.row.row(0);
  lane.by_unit.assign_transposed(tile.active, tile.hidden.cols());
  for (std::size_t j = 0; j < tile.hidden.cols(); ++j) {
    const std::size_t unit = tile.first + j;
    const SparseVector y = lane.by_unit[j];
    const SparseVector delta{y.indices, lane.deltas.data(), y.size};
    sparse.dot_rows(weights_.decoding().row(unit), {y.indices, y.size}, errors, lane.deltas.data());
    for (std::size_t k = 0; scale != 1 && k < y.size; ++k) lane.deltas[k] *= scale;
    std::fill_n(gradient, lane.row.stride(), 0.0F);
    sparse.add_rows(y, errors, gradient);
    if (!weights_.tied()) {
      changed_.decoder.apply(unit, 0, gradient, errors.cols, update);
      std::fill_n(gradient, lane.row.stride(), 0.0F);
    }
    sparse.add_rows(delta, noisy, gradient);
    changed_.encoder.apply(unit, 0, gradient, noisy.cols, encoder_update);
    if (!network_.learns_biases) continue;
    const float sum = std::accumulate(delta.values, delta.values + delta.size, 0.0F);
    changed_.hidden_bias.apply(0, unit, &sum, 1, encoder_update);
  }
}

// The gradient of the tensor's rows from `first` on is leftᵀ right.
void Pipeline::descend(Lane& lane, Trainable& tensor, std::size_t first, const Operand& left,
                       const Operand& right, const Step& step) const {
  if (network_.optimizer == Optimizer::sgd) {
    lane.multiplier.multiply(left.transposed(), right, tensor.value, first, Write::add);
    tensor.value.publish(first, left.cols);
    return;
  }
  lane.multiplier.multiply(left.transposed(), right, lane.gradient, 0, Write::replace);
  const Update update = update_for(network_, step);
  for (std::size_t unit = 0; unit < left.cols; ++unit) {
    tensor.apply(first + unit, 0, lane.gradient.row(unit), right.cols, update);
  }
}

// ∇Wᵀ = X̃ᵀ δ, an input at a time, over the rows where it is set.
void Pipeline::descend_by_input(Lane& lane, const Tile& tile, const Step& step) const {
  const Operand deltas = tile.hidden.operand(0, network_.batch_size);
  const Update update = update_for(network_, step);
  float* gradient = lane.row.row(0);
  for (std::size_t input = 0; input < weights_.inputs(); ++input) {
    std::fill_n(gradient, tile.hidden.stride(), 0.0F);
    sparse_kernels().add_rows(lane.inputs[tile.group].by_input()[input], deltas, gradient);
    changed_.encoder.apply(input, tile.first, gradient, deltas.cols, update);
  }
}

// The gradient of `count` biases from `first` on is the sum over the batch of `terms`, from `first_col` on.
void Pipeline::descend_bias(Lane& lane, Trainable& bias, std::size_t first, const Panel& terms,
                            std::size_t first_col, std::size_t count, const Step& step) const {
  if (!network_.learns_biases) return;
  float* gradient = lane.row.row(0);
  std::fill_n(gradient, count, 0.0F);
  for (std::size_t row = 0; row < step.rows.size(); ++row)
    kernels().add(terms.row(row) + first_col, gradient, count);
  bias.apply(0, first, gradient, count, update_for(network_, step));
}

void Pipeline::work_by_rows(std::size_t index, const Step* finished, const Step* next) {
  Lane& lane = lanes_[index];
  lane.loss = 0;
  const std::size_t rows =
      std::max(finished != nullptr ? height(*finished) : 0, next != nullptr ? height(*next) : 0);
  const std::size_t end = part_start(rows, lanes_.size(), index + 1);
  for (std::size_t row = part_start(rows, lanes_.size(), index); row < end; ++row) {
    if (finished != nullptr && row < height(*finished)) find_error(lane, *finished, row, batch_of(*finished));
    if (next != nullptr) gather(lane, *next, row, batch_of(*next));
  }
}

void Pipeline::work_by_tiles(std::size_t index, const Step* finished, const Step* next) {
  Lane& lane = lanes_[index];
  if (next != nullptr) std::fill_n(lane.decoded.row(0), height(*next) * lane.decoded.stride(), 0.0F);
  for (std::size_t g = 0; g < lane.inputs.size(); ++g) {
    if (finished != nullptr && objective_.groups[g].learns) lane.inputs[g].transpose();
    if (next != nullptr) lane.inputs[g].assign(batch_of(*next).noisy[g]);
  }
  for (Tile& tile : lane.tiles) {
    if (finished != nullptr && objective_.groups[tile.group].learns) {
      if (tile.is_sparse) {
        backward_sparsely(lane, tile, *finished, batch_of(*finished));
      } else {
        backward(lane, tile, *finished, batch_of(*finished));
      }
    }
    if (next != nullptr) forward(lane, tile, *next, batch_of(*next));
  }
  if (finished == nullptr) return;
  const std::size_t first = part_start(weights_.outputs(), lanes_.size(), index);
  const std::size_t count = part_start(weights_.outputs(), lanes_.size(), index + 1) - first;
  descend_bias(lane, changed_.visible_bias, first, batch_of(*finished).errors, first, count,
               for_visible_bias(*finished));
}

// Results depend on the lanes alone, so they hold even if OpenMP grants fewer threads.
template <class Work>
void Pipeline::in_each_lane(const Work& work) {
#pragma omp for schedule(static)
  for (std::size_t index = 0; index < lanes_.size(); ++index) {
    try {
      work(index);
    } catch (...) {  // No exception may leave an OpenMP region.
      lanes_[index].failure = std::current_exception();
    }
  }
}

void Pipeline::run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
                   std::span<double> losses) {
  objective_ = objective;
  examples_ = &examples;
  steps_ = steps;
  const ThreadLimit products_stay_on_their_thread(1);
#pragma omp parallel num_threads(lanes_.size())
  {
    const SignalsDeferred deferred;
    for (std::size_t n = 0; n <= steps.size(); ++n) {
      const Step* finished = n > 0 ? &steps[n - 1] : nullptr;
      const Step* next = n < steps.size() ? &steps[n] : nullptr;
      in_each_lane([&](std::size_t index) { work_by_rows(index, finished, next); });
      in_each_lane([&](std::size_t index) {
        work_by_tiles(index, finished, next);
        if (index != 0 || finished == nullptr) return;
        losses[n - 1] = 0;
        for (const Lane& lane : lanes_) losses[n - 1] += lane.loss;
      });
    }
  }
  for (Lane& lane : lanes_) {
    if (lane.failure) std::rethrow_exception(std::exchange(lane.failure, nullptr));
  }
}

}  // namespace cda::cpu
