#include "prepare/counts.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cda {
namespace {

class LogSource final : public RowSource {
 public:
  LogSource(const Preparation& preparation, Rows rows)
      : preparation_{.typical_total = preparation.typical_total, .size_factors = preparation.size_factors},
        rows_(std::move(rows)) {
    facts_ = rows_.source().facts();
    facts_.count = rows_.count();
    facts_.holds_bytes = false;
    facts_.element = Element::coded;
  }

  void read(std::size_t row, std::span<float> out) const override {
    rows_.read(row, out);
    take_logs(preparation_, out);
  }

 private:
  Preparation preparation_;
  Rows rows_;
};

}  // namespace

float median_total(const Rows& rows) {
  std::vector<float> totals;
  std::vector<float> row(rows.width());
  for (std::size_t i = 0; i < rows.count(); ++i) {
    rows.read(i, row);
    if (const float total = std::reduce(row.begin(), row.end()); total > 0) totals.push_back(total);
  }
  std::ranges::sort(totals);
  return totals.empty() ? 1 : totals[totals.size() / 2];
}

float take_logs(const Preparation& preparation, std::span<float> row) {
  const float total = std::reduce(row.begin(), row.end());
  const float factor = preparation.size_factors && total > 0 ? preparation.typical_total / total : 1;
  for (float& x : row) {
    if (x != 0) x = std::log1p(factor * x);
  }
  return total;
}

Rows log_counts(const Preparation& preparation, const Rows& rows) {
  return Rows(std::make_shared<LogSource>(preparation, rows), rows.name());
}

}  // namespace cda
