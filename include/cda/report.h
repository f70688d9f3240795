#pragma once

// Numbers for what the paper judges by eye. docs/report.md defines each.

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <string>
#include <string_view>
#include "cda/context.h"
#include "cda/data.h"
#include "cda/matrix.h"
#include "cda/model.h"
#include "cda/rows.h"

namespace cda {

struct DiagnosticOptions {
  /// With labels, the rows that probes are fitted to. Images lend their shape to a model without one.
  std::optional<Dataset> data;
  /// The labelled rows that errors are measured on. By default, a fifth of `data` is held out.
  std::optional<Dataset> test;
  bool concatenation = true;  ///< It takes one probe for each pair of autoencoders.
};

struct BlockStatistics {
  std::size_t layer = 1;  ///< Counted from 1, as is the block.
  std::size_t block = 1;
  std::size_t units = 0;
  double noise = 0;         ///< The level that the block last learnt at.
  double undertrained = 0;  ///< The share of its units whose weights are still mostly noise.
  /// In pixels. This and the next are medians over the other units, and are empty if there are none.
  std::optional<double> radius;
  std::optional<double> effective_inputs;
  std::optional<double> probe_error;  ///< From this block's features alone, as a fraction.
};

/// The probe's error from two independently trained autoencoders side by side (the paper's Fig. 5).
struct Concatenation {
  std::vector<double> levels;  ///< Rising.
  /// Levels × levels, symmetric: the error of each pair of different autoencoders at those two levels.
  BasicMatrix<std::vector<double>> errors;

  std::optional<double> mean_error(std::size_t i, std::size_t j) const;
};

struct Diagnostics {
  std::vector<std::vector<BlockStatistics>> blocks;  ///< For each model, layer after layer.
  /// Of the one-layer models that have one level or are `independent`. Empty without labels or any pair.
  std::optional<Concatenation> concatenation;
};

/// Encodes the data once for each model. Throws InputError before any work if it does not suit them all.
Diagnostics diagnose(std::span<const Model> models, const DiagnosticOptions& options = {},
                     const Context& context = {});

/// The linear probe's error on some inputs, as a fraction.
struct TestError {
  std::string inputs;  ///< Such as "Raw pixels".
  double error = 0;
};

struct ReportOptions {
  std::string title = "Composite denoising autoencoder";
  /// The first few of these rows are corrupted and reconstructed, on a page about one model. By default they
  /// are the diagnostics' data, or else any examples that the model was asked to keep.
  std::optional<Rows> samples;
  std::vector<std::string> names;  ///< One for each model. By default "Model 1" and so on.
  DiagnosticOptions diagnostics;
  /// Errors that are known already. They stand beside any that labelled data gives for the models.
  std::vector<TestError> test_errors;
};

struct Report {
  std::string html;         ///< One page, which has no scripts and loads nothing.
  Diagnostics diagnostics;  ///< The numbers on it.
};

/// The filters, blocks, curves and options of one model, or of several side by side.
Report make_report(std::span<const Model> models, const ReportOptions& options = {},
                   const Context& context = {});

/// The page alone, for one model.
std::string report_html(const Model& model, const ReportOptions& options = {}, const Context& context = {});

struct Fact {
  std::string name;
  std::string value;
  std::string detail;
};

/// The hidden units of all layers.
std::size_t feature_count(const Model& model);
std::size_t parameter_count(const Model& model);

/// The model's sizes and how far it was trained.
std::vector<Fact> overview(const Model& model);
/// Each option with its value as one would type it, and its help.
std::vector<Fact> option_values(const Config& config);

}  // namespace cda
