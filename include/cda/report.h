#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cda/diagnostics.h"
#include "cda/patches.h"

namespace cda {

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

/// For a patch model: the first few pictures before and after, with a heat map for any that is unusual.
std::string report_html(const PatchModel& model, const Pictures& pictures, std::string_view title,
                        const Context& context = {});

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
std::vector<Fact> overview(const PatchModel& model);
/// Each option with its value as one would type it, and its help.
std::vector<Fact> option_values(const Config& config);

}  // namespace cda
