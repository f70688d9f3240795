#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cda/context.h"
#include "cda/diagnostics.h"
#include "cda/model.h"
#include "cda/reproduce.h"
#include "cda/rows.h"
#include "cda/search.h"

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

/// One HTML page with the leading trials' curves and a table of all. It has no scripts and loads nothing.
std::string search_report_html(const SearchResult& result);
/// One HTML page with the paper's figures beside ours. It has no scripts and loads nothing.
std::string reproduction_report_html(const Reproduction& reproduction, const Context& context = {});

}  // namespace cda
