// Plans a round, runs its trials against the clock, and so on; then retrains the winner.

#include "cda/search.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "cda/error.h"
#include "core/clock.h"
#include "core/threads.h"
#include "search/folder.h"
#include "search/plan.h"
#include "search/speed.h"
#include "search/trial.h"
#include "search/wording.h"
#include "search/workers.h"
#include "tasks/pretrain/cells.h"
#include "tasks/score/detector.h"
#include "train/checkpoint.h"

namespace cda {
namespace {

namespace fs = std::filesystem;
using Status = TrialResult::Status;

class Search {
 public:
  Search(const SearchJob& job, const Context& context)
      : job_(conformed(job, context)),
        started_(job.started),
        context_(context),
        rows_(rows_of(job_)),
        setup_(set_up(job_, rows_, context)),
        scorer_(setup_, rows_),
        folder_(job.folder),
        store_(folder_.store(), std::min(setup_.budget / 20, 60.0)),
        journal_(folder_.read_or({.identity = identity_of(setup_, rows_)})),
        earlier_seconds_(journal_.seconds) {}

  SearchResult run() {
    take_budget();
    if (journal_.finished) {
      folder_.write(journal_);  // Its table may have been deleted.
      return result();
    }
    if (!journal_.trials.empty())
      context_.note(fmt::format("going on after {:.0f} s of search", earlier_seconds_));
    save();
    fs::create_directory(folder_.store());
    try {
      if (journal_.retraining_epochs.empty()) run_trials();
      std::optional<Detector> detector = detector_in_time();
      if (setup_.retrain) retrain();
      attach(std::move(detector));
    } catch (const Cancelled&) {
      save();
      throw;
    }
    fs::remove_all(folder_.store());
    journal_.finished = true;
    save();
    return result();
  }

 private:
  /// The budget is the one option that may change. A new one takes up what the last one cut short.
  void take_budget() {
    const std::string budget = fmt::format("{}", setup_.budget);
    if (std::exchange(journal_.budget, budget) == budget) return;
    for (Trial& trial : journal_.trials) {
      if (trial.result.status == Status::stopped) trial.result = {};
    }
    journal_.retraining_epochs.clear();
    journal_.finished = false;
  }

  double seconds() const { return earlier_seconds_ + seconds_since(started_); }

  /// Less a margin, for work to notice that it must stop and for the results to be written.
  double seconds_left() const {
    return setup_.budget - std::clamp(setup_.budget / 100, std::min(setup_.budget / 10, 1.5), 10.0) -
           seconds();
  }

  void save() {
    journal_.seconds = seconds();
    folder_.write(journal_);
  }

  /// Runs `work` in a context that stops it when only `reserve` seconds are left. False if it was stopped so.
  template <class Work>
  bool in_time(const std::string& name, double reserve, const Work& work) {
    bool interrupted = false;
    Context context = context_.within(name);
    context.cancelled = [&] {
      // A kill must not give time back.
      if (seconds() - journal_.seconds > std::clamp(journal_.seconds / 200, 0.5, 30.0)) save();
      interrupted = interrupted || (context_.cancelled && context_.cancelled());
      return interrupted || seconds_left() <= reserve;
    };
    try {
      if (seconds_left() <= reserve) return false;
      work(context);
      return true;
    } catch (const Cancelled&) {
      if (interrupted) throw;
      return false;
    }
  }

  const Trial* leader() const {
    const std::vector<const Trial*> order = ranked(journal_.trials);
    return order.empty() ? nullptr : order.front();
  }

  /// The leader's config, with the epochs that early stopping kept.
  Config winning_config() const {
    const Trial& best = *leader();
    Config config = best.config;
    for (std::size_t r = 0; r < best.result.kept_epochs.size(); ++r) {
      const auto kept = static_cast<std::size_t>(
          std::lround(static_cast<double>(best.result.kept_epochs[r]) / best.effort));
      config.epochs[r] = std::min(config.epochs[r], kept);
    }
    return config;
  }

  void run_trials() {
    std::vector<Trial>& trials = journal_.trials;
    for (std::size_t next = 0;; ++next) {
      if (next == trials.size()) {
        for (Trial& trial : plan_round(setup_, trials, seconds_left())) trials.push_back(std::move(trial));
      }
      if (next == trials.size()) break;
      if (trials[next].result.status == Status::planned)
        job_.run_round ? run_on_workers() : run_one(trials[next]);
      if (trials[next].result.status == Status::stopped) break;
    }
    if (leader() != nullptr) return;
    if (trials.front().result.status == Status::diverged) {
      throw DivergedError(
          "every trial diverged. Lower the learning rate, or bring large values into range with "
          "standardize.");
    }
    throw InputError(
        fmt::format("the budget of {:g} s ran out before the first trial finished. Repeat the search with a "
                    "larger one; it goes on from here.",
                    setup_.budget));
  }

  double reserve() const {
    return leader() != nullptr ? Speed(setup_, journal_.trials).reserve_for(winning_config()) : 0;
  }

  /// All planned trials, which are of one round.
  void run_on_workers() {
    std::vector<const Trial*> planned;
    for (const Trial& trial : journal_.trials) {
      if (trial.result.status == Status::planned) planned.push_back(&trial);
    }
    job_.run_round(
        {.count = planned.size(),
         .order =
             [&](std::size_t i) { return trial_order(*planned.at(i), store_, seconds_left() - reserve()); },
         .take =
             [&](std::string_view report) {
               auto [number, outcome] = read_trial_report(report, store_);
               record(journal_.trials.at(number - 1), std::move(outcome));
               drop_unneeded_models();
             }});
    if (std::ranges::any_of(planned,
                            [](const Trial* trial) { return trial->result.status == Status::planned; }))
      throw Error("the workers left a trial undone. Repeat the search; it goes on from here.");
  }

  void run_one(Trial& trial) {
    drop_unneeded_models();
    const double start = seconds();
    TrialOutcome outcome;
    if (!in_time(fmt::format("trial {}", trial.number), reserve(), [&](const Context& context) {
          outcome = run_trial(trial, {setup_, rows_, scorer_, store_}, context);
        })) {
      outcome.result = {.status = Status::stopped, .seconds = seconds() - start};
    }
    record(trial, std::move(outcome));
  }

  void record(Trial& trial, TrialOutcome outcome) {
    trial.result = std::move(outcome.result);
    if (leader() == &trial) {
      cda::save(*outcome.model, folder_.best_model());
      journal_.retrained_epochs.clear();
    }
    write_file(folder_.table(), trials_csv(journal_.trials));
    save();
    context_.note(fmt::format("trial {}: {}{} ({})", trial.number, outcome_text(trial, setup_.by_probe),
                              leader() == &trial ? ", leads" : "", description(trial)));
  }

  /// Keeps what planned trials go through, and the first stages that later rounds may build on: the best one
  /// of each first level among the baselines or the screened.
  void drop_unneeded_models() const {
    constexpr std::size_t most_first_stages = 8;
    std::vector<std::string> needed;
    for (const Trial& trial : journal_.trials) {
      if (trial.result.status != Status::planned) continue;
      for (std::string& key : store_keys(trial)) needed.push_back(std::move(key));
    }
    std::set<double> levels;
    for (const Trial* trial : ranked(journal_.trials)) {
      const bool has_room = setup_.strategy == Strategy::paper || levels.size() < most_first_stages;
      if (trial->effort != journal_.trials.front().effort || !has_room) continue;
      if (!levels.insert(trial->config.noise.front()).second) continue;
      const std::vector<std::string> keys = store_keys(*trial);
      needed.insert(needed.end(), {keys[0], keys[1]});
    }
    store_.keep_only(needed);
  }

  /// Where time is short it gets fewer epochs, but no fewer than the winner had as a trial.
  std::vector<std::size_t> epochs_that_fit(Config config) const {
    const double fitting = seconds_left() / Speed(setup_, journal_.trials).of_retraining(config);
    const double effort = fitting < 1 ? std::max(fitting, leader()->effort) : 1;
    for (std::size_t& epochs : config.epochs) {
      if (epochs > 0) epochs = std::max(std::lround(effort * static_cast<double>(epochs)), 1L);
    }
    return config.epochs;
  }

  void retrain() {
    Config config = winning_config();
    if (journal_.retraining_epochs.empty()) journal_.retraining_epochs = epochs_that_fit(config);
    config.epochs = journal_.retraining_epochs;
    const auto sum = [](const auto& epochs) { return std::reduce(epochs.begin(), epochs.end()); };
    const std::vector<std::size_t>& paid_for = journal_.retrained_epochs;  // By an earlier budget.
    if (!paid_for.empty() && sum(config.epochs) <= sum(paid_for)) return;
    save();
    context_.note(fmt::format("retraining trial {} on all rows, for epochs {}", leader()->number,
                              fmt::join(config.epochs, ",")));

    TrainingJob job{.data = job_.data, .layers = {as_options(config)}, .fits_detector = false};
    if (job_.validation)
      job.data = {.rows = job_.data.rows.followed_by(job_.validation->rows),
                  .is_stretched = job_.data.is_stretched};
    const Checkpointing checkpointing = store_.checkpointing(to_json(config));
    try {
      const auto work = [&](const Context& context) { adopt(train(job, context, checkpointing).model); };
      if (!in_time("retraining", 0, work)) salvage(checkpointing.path);
    } catch (const DivergedError&) {
      context_.note("retraining diverged, so the best model so far stays");
    }
  }

  /// Retraining that the clock cut short still beats a model that has had far fewer epochs.
  void salvage(const fs::path& checkpoint) {
    if (fs::exists(checkpoint) && journal_.retrained_epochs.empty()) {
      Model model = deserialize_checkpoint(read_file(checkpoint), checkpoint.string()).model;
      Autoencoder& layer = model.layers.front();
      std::ranges::fill(layer.config.epochs, 0);
      for (const Epoch& epoch : layer.history.epochs) ++layer.config.epochs[epoch.stage - 1];
      const std::vector<std::size_t> full = winning_config().epochs;
      // An independent block learns in its own stage alone, so there the last stage tells.
      const std::ptrdiff_t from = layer.config.schedule == Schedule::independent ? std::ssize(full) - 1 : 0;
      const auto sum = [&](const auto& epochs) {
        return std::accumulate(epochs.begin() + from, epochs.end(), 0.0);
      };
      if (sum(layer.config.epochs) > 1.5 * leader()->effort * sum(full)) {
        context_.note(fmt::format("time ran out, so retraining ends after epochs {}",
                                  fmt::join(layer.config.epochs, ",")));
        return adopt(model);
      }
    }
    context_.note("time ran out, so the best model so far stays");
  }

  void adopt(const Model& retrained) {
    cda::save(retrained, folder_.best_model());
    journal_.retrained_epochs = retrained.layers.front().config.epochs;
  }

  /// A detector with a network of its own suits any trial's model, so it is trained once, while time is left.
  std::optional<Detector> detector_in_time() {
    std::optional<Detector> detector;
    if (!setup_.defaults.detector) return detector;
    in_time("final model", 0, [&](const Context& context) {
      const ThreadLimit limit(context.threads);
      const Model model = load_model(folder_.best_model());
      detector = train_detector(model.layers.front(), conform(model.schema, job_.data.rows).rows, context);
    });
    return detector;
  }

  void attach(std::optional<Detector> detector) const {
    const ThreadLimit limit(context_.threads);
    Model model = load_model(folder_.best_model());
    TrainingJob job = journal_.retrained_epochs.empty()
                          ? TrainingJob{.data = rows_.training, .validation = rows_.validation}
                          : TrainingJob{job_.data};
    job.data.rows = conform(model.schema, job.data.rows).rows;
    if (job.validation) job.validation->rows = conform(model.schema, job.validation->rows).rows;
    model.detector = std::move(detector);
    calibrate(model, job, context_);
    finish_counts(model, {{conform(model.schema, job_.data.rows).rows}}, job_.data.rows, context_);
    cda::save(model, folder_.best_model());
  }

  SearchResult result() const {
    if (leader() == nullptr)
      throw InputError("the folder's record has no finished trial. Choose another folder.");
    SearchResult result{.model = load_model(folder_.best_model()),
                        .retrained = !journal_.retrained_epochs.empty(),
                        .by_probe = setup_.by_probe,
                        .best = *leader(),
                        .seconds = journal_.seconds};
    for (const Trial& trial : journal_.trials) {
      if (trial.result.status != Status::planned) result.trials.push_back(trial);
      if (trial.step == "defaults" && trial.effort == result.best.effort &&
          trial.result.status == Status::finished) {
        result.defaults = trial;
      }
    }
    return result;
  }

  const SearchJob job_;
  const std::chrono::steady_clock::time_point& started_;
  const Context& context_;
  const SearchRows rows_;
  const SearchSetup setup_;
  const TrialScorer scorer_;
  const SearchFolder folder_;
  const ModelStore store_;
  Journal journal_;
  const double earlier_seconds_;
};

}  // namespace

SearchResult search(const SearchJob& job, const Context& context) {
  return Search(job, context).run();
}

}  // namespace cda
