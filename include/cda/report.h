#pragma once

#include <optional>
#include <string>

#include "cda/context.h"
#include "cda/model.h"
#include "cda/rows.h"

namespace cda {

struct ReportOptions {
  std::string title = "Composite denoising autoencoder";
  /// The first few of these rows are corrupted and reconstructed, in place of the model's own examples.
  std::optional<Rows> samples;
};

/// One HTML page about a model: its options, filters, loss and samples. It has no scripts and loads nothing.
std::string report_html(const Model& model, const ReportOptions& options = {}, const Context& context = {});

}  // namespace cda
