#include "cda/report.h"
#include "report/page.h"
#include "report/sections.h"

namespace cda {
namespace {

/// The options of one layer, counted from 0: a line for each model of those that differ, then the rest.
Html option_figures(ReportedModels reported, std::size_t layer) {
  std::vector<std::vector<std::string>> differences{{"Model"}};
  std::vector<std::vector<Fact>> options;
  for (const ReportedModel& shown : reported) {
    if (layer >= shown.model.layers.size()) continue;
    differences.push_back({shown.name});
    options.push_back(option_values(shown.model.layers[layer].config));
  }
  std::vector<Fact> shared;
  for (std::size_t i = 0; i < options[0].size(); ++i) {
    if (std::ranges::all_of(options, [&](const auto& own) { return own[i].value == options[0][i].value; })) {
      shared.push_back(options[0][i]);
      continue;
    }
    differences[0].push_back(options[0][i].name);
    for (std::size_t m = 0; m < options.size(); ++m) differences[m + 1].push_back(options[m][i].value);
  }
  if (differences[0].size() == 1) {
    const bool is_of_one_among_many = options.size() < reported.size() && options.size() == 1;
    return figure(in_layer("Training options", layer, reported),
                  is_of_one_among_many ? differences[1][0] : "", table(shared));
  }
  return html("{}{}",
              figure(in_layer("Options that differ", layer, reported), "", comparison_table(differences)),
              figure(in_layer("Options in common", layer, reported), "", table(shared)));
}

}  // namespace

Html options_section(ReportedModels reported) {
  Html figures;
  for (std::size_t layer = 0; layer < most_layers(reported); ++layer)
    figures += option_figures(reported, layer);
  return section("Options", "All that decided the training, including what the preset filled in.", figures);
}

}  // namespace cda
