#pragma once

// The sections of a report, each made from the models on show.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cda/context.h"
#include "cda/model.h"
#include "cda/report.h"
#include "report/html.h"
#include "report/view.h"

namespace cda {

/// A model on show.
struct ReportedModel {
  std::string name;
  const Model& model;
  const std::vector<BlockStatistics>& blocks;
  std::optional<ImageShape> picture;  ///< Empty where its rows make no pictures.
  Matrix filters;

  /// For figures of which `columns` share the page's width.
  std::unique_ptr<Renderer> view(std::size_t columns = 1) const {
    return picture ? image_view(*picture, columns) : column_view(model, filters);
  }
};
using ReportedModels = std::span<const ReportedModel>;

inline std::size_t most_layers(ReportedModels reported) {
  std::size_t most = 0;
  for (const ReportedModel& shown : reported) most = std::max(most, shown.model.layers.size());
  return most;
}

/// A figure's name, which says the layer, counted from 0, where there are several.
inline std::string in_layer(const std::string& name, std::size_t layer, ReportedModels reported) {
  return most_layers(reported) == 1 ? name : fmt::format("{}, layer {}", name, layer + 1);
}

Html filters_section(ReportedModels reported);
/// `probe_rows` is a sentence on the rows behind the probes' errors.
Html test_error_section(const std::vector<TestError>& errors, const std::string& probe_rows);
Html blocks_section(ReportedModels reported, const std::string& probe_rows);
Html concatenation_section(const Concatenation& concatenation, const std::string& probe_rows);
/// Empty if no model was validated.
Html validation_section(ReportedModels reported);
Html loss_section(ReportedModels reported);
Html samples_section(const ReportedModel& shown, const std::optional<Rows>& source, const Context& context);
/// For a model of a table or of counts: its columns, its odd rows and a map. `data` may be absent.
Html rows_sections(const Model& model, const std::optional<Dataset>& data, const Context& context);
Html scores_section(const Model& model, const Dataset& data, const Context& context);
Html options_section(ReportedModels reported);

}  // namespace cda
