#include "engine/cpu/row_work.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "engine/cpu/kernels.h"
#include "model/bell.h"
#include "model/likelihood.h"

namespace cda::cpu {
namespace {

/// Calls work(x, y) on float64 copies of n values each, and rounds y back.
template <class Work>
void in_float64(const float* x, float* y, std::size_t n, const Work& work) {
  thread_local std::vector<double> copies;  // It allocates only for the widest row so far.
  copies.assign(x, x + n);
  copies.insert(copies.end(), y, y + n);
  work(std::span<const double>(copies).first(n), std::span(copies).last(n));
  std::copy_n(&copies[n], n, y);
}

bool has_softmax(const Output& run) {
  return run.likelihood == Loss::by_column || run.likelihood == Loss::multinomial;
}

std::size_t first_class(const Output& run) {
  return run.first + outputs_before_classes(run.likelihood);
}

/// Takes each softmax's largest score off its classes, and leaves eᵃ in `powers`. Runs are narrower than a
/// vector, so the whole row is exponentiated at once.
void exponentiate(const Network& network, float* a, float* powers) {
  if (std::ranges::none_of(network.outputs, has_softmax)) return;
  for (const Output& run : network.outputs) {
    if (!has_softmax(run)) continue;
    const std::span scores(a + first_class(run), a + run.first + run.size);
    const float top =
        std::reduce(scores.begin(), scores.end(), scores[0], [](float p, float q) { return std::max(p, q); });
    for (float& score : scores) score -= top;
  }
  kernels().decay(a, powers, network.output_width());
}

float softmax_loss(const Output& run, const float* x, float scale, float* a, const float* powers) {
  const std::size_t first = first_class(run);
  const std::size_t end = run.first + run.size;
  const float weight = std::reduce(x + first, x + end);
  const float total = std::reduce(powers + first, powers + end);
  const float loss = weight * std::log(total) - std::transform_reduce(x + first, x + end, a + first, 0.0F);
  const float factor = weight / total;
  for (std::size_t i = first; i < end; ++i) a[i] = scale * (factor * powers[i] - x[i]);
  if (first == run.first) return loss;
  const float difference = a[run.first] - x[run.first];
  a[run.first] = 2 * scale * value_weight * weight * difference;
  return loss + value_weight * weight * difference * difference;
}

/// As in model/likelihood.cpp. Most runs have no target, so each is exponentiated by itself.
float bell_loss(std::span<const float> positions, const float* x, float scale, float* a, float* powers) {
  const std::size_t end = positions.size();
  if (std::reduce(x + 2, x + end) == 0) {
    std::fill_n(a, end, 0.0F);
    return 0;
  }
  const Bell bell(a[0], a[1]);
  float top = -INFINITY;
  for (std::size_t k = 2; k < end; ++k) top = std::max(top, a[k] = bell.logit(positions[k], a[k]));
  for (std::size_t k = 2; k < end; ++k) a[k] -= top;
  kernels().decay(a + 2, powers + 2, end - 2);
  const float loss = softmax_loss({Loss::multinomial, 2, end - 2}, x, scale, a, powers);
  float by_centre = 0;
  float by_sharpness = 0;
  for (std::size_t k = 2; k < end; ++k) {
    const auto slopes = bell.slopes(positions[k]);
    by_centre += a[k] * slopes.by_centre;
    by_sharpness += a[k] * slopes.by_sharpness;
    a[k] *= free_logit_weight;
  }
  a[0] = by_centre;
  a[1] = by_sharpness;
  return loss;
}

}  // namespace

void corrupt_row(const EngineSetup& setup, const Rows& inputs, const Step& step, const Group& group,
                 std::size_t index, const float* clean, float* noisy) {
  const Network& network = setup.network;
  const Corruption kind = setup.noise.kind;
  const Key key = setup.noise.key(step.number, group.stream, index);
  const double level = setup.noise.level_of_row(group.level, key);
  if (kind == Corruption::gaussian || kind == Corruption::salt_pepper ||
      (kind == Corruption::mask && network.fields.empty()))
    return kernels().corrupt(setup.noise, static_cast<float>(level), key, clean, noisy, network.inputs);
  std::copy_n(clean, network.inputs, noisy);
  corrupt({setup.noise, level, key, network.fields, &inputs}, {noisy, network.inputs});
}

void forward_row(const Layer& layer, const std::optional<Key>& key, const float* x, float* y) {
  if (layer.type == LayerType::norm) return kernels().normalise(x, y, layer.width);
  if (layer.type == LayerType::activation) {
    for (std::size_t j = 0; const auto [count, activation] : layer.segments) {
      kernels().activate(activation, nullptr, x + j, y + j, count);
      j += count;
    }
    return;
  }
  if (x != y) std::copy_n(x, layer.width, y);
  if (layer.type == LayerType::dropout && key)
    return kernels().drop_out(layer.dropout, *key, 0, y, layer.width);
  if (layer.type == LayerType::dropout)
    return static_cast<void>(
        std::transform(y, y + layer.width, y, [&](float value) { return (1 - layer.dropout) * value; }));
  in_float64(x, y, layer.width, [&](auto input, auto values) {
    equations_of(layer.type).forward({layer, input, key}, values);
  });
}

void backward_row(const Layer& layer, const std::optional<Key>& key, const float* x, float* delta) {
  if (layer.type == LayerType::norm) return kernels().backward_through_norm(x, delta, layer.width);
  if (layer.type == LayerType::dropout) return forward_row(layer, key, delta, delta);
  if (layer.type != LayerType::activation)
    return in_float64(x, delta, layer.width, [&](auto input, auto gradient) {
      equations_of(layer.type).backward({layer, input, key}, gradient);
    });
  for (std::size_t j = 0; const auto [count, activation] : layer.segments) {
    kernels().apply_slope_at(activation, x + j, delta + j, count);
    j += count;
  }
}

float loss_and_error(const Network& network, float* x, const float* seen, float scale, float* a,
                     float* scratch) {
  for (std::size_t i = 0; seen != nullptr && i < network.revealed_by.size(); ++i)
    x[i] = seen[network.revealed_by[i]] == 0 ? x[i] : 0;
  exponentiate(network, a, scratch);
  float loss = 0;
  for (const Output& run : network.outputs) {
    if (has_softmax(run)) {
      loss += softmax_loss(run, x, scale, a, scratch);
    } else if (run.likelihood == Loss::conditional) {
      loss += bell_loss(positions_of(network, run), x + run.first, scale, a + run.first, scratch + run.first);
    } else if (run.likelihood == Loss::cross_entropy || run.likelihood == Loss::squared) {
      loss += kernels().loss_and_error(run.likelihood, x + run.first, scale, a + run.first, run.size);
    } else {
      in_float64(x + run.first, a + run.first, run.size, [&](auto targets, auto outputs) {
        loss += static_cast<float>(
            likelihood_of(run.likelihood).loss({outputs, targets, positions_of(network, run)}));
        for (double& error : outputs) error *= scale;
      });
    }
  }
  return loss;
}

void to_means(const Network& network, float* a, float* scratch) {
  exponentiate(network, a, scratch);
  for (const Output& run : network.outputs) {
    float* own = a + run.first;
    if (has_softmax(run)) {
      const float total = std::reduce(scratch + first_class(run), scratch + run.first + run.size);
      for (std::size_t i = first_class(run); i < run.first + run.size; ++i) a[i] = scratch[i] / total;
    } else if (run.likelihood == Loss::cross_entropy) {
      kernels().activate(Activation::sigmoid, nullptr, own, own, run.size);
    } else if (run.likelihood != Loss::squared) {
      in_float64(own, own, run.size, [&](auto /*x*/, auto outputs) {
        likelihood_of(run.likelihood).mean({outputs, {}, positions_of(network, run)});
      });
    }
  }
}

}  // namespace cda::cpu
