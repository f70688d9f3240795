#include <cmath>

#include "cda/report.h"
#include "cda/text.h"
#include "report/page.h"
#include "report/sections.h"

namespace cda {
namespace {

const std::string no_value = "–";

std::string number_or_dash(const char* pattern, std::optional<double> value, double factor = 1) {
  return value && !std::isnan(*value) ? fmt::format(fmt::runtime(pattern), factor * *value) : no_value;
}

std::vector<std::string> block_cells(const ReportedModel& shown, const BlockStatistics& block) {
  return {shown.name,
          std::to_string(block.layer),
          std::to_string(block.block),
          fmt::format("{:g}", block.noise),
          with_commas(block.units),
          number_or_dash("{:.1f}%", block.undertrained, 100),
          number_or_dash("{:.1f} px", block.radius),
          number_or_dash("{:.1f}", block.effective_inputs),
          number_or_dash("{:.2f}%", block.probe_error, 100)};
}

/// Such as "± 0.21 · 3 pairs", with the sample standard deviation.
std::string spread_of_pairs(const std::vector<double>& errors, double mean) {
  std::string pairs = counted(errors.size(), "pair");
  if (errors.size() == 1) return pairs;
  double squares = 0;
  for (const double error : errors) squares += (error - mean) * (error - mean);
  return fmt::format("± {:.2f} · {}", 100 * std::sqrt(squares / static_cast<double>(errors.size() - 1)),
                     pairs);
}

/// The least and the greatest mean error in rows `first` to `last`.
std::pair<double, double> error_range(const Concatenation& matrix, std::size_t first, std::size_t last) {
  std::pair range(1.0, 0.0);
  for (std::size_t i = first; i <= last; ++i) {
    for (std::size_t j = 0; j < matrix.levels.size(); ++j) {
      if (const auto mean = matrix.mean_error(i, j))
        range = {std::min(range.first, *mean), std::max(range.second, *mean)};
    }
  }
  return range;
}

Html draw_matrix(const Concatenation& matrix) {
  constexpr double deepest_shade = 0.6;
  const auto [least, most] = error_range(matrix, 0, matrix.levels.size() - 1);
  Html head;
  Html rows;
  for (std::size_t i = 0; i < matrix.levels.size(); ++i) {
    const double best = error_range(matrix, i, i).first;
    Html cells;
    for (std::size_t j = 0; j < matrix.levels.size(); ++j) {
      const std::optional<double> mean = matrix.mean_error(i, j);
      if (!mean) {
        cells += html("<td>{}</td>", no_value);
        continue;
      }
      cells += html(R"(<td style="--shade: {:.2f}">{}<span>{}</span></td>)",
                    deepest_shade * (most > least ? (most - *mean) / (most - least) : 0.5),
                    html(*mean == best ? "<b>{:.2f}%</b>" : "{:.2f}%", 100 * *mean),
                    spread_of_pairs(matrix.errors(i, j), *mean));
    }
    head += html(R"(<th scope="col">{:g}</th>)", matrix.levels[i]);
    rows += html("<tr><th scope=\"row\">{:g}</th>{}</tr>\n", matrix.levels[i], cells);
  }
  return html("<table class=\"matrix\">\n<tr><th>noise</th>{}</tr>\n{}</table>\n", head, rows);
}

}  // namespace

Html test_error_section(const std::vector<TestError>& errors, const std::string& probe_rows) {
  std::vector<Fact> facts;
  facts.reserve(errors.size());
  for (const auto& [inputs, error] : errors) facts.push_back({inputs, fmt::format("{:.2f}%", 100 * error)});
  return section("Test error",
                 "The share of test rows that a linear classifier, the probe, gets wrong. " + probe_rows,
                 tiles(facts));
}

Html blocks_section(ReportedModels reported, const std::string& probe_rows) {
  std::vector<std::vector<std::string>> rows{{"Model", "Layer", "Block", "Noise", "Units", "Undertrained",
                                              "Radius", "Effective inputs", "Probe's error"}};
  for (const ReportedModel& shown : reported) {
    for (const BlockStatistics& block : shown.blocks) rows.push_back(block_cells(shown, block));
  }
  // Columns that say nothing are left out.
  for (std::size_t column = rows[0].size(); column-- > 0;) {
    const bool is_needless =
        (column == 0 && reported.size() == 1) || (column == 1 && most_layers(reported) == 1) ||
        std::all_of(rows.begin() + 1, rows.end(), [=](const auto& row) { return row[column] == no_value; });
    for (auto& row : rows) {
      if (is_needless) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
    }
  }
  const bool has_pictures =
      std::ranges::any_of(reported, [](const ReportedModel& e) { return e.picture.has_value(); });
  return section(
      "Blocks",
      fmt::format("An undertrained unit is still mostly noise: its weights have hardly turned from where "
                  "they started, or are weak or shapeless. "
                  "The effective number of inputs{} median over the other units. {}",
                  has_pictures ? " and a filter's radius are each the" : " is the",
                  probe_rows.empty() ? "With labelled rows, the report also probes each block alone."
                                     : "Each error is from that block's features alone. " + probe_rows),
      figure("Each block in numbers", "", comparison_table(rows)));
}

Html concatenation_section(const Concatenation& concatenation, const std::string& probe_rows) {
  return section(
      "Concatenation",
      "The features of two autoencoders that were trained apart, side by side. A stronger colour is a lower "
      "error, and each line's lowest is bold. " +
          probe_rows,
      figure("The probe's error", "the mean and standard deviation over pairs", draw_matrix(concatenation)));
}

}  // namespace cda
