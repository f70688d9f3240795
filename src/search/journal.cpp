#include "search/journal.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cda/error.h"
#include "model/config.h"
#include "model/migration.h"
#include "model/option_table.h"
#include "search/trial_json.h"
#include "train/checkpoint.h"

namespace cda {

using Json = nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Journal, identity, budget, seconds, trials, retraining_epochs,
                                   retrained_epochs, finished)

namespace {

constexpr int journal_format = 2;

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
    Json json = Json::parse(text);
    migrate_journal(json);
    if (json.at("format") != journal_format) throw refusal();
    Journal journal = json;
    for (std::size_t i = 0; i < journal.trials.size(); ++i) {
      Trial& trial = journal.trials[i];
      if (trial.number != i + 1 || trial.parent > i || (trial.parent == 0 && !trial.change.empty()))
        throw refusal();
      validate(trial.config, std::max<std::size_t>(trial.config.components, 1));
    }
    return journal;
  } catch (const Json::exception&) {
    throw refusal();
  }
}

}  // namespace cda
