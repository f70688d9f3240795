#include "cda/rows.h"

#include <algorithm>

#include <utility>

#include "cda/error.h"
#include "core/message.h"
#include "data/range_scanner.h"

namespace cda {
namespace {

constexpr std::size_t max_channels = 4;

template <class T>
class ArraySource final : public RowSource {
 public:
  ArraySource(std::span<const T> values, std::size_t width, std::shared_ptr<const void> owner,
              const std::string& name)
      : values_(values), owner_(std::move(owner)) {
    if (width > 0 && values.size() % width != 0) {
      throw InputError(
          message(name, " has ", values.size(), " values, which do not make whole rows of ", width, "."));
    }
    if (width == 0) return;
    RangeScanner scanner(width, name);
    scanner.add(values);
    facts_ = {values.size() / width, width, scanner.range(), std::is_same_v<T, std::uint8_t>};
  }

  void read(std::size_t row, std::span<float> out) const override {
    std::copy_n(&values_[row * out.size()], out.size(), out.data());
  }

 private:
  std::span<const T> values_;
  std::shared_ptr<const void> owner_;
};

/// The rows of one set, then those of another.
class JoinedSource final : public RowSource {
 public:
  JoinedSource(Rows first, Rows second) : first_(std::move(first)), second_(std::move(second)) {
    const ValueRange a = first_.range();
    const ValueRange b = second_.range();
    facts_ = first_.source().facts();
    facts_.count = first_.count() + second_.count();
    facts_.range = {std::min(a.min, b.min), std::max(a.max, b.max), a.whole && b.whole,
                    a.has_gaps || b.has_gaps};
    facts_.holds_bytes = first_.holds_bytes() && second_.holds_bytes() && facts_.range.whole;
    facts_.element = Element::coded;
  }

  void read(std::size_t row, std::span<float> out) const override {
    row < first_.count() ? first_.read(row, out) : second_.read(row - first_.count(), out);
  }
  std::vector<Column> columns() const override { return first_.source().columns(); }

 private:
  Rows first_;
  Rows second_;
};

std::shared_ptr<const RowSource> array_source(Rows::Values values, std::size_t width,
                                              const std::shared_ptr<const void>& owner,
                                              const std::string& name) {
  return std::visit(
      [&]<class T>(std::span<const T> stored) -> std::shared_ptr<const RowSource> {
        return std::make_shared<ArraySource<T>>(stored, width, owner, name);
      },
      values);
}

}  // namespace

void RowSource::read_exactly(std::size_t row, std::span<long double> out) const {
  thread_local std::vector<float> values;  // It allocates only for the widest row so far.
  values.resize(out.size());
  read(row, values);
  std::ranges::copy(values, out.begin());
}

std::optional<ImageShape> ImageShape::of(std::span<const std::size_t> dimensions) {
  const auto& d = dimensions;
  if (d.size() == 2) return ImageShape{d[0], d[1]};
  if (d.size() == 3 && d[2] <= max_channels) return ImageShape{d[0], d[1], d[2], false, d[2] == 1};
  if (d.size() == 3 && d[0] <= max_channels) return ImageShape{d[1], d[2], d[0], true};
  return std::nullopt;
}

Rows::Rows(std::shared_ptr<const RowSource> source, std::string name, std::optional<ImageShape> image)
    : source_(std::move(source)), name_(std::move(name)), image_(image) {
  if (count() == 0 || width() == 0) {
    throw InputError(message(name_, " holds no values. Give at least one row and one column."));
  }
}

std::vector<std::size_t> ImageShape::dimensions() const {
  if (planar) return {channels, height, width};
  if (channels > 1 || has_lone_channel_axis) return {height, width, channels};
  return {height, width};
}

Rows::Rows(Values values, std::size_t width, std::shared_ptr<const void> owner, std::string name,
           std::optional<ImageShape> image)
    : Rows(array_source(values, width, owner, name), name, image) {}

Rows::Rows(Matrix matrix, std::string name, std::optional<ImageShape> image)
    : Rows(std::make_shared<const Matrix>(std::move(matrix)), std::move(name), image) {}

Rows::Rows(const std::shared_ptr<const Matrix>& matrix, std::string name, std::optional<ImageShape> image)
    : Rows(matrix->values(), matrix->cols(), matrix, std::move(name), image) {}

ValueRange Rows::range() const {
  const ValueRange& stored = source_->facts().range;
  return {stored.min / divisor_, stored.max / divisor_, stored.whole && divisor_ == 1, stored.has_gaps};
}

void Rows::read(std::size_t first, std::span<float> out) const {
  for (std::size_t i = 0; i < out.size() / width(); ++i) {
    const auto row = out.subspan(i * width(), width());
    source_->read(source_row(first + i), row);
    if (divisor_ != 1)
      std::ranges::transform(row, row.begin(), [divisor = divisor_](float x) { return x / divisor; });
  }
}

void Rows::read_exactly(std::size_t row, std::span<long double> out) const {
  source_->read_exactly(source_row(row), out);
  for (std::size_t j = 0; divisor_ != 1 && j < out.size(); ++j) out[j] /= divisor_;
}

Matrix Rows::to_matrix() const {
  Matrix matrix(count(), width());
  read(0, matrix.values());
  return matrix;
}

Rows Rows::select(std::vector<std::size_t> indices) const {
  for (std::size_t& index : indices) {
    if (index >= count()) {
      throw InputError(message(name_, " has ", count(), " rows, so index ", index, " is past its end."));
    }
    index = source_row(index);
  }
  Rows selected = *this;
  selected.selection_ = std::make_shared<const std::vector<std::size_t>>(std::move(indices));
  return selected;
}

Rows Rows::followed_by(const Rows& more) const {
  if (more.width() != width()) {
    throw InputError(
        message(more.name_, " has ", more.width(), " columns, but ", name_, " has ", width(), "."));
  }
  return derived(std::make_shared<JoinedSource>(*this, more));
}

Rows Rows::matched_to(const std::vector<Column>& columns) const {
  Rows matched = *this;
  if (auto source = columns.empty() ? nullptr : source_->matched_to(columns))
    matched.source_ = std::move(source);
  return matched;
}

Rows Rows::aligned_to(std::size_t width, std::optional<std::size_t> first_index) const {
  Rows aligned = *this;
  if (auto source = source_->aligned_to(width, first_index)) aligned.source_ = std::move(source);
  return aligned;
}

Rows Rows::named(ColumnNames names) const {
  Rows result = *this;
  result.names_ = std::make_shared<ColumnNames>(std::move(names));
  return result;
}

Rows Rows::derived(std::shared_ptr<const RowSource> source) const {
  Rows result(std::move(source), name_, image_);
  result.names_ = names_;
  if (white_) result.white_ = *white_ / divisor_;
  return result;
}

Rows Rows::with_white(float white) const {
  Rows declared = *this;
  declared.white_ = white;
  return declared;
}

Rows Rows::with_cells(CellNotes notes) const {
  if (!notes.batch_key.empty() && notes.batches.codes.size() != source_->facts().count)
    throw InputError(message(name_, " needs one batch for each of its ", source_->facts().count, " cells."));
  Rows result = *this;
  result.cells_ = std::make_shared<const CellNotes>(std::move(notes));
  return result;
}

Rows Rows::divided_by(double divisor) const {
  Rows divided = *this;
  divided.divisor_ = static_cast<float>(divisor_ * divisor);
  return divided;
}

}  // namespace cda
