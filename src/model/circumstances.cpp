#include <algorithm>

#include "modality/kind.h"
#include "model/config.h"

namespace cda {

DataSummary DataSummary::of(const Rows& rows) {
  std::vector<double> totals{0};
  glance_at(rows, [&](std::span<const float> row) {
    totals.push_back(std::accumulate(row.begin(), row.end(), 0.0));
  });
  std::ranges::sort(totals);
  const DataKind kind = kind_of(rows);
  return {.rows = rows.count(),
          .width = rows.width(),
          .are_images = rows.image() && kind == DataKind::pixels,
          .are_pixels = kind == DataKind::pixels,
          .are_counts = kind == DataKind::counts,
          .have_categories = std::ranges::any_of(rows.source().columns(), &Column::is_categorical),
          .have_gaps = rows.range().has_gaps,
          .typical_total = totals[totals.size() / 2]};
}

}  // namespace cda
