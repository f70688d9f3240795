#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cda/files.h"
#include "cda/tasks.h"
#include "io/csv.h"
#include "io/npy.h"
#include "io/write.h"
#include "modality/checks.h"
#include "tasks/scorer.h"

namespace cda {
namespace {

constexpr double usual_significance = 0.05;
constexpr std::size_t piece_size = 1 << 16;

/// The header and lines of a CSV file of scores.
class ScoreLines {
 public:
  ScoreLines(const Model& model, const Dataset& data, std::size_t top)
      : model_(model),
        prefix_(RowPrefix::identifiers_of(data, model.schema.columns)),
        top_(std::min(top, model.input_width())) {}

  std::string header() const {
    std::string text = csv_prefix(prefix_.names) + "score,p_value";
    for (std::size_t k = 1; k <= top_; ++k) text += fmt::format(",top_{}", k);
    return text + '\n';
  }

  std::string line(std::size_t row, std::span<const float> parts, double p_value) const {
    std::string text = prefix_.names.empty() ? "" : csv_prefix(prefix_.cells(row));
    text += fmt::format("{},{}", score_of(parts), std::isnan(p_value) ? "" : fmt::format("{:.6g}", p_value));
    const std::vector<std::size_t> columns = top_columns(parts, top_);
    for (std::size_t k = 0; k < top_; ++k)
      text += k < columns.size() ? ',' + csv_cell(column_name(model_, columns[k])) : ",";
    return text + '\n';
  }

 private:
  const Model& model_;
  RowPrefix prefix_;
  std::size_t top_;
};

}  // namespace

std::size_t write_scores(const std::filesystem::path& destination, const Model& model, const Dataset& data,
                         std::size_t top, std::ostream& standard_output, const Context& context) {
  const Scorer scorer(model, context);
  const Rows rows = input_of(model, data.rows, context).rows;
  std::size_t unusual = 0;
  const auto for_each_row = [&](const auto& take) {
    scorer.for_each_chunk(rows, [&](std::size_t first, const Matrix& parts) {
      for (std::size_t i = 0; i < parts.rows(); ++i) {
        const double p_value = scorer.p_value(score_of(parts.row(i)));
        if (p_value < usual_significance) ++unusual;
        take(first + i, parts.row(i), p_value);
      }
    });
  };
  const auto as_npy = [&](AtomicFile& file) {
    std::vector<float> scores(data.rows.count());
    for_each_row(
        [&](std::size_t row, std::span<const float> parts, double) { scores[row] = score_of(parts); });
    write_npy_vector(file, scores);
  };
  const auto as_csv = [&](const WritePiece& write) {
    const ScoreLines lines(model, data, top);
    std::string piece = lines.header();  // It waits, so that refused rows leave standard output empty.
    for_each_row([&](std::size_t row, std::span<const float> parts, double p_value) {
      piece += lines.line(row, parts, p_value);
      if (piece.size() >= piece_size) write(std::exchange(piece, {}));
    });
    write(piece);
  };
  write_table(destination, standard_output, as_npy, as_csv);
  scorer.note_p_values();
  const double expected = usual_significance * static_cast<double>(data.rows.count());
  if (model.detector && expected >= 20 && static_cast<double>(unusual) < expected / 2) {
    context.note(
        "fewer rows stand out than chance would give. If the model was trained on them, it has learnt "
        "their oddities too: train on one half and score the other.");
  }
  return unusual;
}

}  // namespace cda
