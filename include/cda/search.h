#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cda/context.h"
#include "cda/data.h"
#include "cda/model.h"
#include "cda/options.h"

namespace cda {

enum class Strategy { halving, paper };

/// What the paper's strategy tries. An empty list follows the paper, or `levels` where those are given.
struct SearchGrid {
  std::vector<double> levels;                   ///< Of the plain baselines.
  std::vector<double> rates;                    ///< Each is tried at each of those levels.
  std::vector<double> pair_levels;              ///< Every two of them make a cascade.
  std::vector<std::vector<double>> level_sets;  ///< The longer cascades.

  bool operator==(const SearchGrid&) const = default;
};

struct SearchOptions {
  Strategy strategy = Strategy::halving;
  /// Seconds of wall clock for all the work. By default 600 for halving, and no limit for the paper's.
  std::optional<double> budget;
  SearchGrid grid;
};

/// Sets `strategy`, `budget` or a list of the grid from text, such as "10m". Throws InputError on a bad one.
void set_option(SearchOptions& options, std::string_view name, std::string_view text);

/// Trials that don't depend on each other, for workers in other processes. Make one call at a time.
struct TrialRound {
  std::size_t count = 0;
  /// What `TrialWorker::run` takes for a trial. It may hold a model, so ask for it only when a worker is
  /// free.
  std::function<std::string(std::size_t)> order;
  /// Takes what a worker returned, in any order.
  std::function<void(std::string_view)> take;
};

struct SearchJob {
  Dataset data;                  ///< Its labels serve validation alone.
  std::filesystem::path folder;  ///< For the results, and for all that a killed search goes on from.
  Options fixed;                 ///< What every trial keeps, and how trials are validated.
  SearchOptions options;
  std::optional<Dataset> validation;  ///< In place of rows held out from `data`.
  /// Where the budget starts. Make it earlier to count the reading of the data.
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  /// Has workers run every trial of a round. Without it, they run here, one by one.
  std::function<void(const TrialRound&)> run_round;
};

/// The job with its rows, for another process of the same version. It leaves out `run_round`.
std::string serialize(const SearchJob& job);
SearchJob deserialize_search_job(std::string_view bytes);

/// Runs trials for a search in another process. It needs none of that one's files, and threads may share it.
class TrialWorker {
 public:
  explicit TrialWorker(const SearchJob& job, const Context& context = {});

  /// `scratch` is an empty folder.
  std::string run(std::string_view order, const std::filesystem::path& scratch,
                  const Context& context = {}) const;

 private:
  struct Bench;
  std::shared_ptr<const Bench> bench_;
};

/// How a trial went. Scores are errors on the validation rows: lower is better.
struct TrialResult {
  enum class Status { planned, finished, diverged, stopped };
  struct Point {
    std::size_t epoch = 0;  ///< Counted through all stages.
    std::size_t stage = 0;
    double score = 0;
  };
  /// What later trials are planned from.
  struct Timing {
    double preparation = 0;  ///< Seconds, as are the next two. 0 if another trial's was shared.
    double training = 0;
    double scoring = 0;
    double rows_trained = 0;  ///< In `training`, over all epochs.
  };

  Status status = Status::planned;
  double score = 0;  ///< Only of a finished trial.
  std::vector<Point> curve;
  std::vector<std::size_t> kept_epochs;  ///< Of each stage, by early stopping. Empty without it.
  double seconds = 0;
  Timing timing;
};

struct Trial {
  std::size_t number = 0;  ///< Counted from 1.
  std::size_t round = 0;   ///< The trials of a round don't depend on each other's results.
  std::string step;        ///< What its round is for, such as "pairs".
  Config config;
  double effort = 1;       ///< The share of the config's updates that it gets. Compare only equal efforts.
  bool has_curve = true;   ///< It is validated along the way too.
  std::size_t parent = 0;  ///< The number of the trial that it varies, if any.
  std::string change;      ///< How it differs from that one, such as "more noise".
  TrialResult result;
};

struct SearchResult {
  Model model;                ///< As in the folder's best.safetensors.
  bool retrained = false;     ///< On all rows. If not, it is the best trial's own model.
  bool by_probe = false;      ///< Scores are the probe's error, not the denoising error.
  std::vector<Trial> trials;  ///< Those that ran, in order.
  Trial best;
  std::optional<Trial> defaults;  ///< At the best trial's effort, if they finished there.
  double seconds = 0;             ///< With those of earlier runs in the folder.
};

/// Looks for the options that validate best, and leaves trials.csv and best.safetensors in the job's folder.
/// It goes on from an earlier search there, and throws InputError if that had other data or options.
SearchResult search(const SearchJob& job, const Context& context = {});

/// All but the model.
std::string to_json(const SearchResult& result);

/// One HTML page with the leading trials' curves and a table of all. It has no scripts and loads nothing.
std::string search_report_html(const SearchResult& result);
/// The best trial's score and options beside the defaults', in a few lines.
std::string describe(const SearchResult& result);

}  // namespace cda
