#include "engine/cpu/team_steps.h"

#include "core/chunks.h"
#include "engine/step_constants.h"

namespace cda::cpu {

// A rank's share of a batch varies. Twice its mean is nearly always enough, and any more takes a second pass.
TeamSteps::TeamSteps(const Network& network, Weights& weights, bool bf16, Team& team)
    : network_(network),
      weights_(weights),
      bf16_(bf16),
      team_(team),
      capacity_(std::min(network.batch_size, 2 * divide_up(network.batch_size, team.size()))) {
  for_each_tensor(
      [](const char*, Trainable& gradient, const Trainable& tensor) {
        gradient.value = Panel(tensor.value.rows(), tensor.value.cols());
      },
      gradient_, weights);
}

void TeamSteps::run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
                    std::span<double> losses) {
  if (!pipeline_ || !pipeline_->fits(objective)) {
    Network plain = network_;
    plain.optimizer = Optimizer::sgd;
    plain.batch_size = capacity_;
    pipeline_.emplace(plain, weights_, gradient_, objective, bf16_);
  }
  for (std::size_t n = 0; n < steps.size(); ++n) {
    const Step& step = steps[n];
    auto loss = static_cast<float>(add_own_gradient(examples, objective, step));
    team_.sum({&loss, 1});
    losses[n] = loss;
    for (const Group& group : objective.groups) {
      if (!group.learns) continue;
      descend(&Weights::encoder, group.first, group.count, for_encoder(step));
      if (!weights_.tied()) descend(&Weights::decoder, group.first, group.count, step);
      descend_bias(&Weights::hidden_bias, group.first, group.count, for_encoder(step));
    }
    descend_bias(&Weights::visible_bias, 0, weights_.outputs(), for_visible_bias(step));
  }
}

// A step of plain SGD at rate α on m rows adds −α / m · Σ ∇L. So α = −m · error_scale adds these rows' part
// of what one process would find.
double TeamSteps::add_own_gradient(const Examples& examples, const Objective& objective, const Step& step) {
  own_rows_.clear();
  std::ranges::copy_if(step.rows, std::back_inserter(own_rows_),
                       [&](std::size_t row) { return row % team_.size() == team_.rank(); });
  double loss = 0;
  for (std::size_t first = 0; first < own_rows_.size(); first += capacity_) {
    const std::size_t count = std::min(capacity_, own_rows_.size() - first);
    const Step pass{.number = step.number,
                    .rows = std::span(own_rows_).subspan(first, count),
                    .rate = -static_cast<double>(count) * error_scale(network_, step),
                    .encoder_share = delta_scale(network_, step)};
    double part = 0;
    pipeline_->run(examples, objective, {&pass, 1}, {&part, 1});
    loss += part;
  }
  return loss;
}

// For `count` units from `first` on. It leaves their gradient 0.
void TeamSteps::descend(Trainable Weights::*tensor, std::size_t first, std::size_t count, const Step& step) {
  Panel& gradient = (gradient_.*tensor).value;
  team_.sum({gradient.row(first), count * gradient.stride()});
  const Update update = update_for(network_, step);
#pragma omp parallel for schedule(static) if (count * gradient.cols() > 100'000)
  for (std::size_t unit = first; unit < first + count; ++unit) {
    (weights_.*tensor).apply(unit, 0, gradient.row(unit), gradient.cols(), update);
    std::fill_n(gradient.row(unit), gradient.stride(), 0.0F);
  }
}

void TeamSteps::descend_bias(Trainable Weights::*bias, std::size_t first, std::size_t count,
                             const Step& step) {
  if (!network_.learns_biases) return;
  const std::span gradient((gradient_.*bias).value.row(0) + first, count);
  team_.sum(gradient);
  (weights_.*bias).apply(0, first, gradient.data(), count, update_for(network_, step));
  std::ranges::fill(gradient, 0.0F);
}

}  // namespace cda::cpu
