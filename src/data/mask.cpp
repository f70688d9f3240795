#include "data/mask.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "cda/error.h"
#include "data/range_scanner.h"

namespace cda {
namespace {

class MaskedSource final : public RowSource {
 public:
  /// `mask` has one row, or one for each row.
  MaskedSource(Rows rows, Rows mask, bool planar)
      : rows_(std::move(rows)), mask_(std::move(mask)), planar_(planar) {
    // What lies under the mask may be any filler, so it must not decide the rows' scale.
    RangeScanner scanner(rows_.width(), rows_.name());
    std::vector<float> row(rows_.width());
    for (std::size_t i = 0; i < rows_.count(); ++i) {
      read(i, row);
      scanner.add(row);
    }
    facts_ = {rows_.count(), rows_.width(), scanner.range(), rows_.holds_bytes()};
  }

  // It allocates, which only training would mind.
  void read(std::size_t row, std::span<float> out) const override {
    std::vector<float> marks(mask_.width());
    mask_.read(mask_.count() == 1 ? 0 : row, marks);
    rows_.read(row, out);
    const std::size_t channels = out.size() / marks.size();
    for (std::size_t j = 0; j < out.size(); ++j) {
      if (marks[planar_ ? j % marks.size() : j / channels] != 0) out[j] = NAN;
    }
  }

 private:
  Rows rows_;
  Rows mask_;
  bool planar_;
};

}  // namespace

Rows masked(const Rows& rows, const Rows& mask, const std::optional<ImageShape>& image) {
  const auto covers_a_row = [&](std::size_t size) {
    return size == rows.width() || (image && size * image->channels == rows.width());
  };
  const auto view = [&](const Rows& marks) {
    return rows.derived(std::make_shared<MaskedSource>(rows, marks, image && image->planar));
  };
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
