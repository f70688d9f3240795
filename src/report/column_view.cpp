#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "cda/report.h"
#include "cda/text.h"
#include "io/sheet.h"
#include "model/transform.h"
#include "report/page.h"
#include "report/view.h"

namespace cda {
namespace {

constexpr std::size_t max_columns = 48;
constexpr std::size_t line_height = 8;  // Of one row of a heat map, in CSS pixels.
constexpr float sample_limit = 2.5F;    // In standard deviations.

class ColumnView : public Renderer {
 public:
  ColumnView(const Model& model, const Matrix& filters)
      : spread_(column_spreads(model.layers.front().transforms)), columns_(filters.cols()) {
    std::vector<float> weight(filters.cols());
    for (std::size_t unit = 0; unit < filters.rows(); ++unit) {
      for (std::size_t j = 0; j < filters.cols(); ++j) weight[j] += std::abs(filters(unit, j) * spread(j));
    }
    std::iota(columns_.begin(), columns_.end(), std::size_t{0});
    std::ranges::stable_sort(columns_, std::greater{}, [&](std::size_t j) { return weight[j]; });
    columns_.resize(std::min(columns_.size(), max_columns));
    std::ranges::sort(columns_);
    for (const std::size_t j : columns_) {
      names_.push_back(j < model.schema.names.names.size() ? model.schema.names.names[j]
                                                           : std::to_string(j + 1));
    }
    if (columns_.size() < filters.cols()) {
      choice_ = fmt::format(" Of {}, these {} carry the most weight.", counted(filters.cols(), "column"),
                            max_columns);
    }
  }

  std::size_t max_filters() const override { return 24; }

  std::string filter_key() const override {
    return "Each line is one unit's weights on the columns: orange is positive and blue negative." + choice_;
  }

  Html draw_filters(const Matrix& filters, std::string_view description) const override {
    Matrix shown(filters.rows(), columns_.size());
    float peak = 0;
    for (std::size_t i = 0; i < shown.rows(); ++i) {
      for (std::size_t k = 0; k < shown.cols(); ++k) {
        shown(i, k) = filters(i, columns_[k]) * spread(columns_[k]);
        peak = std::max(peak, std::abs(shown(i, k)));
      }
    }
    return draw(shown, peak, description);
  }

  std::size_t max_samples() const override { return 8; }

  std::string sample_key() const override {
    return "Each line is one row: orange lies above the clean rows' mean for the column, and blue below.";
  }

  Html draw_samples(const Matrix& samples, const Matrix& clean, std::string_view description) const override {
    Matrix shown(samples.rows(), columns_.size());
    const auto count = static_cast<double>(clean.rows());
    for (std::size_t k = 0; k < shown.cols(); ++k) {
      const std::size_t j = columns_[k];
      double mean = 0;
      double variance = 0;
      for (std::size_t i = 0; i < clean.rows(); ++i) mean += clean(i, j) / count;
      for (std::size_t i = 0; i < clean.rows(); ++i) variance += std::pow(clean(i, j) - mean, 2) / count;
      const double deviation = variance > 1e-12 * mean * mean ? std::sqrt(variance) : spread(j);
      for (std::size_t i = 0; i < shown.rows(); ++i)
        shown(i, k) = static_cast<float>((samples(i, j) - mean) / deviation);
    }
    return draw(shown, sample_limit, description);
  }

 private:
  /// A weight times its column's spread does not depend on the column's unit of measurement.
  float spread(std::size_t column) const { return spread_.empty() ? 1 : spread_(0, column); }

  Html draw(const Matrix& shown, float limit, std::string_view description) const {
    return html("<div>{}{}</div>", image(heat_map(shown, limit), description, line_height * shown.rows()),
                column_labels(names_));
  }

  Matrix spread_;
  std::vector<std::size_t> columns_;
  std::vector<std::string> names_;
  std::string choice_;  // Says so, if columns are left out.
};

}  // namespace

std::unique_ptr<Renderer> column_view(const Model& model, const Matrix& filters) {
  return std::make_unique<ColumnView>(model, filters);
}

}  // namespace cda
