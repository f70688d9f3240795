#include "search/results.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "io/csv.h"
#include "search/trial_json.h"

namespace cda {
namespace {

using Json = nlohmann::json;
using Record = nlohmann::ordered_json;
using Status = TrialResult::Status;

/// A trial as users see it, in trials.csv and in JSON alike.
Record record_of(const Trial& trial) {
  const TrialResult& result = trial.result;
  Record record{{"trial", trial.number},
                {"step", trial.step},
                {"parent", trial.parent > 0 ? Record(trial.parent) : Record()},
                {"change", trial.change.empty() ? Record() : Record(trial.change)},
                {"effort", trial.effort},
                {"status", Json(result.status).get<std::string>()},
                {"score", result.status == Status::finished ? Record(result.score) : Record()},
                {"seconds", std::round(1000 * result.seconds) / 1000},
                {"kept_epochs", result.kept_epochs}};
  const Record options = Record::parse(to_json(trial.config));
  for (const auto& [name, value] : options.items()) record[name] = value;
  // These belong to the search, and a trial's own config leaves them off.
  for (const char* name : {"validation", "validate_every", "early_stopping", "patience", "retrain"})
    record.erase(name);
  return record;
}

/// A list has spaces between its items, since a spreadsheet would read 500,500 as one number.
std::string cell_of(const Record& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return csv_cell(value.get<std::string>());
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const Record& item : value) items.push_back(item.dump());
  return fmt::format("{}", fmt::join(items, " "));
}

}  // namespace

std::string trials_csv(const std::vector<Trial>& trials) {
  std::vector<std::string> names;
  const Record blank = record_of({});
  for (const auto& column : blank.items()) names.push_back(column.key());
  std::string text = fmt::format("{}\n", fmt::join(names, ","));
  for (const Trial& trial : trials) {
    if (trial.result.status == Status::planned) continue;
    std::vector<std::string> cells;
    for (const Record& value : record_of(trial)) cells.push_back(cell_of(value));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

std::string to_json(const SearchResult& result) {
  Record trials = Record::array();
  for (const Trial& trial : result.trials) {
    Record record = record_of(trial);
    record["curve"] = Json(trial.result.curve);
    trials.push_back(std::move(record));
  }
  return Record{{"measure", result.by_probe ? "probe_error" : "denoising_error"},
                {"best_trial", result.best.number},
                {"best_score", result.best.result.score},
                {"default_score", result.defaults ? Record(result.defaults->result.score) : Record()},
                {"effort", result.best.effort},
                {"retrained", result.retrained},
                {"seconds", result.seconds},
                {"options", Record::parse(to_json(result.model.layers.front().config))},
                {"trials", std::move(trials)}}
      .dump();
}

}  // namespace cda
