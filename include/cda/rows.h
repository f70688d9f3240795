#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <variant>
#include "cda/column.h"
#include "cda/labels.h"
#include "cda/matrix.h"

namespace cda {

/// The extent of the values in some rows.
struct ValueRange {
  float min = 0;
  float max = 0;
  bool whole = true;      ///< Every value is a whole number.
  bool has_gaps = false;  ///< Some are NaN, which the other fields leave out.
};

/// The type that keeps all digits of an array's values. Other rows are `coded`: as the library has them.
enum class Element : std::uint8_t { coded, float32, float64, int64, uint64 };

/// Where rows come from: an array, a sparse matrix, a mapped file, a table, or a function of other rows.
class RowSource {
 public:
  struct Facts {
    std::size_t count = 0;
    std::size_t width = 0;
    ValueRange range;
    bool holds_bytes = false;
    bool is_sparse = false;
    bool is_streamed = false;  ///< Like sparse rows, these must never be copied whole.
    /// Where a file numbers its columns, as LIBSVM does: whether from 0 or from 1.
    std::optional<std::size_t> first_index;
    bool is_table = false;
    Element element = Element::coded;
  };

  virtual ~RowSource() = default;

  const Facts& facts() const { return facts_; }
  /// Fills `out` with one row. Training calls it from several threads in every step, so it must not allocate.
  virtual void read(std::size_t row, std::span<float> out) const = 0;

  /// The same with all of an array's digits, which long double holds for int64 too.
  virtual void read_exactly(std::size_t row, std::span<long double> out) const;

  /// What each column holds, if the rows are coded by that. Throws InputError where it is ambiguous.
  virtual std::vector<Column> columns() const { return {}; }
  /// What was assumed in coding them, a sentence each.
  virtual std::vector<std::string> warnings() const { return {}; }
  /// For a table, its rows as a model's `columns` have them, matched by name. Other sources return null.
  virtual std::shared_ptr<const RowSource> matched_to(const std::vector<Column>& /*columns*/) const {
    return {};
  }
  /// For a file that numbers its columns, its rows in the columns of other data. Other sources return null.
  virtual std::shared_ptr<const RowSource> aligned_to(std::size_t /*width*/,
                                                      std::optional<std::size_t> /*first_index*/) const {
    return {};
  }

 protected:
  Facts facts_;
};

/// How a row folds into a picture. The network never sees pixel positions.
struct ImageShape {
  std::size_t height = 0;
  std::size_t width = 0;
  std::size_t channels = 1;
  bool planar = false;  ///< One channel after another, as in CIFAR-10, rather than pixel by pixel.
  bool has_lone_channel_axis = false;  ///< It came as H×W×1.

  /// The picture that an array item of these dimensions is, if any: H×W, H×W×C or C×H×W with C ≤ 4.
  static std::optional<ImageShape> of(std::span<const std::size_t> dimensions);
  /// The way back from `of`.
  std::vector<std::size_t> dimensions() const;
  /// Where a pixel's value lies in a row.
  std::size_t index(std::size_t y, std::size_t x, std::size_t channel) const {
    return planar ? (channel * height + y) * width + x : (y * width + x) * channels + channel;
  }
  bool operator==(const ImageShape&) const = default;
};

/// Each list is empty where the data has none.
struct ColumnNames {
  std::vector<std::string> names;
  std::vector<std::string> ids;  ///< Such as genes' IDs, where names need not be distinct.
};

/// What rows that are single cells bring besides their counts.
struct CellNotes {
  std::string batch_key;     ///< Empty where they have no batches.
  Labels batches;            ///< For each of the source's rows.
  std::string counts_layer;  ///< If it was named.
};

/// Read-only rows of numbers, in which NaN is a gap. Copies and selections share the values.
class Rows {
 public:
  using Values = std::variant<std::span<const std::uint8_t>, std::span<const float>>;

  /// Views row-major `values`, which `owner`, or else the caller, keeps alive. Messages call them `name`.
  /// Throws InputError if there are no values, or if one is infinite.
  Rows(Values values, std::size_t width, std::shared_ptr<const void> owner = {},
       std::string name = "the data", std::optional<ImageShape> image = {});
  explicit Rows(Matrix matrix, std::string name = "the data", std::optional<ImageShape> image = {});

  explicit Rows(std::shared_ptr<const RowSource> source, std::string name = "the data",
                std::optional<ImageShape> image = {});

  std::size_t count() const { return selection_ ? selection_->size() : source_->facts().count; }
  std::size_t width() const { return source_->facts().width; }
  bool holds_bytes() const { return source_->facts().holds_bytes; }
  const RowSource& source() const { return *source_; }
  const std::string& name() const { return name_; }
  const std::optional<ImageShape>& image() const { return image_; }
  const ColumnNames& names() const { return *names_; }
  /// The value of white, where the pictures' files declare a depth other than bytes.
  std::optional<float> white() const { return white_; }
  /// Null unless the rows are known to be cells.
  const CellNotes* cells() const { return cells_.get(); }
  /// What the source's values are divided by.
  float divisor() const { return divisor_; }
  /// Which of the source's rows this one is.
  std::size_t source_row(std::size_t row) const { return selection_ ? (*selection_)[row] : row; }
  /// Of all stored values: a selection keeps the range of its source.
  ValueRange range() const;

  /// Fills `out`, whose size is a multiple of the width, with the rows from `first` on.
  void read(std::size_t first, std::span<float> out) const;
  /// One row, with all the digits that its source has.
  void read_exactly(std::size_t row, std::span<long double> out) const;
  Matrix to_matrix() const;

  /// The rows at `indices`, in that order.
  Rows select(std::vector<std::size_t> indices) const;
  /// These rows followed by `more`, which must have the same width.
  Rows followed_by(const Rows& more) const;
  /// The same rows of a table as a model's `columns` have them. Other rows stay as they are.
  Rows matched_to(const std::vector<Column>& columns) const;
  /// The same rows of a LIBSVM file in the columns of data that has this width and first index. Other rows
  /// stay as they are. Throws InputError where it is unclear whether the file counts from 0 or from 1.
  Rows aligned_to(std::size_t width, std::optional<std::size_t> first_index) const;
  Rows named(ColumnNames names) const;
  Rows with_white(float white) const;
  /// Throws InputError unless any batches are as many as the source's rows.
  Rows with_cells(CellNotes notes) const;
  /// The rows of a `source` that was made from these, with their name, shape, white and names of columns.
  Rows derived(std::shared_ptr<const RowSource> source) const;
  /// The same rows with every value over `divisor`.
  Rows divided_by(double divisor) const;

  /// Whether one is a copy of the other. Equal values are not enough.
  bool is_copy_of(const Rows& other) const {
    return source_ == other.source_ && divisor_ == other.divisor_ && selection_ == other.selection_;
  }

 private:
  Rows(const std::shared_ptr<const Matrix>& matrix, std::string name, std::optional<ImageShape> image);

  std::shared_ptr<const RowSource> source_;
  std::string name_;
  std::optional<ImageShape> image_;
  std::shared_ptr<const ColumnNames> names_ = std::make_shared<ColumnNames>();
  std::optional<float> white_;
  std::shared_ptr<const CellNotes> cells_;
  float divisor_ = 1;
  std::shared_ptr<const std::vector<std::size_t>> selection_;
};

}  // namespace cda
