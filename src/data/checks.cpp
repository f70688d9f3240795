#include "data/checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "cda/error.h"

namespace cda {

void refuse_cell(const Rows& rows, bool (*is_wrong)(float), std::string_view advice) {
  std::vector<float> row(rows.width());
  for (std::size_t i = 0; i < rows.count(); ++i) {
    rows.read(i, row);
    const auto wrong = std::ranges::find_if(row, is_wrong);
    if (wrong == row.end()) continue;
    throw InputError(fmt::format("{} has {} at row {}, column {} (counted from 1). {}.", rows.name(),
                                 std::isnan(*wrong) ? "a gap (NaN)" : fmt::format("{}", *wrong), i + 1,
                                 wrong - row.begin() + 1, advice));
  }
}

}  // namespace cda
