#include "search/journal.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cda/error.h"
#include "data/csv.h"
#include "model/config.h"
#include "model/option_table.h"
#include "search/trial_json.h"
#include "train/checkpointer.h"

namespace cda {

using Json = nlohmann::json;
using Status = TrialResult::Status;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Journal, identity, budget, seconds, trials, retraining_epochs,
                                   retrained_epochs, finished)

namespace {

using Record = nlohmann::ordered_json;

constexpr int journal_format = 1;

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

std::map<std::string, std::string> identity_of(const SearchSetup& setup, const SearchRows& rows) {
  std::map<std::string, std::string> identity;
  const Json defaults = setup.defaults;
  for_each_option([&](const char* name, const char*,
                      const auto& given) { identity[name] = given ? defaults[name].dump() : ""; },
                  setup.fixed);
  // Never searched, and so the same whether they were given or not.
  identity["preset"] = defaults["preset"].dump();
  identity["seed"] = defaults["seed"].dump();
  identity["strategy"] = setup.strategy == Strategy::paper ? "paper" : "halving";
  identity["grid"] = Json(setup.grid).dump();
  identity["validation"] = std::to_string(setup.validation_rows);
  identity["validate_every"] = std::to_string(setup.validate_every.value_or(0));
  identity["early_stopping"] = Json(setup.early_stopping).dump();
  identity["patience"] = std::to_string(setup.patience);
  identity["retrain"] = Json(setup.retrain).dump();
  identity["data"] = std::to_string(checksum_of_data({.data = rows.training, .validation = rows.validation}));
  return identity;
}

std::string serialize(const Journal& journal) {
  Json json = journal;
  json["format"] = journal_format;
  return json.dump();
}

Journal deserialize_journal(std::string_view text, std::string_view name) {
  const auto refusal = [&] {
    return InputError(
        fmt::format("{} is not a record of a search by this version. Choose another folder.", name));
  };
  try {
    const Json json = Json::parse(text);
    if (json.at("format") != journal_format) throw refusal();
    Journal journal = json;
    for (std::size_t i = 0; i < journal.trials.size(); ++i) {
      const Trial& trial = journal.trials[i];
      if (trial.number != i + 1 || trial.parent > i || (trial.parent == 0 && !trial.change.empty()))
        throw refusal();
      validate(trial.config, std::max<std::size_t>(trial.config.components, 1));
    }
    return journal;
  } catch (const Json::exception&) {
    throw refusal();
  }
}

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
