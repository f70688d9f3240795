#pragma once

// The experiments of Geras and Sutton's paper. docs/reproducing.md describes each.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cda/context.h"
#include "cda/data.h"
#include "cda/model.h"
#include "cda/options.h"
#include "cda/report.h"
#include "cda/search.h"

namespace cda {

struct Experiment {
  std::string name;       ///< Such as "figure6".
  std::string title;      ///< What it compares.
  std::string named_set;  ///< The paper's data for it, such as "cifar10".
};

std::vector<Experiment> experiments();
/// Throws InputError if there is none of that name. Letter case and punctuation don't matter.
Experiment find_experiment(std::string_view name);

/// `full` is the paper's, and `tiny` only shows that an experiment runs.
enum class ExperimentScale { full, small, tiny };

struct ReproductionOptions {
  ExperimentScale scale = ExperimentScale::small;
  Preset preset = Preset::paper;  ///< Or `fast`.
  std::size_t seeds = 3;
};

/// Sets `scale`, `preset` or `seeds` from text. Throws InputError on a bad one.
void set_option(ReproductionOptions& options, std::string_view name, std::string_view text);

struct ReproductionJob {
  std::string experiment;
  Dataset training;  ///< Labelled images of bytes at their full size, as are the test rows.
  Dataset test;
  /// Holds every measurement, so that a killed run goes on and experiments share their work.
  std::filesystem::path folder;
  ReproductionOptions options;
};

/// Something that was measured once for each seed.
struct Quantity {
  std::string name;
  std::string unit;  ///< Such as "%".
  std::vector<double> values;
  std::optional<double> paper;  ///< The paper's figure, which is at full scale.
  std::string detail;           ///< Such as the options that validation chose.

  double mean() const;
  /// The sample standard deviation. Empty for a single value.
  std::optional<double> deviation() const;
};

enum class Verdict { held, failed, within_noise, untested };
std::string_view to_string(Verdict verdict);

/// A claim, put to the test on two quantities.
struct Finding {
  std::string claim;
  double margin = 0;  ///< Between their means. It is positive where it favours the claim.
  std::string unit;
  std::optional<double> p_value;  ///< Two-sided, by Student's t-test over the seeds.
  Verdict verdict = Verdict::untested;
};

/// Validation errors through training, as the mean over seeds.
struct CurveSet {
  struct Curve {
    std::string name;
    std::vector<TrialResult::Point> points;
  };

  std::string name;
  std::vector<Curve> curves;
};

struct Reproduction {
  struct NamedModel {
    std::string name;
    Model model;
  };

  Experiment experiment;
  std::string setting;       ///< The data, sizes and epochs, in words.
  std::string in_the_paper;  ///< What the paper reports, in words.
  std::vector<Quantity> quantities;
  std::vector<Finding> findings;
  std::vector<CurveSet> curve_sets;
  std::optional<Concatenation> concatenation;
  std::vector<NamedModel> models;  ///< Those whose filters are worth a look, of the first seed.
};

/// The seconds that `reproduce` still needs, roughly, from a brief trial on this machine. It writes nothing.
double estimate_seconds(const ReproductionJob& job, const Context& context = {});

/// Throws InputError if the job's folder is from other data, or another scale or preset.
Reproduction reproduce(const ReproductionJob& job, const Context& context = {});

/// The setting, quantities, findings and curves.
std::string to_json(const Reproduction& reproduction);

using TextTable = std::vector<std::vector<std::string>>;

TextTable quantities_table(const Reproduction& reproduction);
TextTable findings_table(const Reproduction& reproduction);

/// One HTML page with the paper's figures beside ours. It has no scripts and loads nothing.
std::string reproduction_report_html(const Reproduction& reproduction, const Context& context = {});

}  // namespace cda
