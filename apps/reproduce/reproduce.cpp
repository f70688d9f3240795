#include "reproduce/reproduce.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cctype>

#include "cda/error.h"
#include "cda/files.h"
#include "core/text.h"
#include "reproduce/experiments.h"
#include "search/trial_json.h"

namespace cda {
namespace {

struct Listing {
  const char* name;
  const char* title;
  void (*run)(Lab&, Reproduction&);
  const char* named_set = "cifar10";
};

constexpr std::array listings{
    Listing{"table1", "The best plain and composite autoencoders", run_table1},
    Listing{"table3", "Both of them, fine-tuned", run_table3},
    Listing{"figure3", "Learning with low and with high noise", run_figure3},
    Listing{"figure4", "Filters from low and from high noise", run_figure4},
    Listing{"figure5", "Two autoencoders side by side", run_figure5},
    Listing{"figure6", "Cascade, joint and alternating training", run_figure6},
    Listing{"figure7", "Filters from joint training", run_figure7},
    Listing{"norb", "Plain and composite autoencoders on NORB", run_norb, "norb"},
    Listing{"rivals", "The composite and its rivals, with equal tuning and updates", run_rivals},
};

Reproduction carry_out(const ReproductionJob& job, Lab& lab) {
  Reproduction result{find_experiment(job.experiment), lab.setting()};
  std::ranges::find(listings, result.experiment.name, &Listing::name)->run(lab, result);
  return result;
}

nlohmann::ordered_json or_null(std::optional<double> value) {
  return value ? nlohmann::ordered_json(*value) : nlohmann::ordered_json();
}

}  // namespace

std::vector<Experiment> experiments() {
  std::vector<Experiment> all;
  for (const Listing& listing : listings) all.push_back({listing.name, listing.title, listing.named_set});
  return all;
}

Experiment find_experiment(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase_if(plain, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  std::vector<std::string> names;
  for (const Experiment& experiment : experiments()) {
    if (experiment.name == plain) return experiment;
    names.push_back(experiment.name);
  }
  throw InputError(fmt::format("there is no experiment '{}'. Choose from {}.", name, fmt::join(names, ", ")));
}

double estimate_seconds(const ReproductionJob& job, const Context& context) {
  Lab lab(job, Lab::Mode::rehearsal, context);
  carry_out(job, lab);
  return lab.seconds_needed();
}

Reproduction reproduce(const ReproductionJob& job, const Context& context) {
  make_folders(job.folder);
  const AtomicFile lock(job.folder / "experiment");  // Never committed.
  lock.claim();
  Lab lab(job, Lab::Mode::real, context);
  Reproduction result = carry_out(job, lab);
  if (job.options.scale == ExperimentScale::tiny) {
    for (Finding& finding : result.findings) finding.verdict = Verdict::untested;
  }
  return result;
}

std::string to_json(const Reproduction& reproduction) {
  using Record = nlohmann::ordered_json;
  Record record{{"experiment", reproduction.experiment.name},
                {"setting", reproduction.setting},
                {"quantities", Record::array()},
                {"findings", Record::array()},
                {"curves", Record::array()}};
  for (const Quantity& quantity : reproduction.quantities) {
    record["quantities"].push_back({{"name", quantity.name},
                                    {"unit", quantity.unit},
                                    {"paper", or_null(quantity.paper)},
                                    {"mean", quantity.mean()},
                                    {"deviation", or_null(quantity.deviation())},
                                    {"values", quantity.values},
                                    {"detail", quantity.detail}});
  }
  for (const Finding& finding : reproduction.findings) {
    record["findings"].push_back({{"claim", finding.claim},
                                  {"margin", finding.margin},
                                  {"unit", finding.unit},
                                  {"p_value", or_null(finding.p_value)},
                                  {"verdict", to_string(finding.verdict)}});
  }
  for (const CurveSet& set : reproduction.curve_sets) {
    for (const CurveSet::Curve& curve : set.curves)
      record["curves"].push_back(
          {{"chart", set.name}, {"name", curve.name}, {"points", nlohmann::json(curve.points)}});
  }
  return record.dump();
}

}  // namespace cda
