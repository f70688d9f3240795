#include "engine/cpu/team_steps.h"

#include <algorithm>

#include "core/chunks.h"

namespace cda::cpu {

TeamSteps::TeamSteps(const EngineSetup& setup, Weights& weights, Team& team)
    : setup_(setup), plain_{setup.network, setup.noise}, weights_(weights), team_(team) {
  // A rank's share of a batch varies. Twice its mean is nearly always enough, and any more takes a second
  // pass.
  plain_.batch_size = std::min(setup.batch_size, 2 * divide_up(setup.batch_size, team.size()));
  for (Tensor& tensor : plain_.network.tensors) {
    tensor.rate = tensor.rate > 0 ? 1 : 0;
    gradient_.tensors.push_back({{Panel(tensor.rows, tensor.cols)}});
  }
}

void TeamSteps::run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
                    std::span<double> losses) {
  if (!stepper_ || !stepper_->fits(objective))
    stepper_ = make_stepper(plain_, weights_, gradient_, objective);
  const std::vector<Slice> slices = learning_slices(setup_, objective);
  for (std::size_t n = 0; n < steps.size(); ++n) {
    auto loss = static_cast<float>(add_own_gradient(examples, objective, steps[n]));
    team_.sum({&loss, 1});
    losses[n] = loss;
    for (const Slice& slice : slices) descend(slice, steps[n]);
  }
}

// A step of plain SGD at rate α on m rows adds −α / m · Σ ∇L. So α = −m · error_scale adds these rows' part
// of what one process would find.
double TeamSteps::add_own_gradient(const Examples& examples, const Objective& objective, const Step& step) {
  own_rows_.clear();
  std::ranges::copy_if(step.rows, std::back_inserter(own_rows_),
                       [&](std::size_t row) { return row % team_.size() == team_.rank(); });
  double loss = 0;
  for (std::size_t first = 0; first < own_rows_.size(); first += plain_.batch_size) {
    const std::size_t count = std::min(plain_.batch_size, own_rows_.size() - first);
    const Step pass{step.number, std::span(own_rows_).subspan(first, count),
                    -static_cast<double>(count) * error_scale(setup_, step)};
    double part = 0;
    stepper_->run(examples, objective, {&pass, 1}, {&part, 1});
    loss += part;
  }
  return loss;
}

// It leaves the slice's gradient 0.
void TeamSteps::descend(const Slice& slice, const Step& step) {
  Panel& gradient = gradient_.tensors[slice.tensor].parameters;
  team_.sum({gradient.row(slice.row) + slice.col, (slice.rows - 1) * gradient.stride() + slice.cols});
  const Update update = update_for(setup_, step, setup_.network.tensors[slice.tensor]);
#pragma omp parallel for schedule(static) if (slice.rows * slice.cols > 100'000)
  for (std::size_t row = slice.row; row < slice.row + slice.rows; ++row) {
    weights_.tensors[slice.tensor].apply(row, slice.col, gradient.row(row) + slice.col, slice.cols, update);
    std::fill_n(gradient.row(row) + slice.col, slice.cols, 0.0F);
  }
}

}  // namespace cda::cpu
