#include "train/trainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>

#include "cda/error.h"
#include "core/chunks.h"
#include "core/clock.h"
#include "core/threads.h"
#include "data/sampling.h"
#include "engine/team/shares.h"
#include "model/autoencoder.h"
#include "model/folds.h"
#include "model/network.h"

namespace cda {
namespace {

constexpr std::size_t longest_span = 1024;
constexpr double shortest_span_seconds = 0.06;

/// The share of the rate at step t of T:  min(1, (t + 1) / 50, 3 (1 − t / T)).
double ramp(double t, double steps) {
  return std::min({1.0, (t + 1) / 50, 3 * (1 - t / steps)});
}

/// Whether under a fifth of the values are set, in a few rows from all over.
bool are_sparse(const Rows& inputs) {
  const Matrix some = evenly_spaced(inputs, 64).to_matrix();
  return 5 * std::ranges::count(some.values(), 0.0F) > 4 * std::ssize(some.values());
}

/// What each member learns from. One that would have nothing, as where all rows are alike, gets all.
std::vector<std::vector<std::size_t>> rows_of_members(const Examples& examples, std::size_t members) {
  std::vector<std::vector<std::size_t>> all;
  for (std::size_t k = 0; k < members; ++k) {
    std::vector<std::size_t>& rows = all.emplace_back(rows_by_fold(examples.folds, k, false));
    if (!rows.empty()) continue;
    rows.resize(examples.inputs.count());
    std::iota(rows.begin(), rows.end(), std::size_t{0});
  }
  return all;
}

}  // namespace

Trainer::Trainer(const TrainerOptions& options, const Examples& examples, std::vector<Parameters>& members,
                 History& history, TrainerState& state, const Context& context)
    : options_(options),
      examples_(context.team == nullptr ? examples : deal(examples, options.engine.noise.kind, context)),
      members_(members),
      history_(history),
      state_(state),
      context_(context),
      rows_(rows_of_members(examples, members.size())),
      epoch_rows_(std::ranges::max(rows_, {}, &std::vector<std::size_t>::size).size()),
      batch_size_(std::min(options.engine.batch_size, epoch_rows_)),
      batches_(divide_up(epoch_rows_, batch_size_)) {}

void Trainer::run() {
  for (; at_.stage < options_.stages.size(); state_.enter_stage(at_.stage + 1)) {
    if (stage().epochs == 0) continue;
    start_stage();
    try {
      while (at_.epoch < stage().epochs &&
             (options_.patience == 0 || at_.stale_validations < options_.patience))
        run_epoch(false);
    } catch (const Cancelled&) {
      store();
      throw;
    }
    store();
    return_to_best();
    if (options_.stages_stand_alone) state_.best = {};
  }
}

void Trainer::run_open_epoch() {
  start_stage();
  run_epoch(true);
  store();
}

void Trainer::start_stage() {
  EngineSetup setup = options_.engine;
  setup.network = stage().network;
  setup.batch_size = batch_size_;
  setup.has_sparse_inputs = (setup.noise.kind == Corruption::mask || setup.noise.kind == Corruption::swap) &&
                            are_sparse(examples_.inputs);
  engines_.clear();
  for (; setup.member < members_.size(); ++setup.member) {
    if (state_.optimizers.size() == setup.member)
      state_.optimizers.push_back(initial_state(setup, members_[setup.member]));
    setup.noise.seed = member_seed(options_.engine.noise.seed, setup.member);
    engines_.push_back(make_training_engine(setup, state_.optimizers[setup.member],
                                            state_.steps_taken + setup.member == 0, context_));
  }
  at_.ages.resize(stage().turns.size());
}

// An epoch ends only after its validation, so that one cut short is made again on resuming.
void Trainer::run_epoch(bool is_open) {
  const std::size_t rows = epoch_rows_;
  std::vector<std::vector<std::size_t>> orders;
  for (std::size_t k = 0; k < members_.size(); ++k) {
    if (!options_.shuffles) {
      orders.push_back(rows_[k]);
      continue;
    }
    const Key key = Key(member_seed(options_.engine.noise.seed, k), Purpose::shuffle).at(history_.passes);
    for (std::size_t& row : orders.emplace_back(key.permutation(rows))) row = rows_[k][row % rows_[k].size()];
  }

  while (at_.batch < batches_) {
    run_span(orders, is_open);
    if (options_.is_checkpoint_due()) {
      store();
      options_.save_checkpoint();
    }
    const std::size_t done = std::min(at_.batch * batch_size_, rows);
    context_.report({stage().name, (is_open ? 0 : at_.epoch * rows) + done,
                     (is_open ? 1 : stage().epochs) * rows, "rows", at_.loss / static_cast<double>(done)});
  }
  Epoch epoch{at_.stage + 1, at_.loss / static_cast<double>(rows)};
  std::optional<double> score;
  if (options_.validate &&
      ((at_.epoch + 1) % options_.validate_every == 0 || at_.epoch + 1 == stage().epochs)) {
    store();
    score = options_.validate(epoch);
  }
  ++history_.passes;
  ++at_.epoch;
  at_.batch = 0;
  at_.loss = 0;
  if (!at_.retraining) history_.epochs.push_back(epoch);
  if (score && options_.early_stopping) keep_if_best(*score);
}

void Trainer::run_span(const std::vector<std::vector<std::size_t>>& orders, bool is_open) {
  const std::uint64_t age = std::accumulate(at_.ages.begin(), at_.ages.end(), std::uint64_t{0});
  const std::size_t turn =
      (options_.switch_every == 0 ? age : at_.epoch / options_.switch_every) % stage().turns.size();
  const bool turn_is_one_step = stage().turns.size() > 1 && options_.switch_every == 0;
  const std::size_t count = turn_is_one_step ? 1 : std::min(span_length_, batches_ - at_.batch);
  const double all_steps = is_open ? HUGE_VAL : static_cast<double>(stage().epochs * batches_);
  const auto start = std::chrono::steady_clock::now();
  BasicMatrix<double> losses(members_.size(), count);
  for_each_member([&](std::size_t k) {
    std::vector<Step> steps(count);
    for (std::size_t i = 0; i < count; ++i) {
      const auto rest = std::span(orders[k]).subspan((at_.batch + i) * batch_size_);
      const double share =
          options_.rate_schedule == RateSchedule::ramp ? ramp(static_cast<double>(age + i), all_steps) : 1;
      steps[i] = {history_.steps + i, rest.first(std::min(batch_size_, rest.size())),
                  share * options_.learning_rate, age + i + 1, at_.ages[turn] + i + 1};
    }
    engines_[k]->run(examples_, stage().turns[turn], steps, losses.row(k));
  });
  // The clock only decides where training pauses, which no result depends on.
  if (count == span_length_ && seconds_since(start) < shortest_span_seconds)
    span_length_ = std::min(2 * span_length_, longest_span);
  for (std::size_t i = 0; i < count;
       ++i, ++at_.batch, ++at_.ages[turn], ++history_.steps, ++state_.steps_taken) {
    for (std::size_t k = 0; k < members_.size(); ++k)
      at_.loss += losses(k, i) / static_cast<double>(members_.size());
    if (!std::isfinite(at_.loss)) diverge();
  }
}

// Threads that have a member each never wait for one another within a span. Any members that are left over
// share the threads.
void Trainer::for_each_member(const std::function<void(std::size_t)>& work) {
  const auto threads = static_cast<std::size_t>(omp_get_max_threads());
  const bool are_apart = context_.team == nullptr && engines_[0]->name() == "cpu" && threads > 1;
  const std::size_t left_over = threads > members_.size() * 2 || members_.size() == 1 ? members_.size()
                                : threads > members_.size()                           ? 0
                                                            : members_.size() % threads;
  const std::size_t apart = are_apart ? members_.size() - left_over : 0;
  in_parallel(apart, work);
  for (std::size_t k = apart; k < members_.size(); ++k) work(k);
}

void Trainer::store() {
  for (std::size_t k = 0; k < members_.size(); ++k) {
    EngineState& state = state_.optimizers[k];
    engines_[k]->store(state);
    if (!all_finite(state.parameters) || !all_finite(state.second_moment)) diverge();
    members_[k] = state.average.empty() ? state.parameters : state.average;
  }
}

void Trainer::keep_if_best(double score) {
  if (!state_.best.members.empty() && score >= state_.best.score) {
    ++at_.stale_validations;
    return;
  }
  state_.best = {members_, score, history_.steps, history_.passes};
  history_.kept_epochs[at_.stage] = at_.epoch;
  at_.stale_validations = 0;
}

// The counters go back too, so that at a constant rate the kept epochs alone would give the same weights.
void Trainer::return_to_best() {
  if (state_.best.members.empty()) return;
  members_ = state_.best.members;
  history_.steps = state_.best.steps;
  history_.passes = state_.best.passes;
}

void Trainer::diverge() const {
  throw DivergedError(
      fmt::format("training diverged: the loss or the weights stopped being finite by step {}, in {}. Lower "
                  "the learning rate from {} to {:.2g} or less{}.",
                  history_.steps + 1, stage().name, options_.learning_rate, options_.learning_rate / 10,
                  options_.advice));
}

}  // namespace cda
