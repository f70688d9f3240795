#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cda/column.h"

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

}  // namespace cda
