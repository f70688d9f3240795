#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cda/data.h"
#include "io/elements.h"
#include "io/input_stream.h"

namespace cda {

/// What the header of an IDX or .npy file says of the elements that follow it.
struct ArrayHeader {
  ElementType type;
  std::vector<std::size_t> shape;
  bool fortran_order = false;  ///< The first index varies fastest.

  /// Whether the array could be the labels of `rows` rows.
  bool fits_labels(std::size_t rows) const;
  /// Such as "60000 x 28 x 28".
  std::string shape_text() const;
};

/// Reads the rest of `stream` as rows: one for each index of the first dimension.
/// A `label_column` (see `ReadOptions`) becomes the labels. Later messages call the rows `name`.
/// Given the `file` behind the stream, a large array stays in it, unless it is gzipped or in Fortran order.
Dataset read_array(InputStream& stream, const ArrayHeader& header, const std::string& name,
                   const std::string& label_column, const std::filesystem::path& file = {});

/// Reads the rest of `stream` as a label for each of `rows`.
Labels read_label_array(InputStream& stream, const ArrayHeader& header, const Rows& rows);

/// Room for `count` values, float or uint8_t. It is left untouched, so that it costs memory only as it fills.
/// Throws InputError, naming the data, if the process cannot have it.
template <class T>
std::shared_ptr<T[]> allocate_values(std::uint64_t count, const std::string& name);

}  // namespace cda
