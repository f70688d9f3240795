#include "data/mask.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "cda/error.h"
#include "data/computed.h"
#include "data/range_scanner.h"

namespace cda {
namespace {

/// `mask` has one row, or one for each row.
Rows with_gaps(const Rows& rows, const Rows& mask, bool planar) {
  // It allocates, which only training would mind.
  const auto read = [rows, mask, planar](std::size_t row, std::span<float> out) {
    std::vector<float> marks(mask.width());
    mask.read(mask.count() == 1 ? 0 : row, marks);
    rows.read(row, out);
    const std::size_t channels = out.size() / marks.size();
    for (std::size_t j = 0; j < out.size(); ++j) {
      if (marks[planar ? j % marks.size() : j / channels] != 0) out[j] = NAN;
    }
  };
  // What lies under the mask may be any filler, so it must not decide the rows' scale.
  RangeScanner scanner(rows.width(), rows.name());
  std::vector<float> row(rows.width());
  for (std::size_t i = 0; i < rows.count(); ++i) {
    read(i, row);
    scanner.add(row);
  }
  return rows.derived(
      computed_source({rows.count(), rows.width(), scanner.range(), rows.holds_bytes()}, read));
}

}  // namespace

Rows masked(const Rows& rows, const Rows& mask, const std::optional<ImageShape>& image) {
  const auto covers_a_row = [&](std::size_t size) {
    return size == rows.width() || (image && size * image->channels == rows.width());
  };
  const auto view = [&](const Rows& marks) { return with_gaps(rows, marks, image && image->planar); };
  if (mask.count() == rows.count() && covers_a_row(mask.width())) return view(mask);
  if (!covers_a_row(mask.count() * mask.width())) {
    throw InputError(fmt::format(
        "{} has {} × {} values, but {} has {} × {}. Give a mask of that size, or one of {} values for all "
        "rows.",
        mask.name(), mask.count(), mask.width(), rows.name(), rows.count(), rows.width(), rows.width()));
  }
  Matrix one(1, mask.count() * mask.width());
  mask.read(0, one.values());
  return view(Rows(std::move(one)));
}

}  // namespace cda
