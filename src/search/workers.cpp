#include "search/workers.h"

#include <limits>

#include "cda/error.h"
#include "core/clock.h"
#include "engine/team/message.h"
#include "model/option_table.h"
#include "search/trial_json.h"

namespace cda {
namespace {

/// The one clock that machines share.
double time_of_day() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

void store_models(const Message& content, const ModelStore& store) {
  for (const auto& [key, bytes] : content.at("models").items())
    store.put(key, deserialize_model(bytes_in(bytes)));
}

/// Null where an option is left to the preset.
Message options_json(const Options& options) {
  Message json = overridden({}, options);
  for_each_option(
      [&](const char* name, const char* /*help*/, const auto& option) {
        if (!option) json[name] = nullptr;
      },
      options);
  return json;
}

}  // namespace

std::string serialize(const SearchJob& given) {
  const SearchJob job = conformed(given, {});  // A table's text stays here.
  Message content{{"folder", job.folder.string()},
                  {"fixed", options_json(job.fixed).dump()},
                  {"strategy", job.options.strategy},
                  {"grid", job.options.grid},
                  {"started", time_of_day() - seconds_since(job.started)}};
  content["data"] = packed(job.data);
  if (job.options.budget) content["budget"] = *job.options.budget;
  if (job.validation) content["validation"] = packed(*job.validation);
  return sealed(std::move(content));
}

SearchJob deserialize_search_job(std::string_view bytes) {
  Message content = opened(bytes);
  SearchJob job{.data = unpack_dataset(std::move(content.at("data"))),
                .folder = content.at("folder").get<std::string>(),
                .fixed = options_from_json(content.at("fixed").get<std::string>()),
                .options = {.strategy = content.at("strategy"), .grid = content.at("grid")}};
  job.started -=
      std::chrono::milliseconds(std::lround(1000 * (time_of_day() - content.at("started").get<double>())));
  if (content.contains("budget")) job.options.budget = content["budget"].get<double>();
  if (content.contains("validation")) job.validation = unpack_dataset(std::move(content["validation"]));
  return job;
}

std::string trial_order(const Trial& trial, const ModelStore& store, double seconds) {
  Message order{{"trial", trial}, {"deadline", time_of_day() + seconds}, {"models", Message::object()}};
  const std::vector<std::string> keys = store_keys(trial);
  const auto furthest =
      std::find_if(keys.rbegin(), keys.rend(), [&](const std::string& key) { return store.has(key); });
  if (furthest != keys.rend())
    order["models"][*furthest] = as_binary(serialize(store.find(*furthest).value()));
  return sealed(std::move(order));
}

std::pair<std::size_t, TrialOutcome> read_trial_report(std::string_view bytes, const ModelStore& store) {
  const Message report = opened(bytes);
  store_models(report, store);
  TrialOutcome outcome{report.at("result").get<TrialResult>()};
  if (report.contains("model")) outcome.model = deserialize_model(bytes_in(report["model"]));
  return {report.at("number").get<std::size_t>(), std::move(outcome)};
}

struct TrialWorker::Bench {
  Bench(const SearchJob& job, const Context& context)
      : rows(rows_of(job)), setup(set_up(job, rows, context)), scorer(setup, rows) {}

  SearchRows rows;
  SearchSetup setup;
  TrialScorer scorer;
};

TrialWorker::TrialWorker(const SearchJob& job, const Context& context)
    : bench_(std::make_shared<Bench>(job, context)) {}

std::string TrialWorker::run(std::string_view order, const std::filesystem::path& scratch,
                             const Context& context) const {
  const Message given = opened(order);
  const Trial trial = given.at("trial");
  const ModelStore store(scratch, std::numeric_limits<double>::infinity());
  store_models(given, store);
  const auto is_late = [deadline = given.at("deadline").get<double>()] { return time_of_day() >= deadline; };
  Context timed = context;
  timed.cancelled = [&] { return is_late() || (context.cancelled && context.cancelled()); };

  TrialOutcome outcome{{.status = TrialResult::Status::stopped}};
  const auto start = std::chrono::steady_clock::now();
  try {
    if (!is_late()) outcome = run_trial(trial, {bench_->setup, bench_->rows, bench_->scorer, store}, timed);
  } catch (const Cancelled&) {
    if (!is_late()) throw;
    outcome.result.seconds = seconds_since(start);
  }
  Message report{{"number", trial.number}, {"result", outcome.result}, {"models", Message::object()}};
  if (outcome.model) report["model"] = as_binary(serialize(*outcome.model));
  // Only a preparation or a first stage serves later rounds.
  const std::vector<std::string> keys = store_keys(trial);
  for (const std::string& key : {keys[0], keys[1]}) {
    if (store.has(key) && !given["models"].contains(key))
      report["models"][key] = as_binary(serialize(store.find(key).value()));
  }
  return sealed(std::move(report));
}

}  // namespace cda
