#pragma once

#include <cstddef>
#include <filesystem>

#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "cda/context.h"
#include "cda/data.h"
#include "cda/files.h"
#include "cda/matrix.h"
#include "cda/rows.h"

namespace cda {

/// The values that are drawn as black and as white.
struct Shades {
  float black = 0;
  float white = 1;
};

/// How rows are drawn.
struct ImageFormat {
  ImageShape shape;
  Shades shades;
};

/// How a MatrixWriter lays its rows out.
struct MatrixLayout {
  std::vector<std::string> column_names;  ///< The CSV's header. Without any, it has none.
  RowPrefix prefix;
  /// In a .npy file, the shape of a row. By default it is flat, and an empty one is a single number.
  std::optional<std::vector<std::size_t>> row_shape;
  Element element = Element::float32;
  std::optional<std::size_t>
      draws;  ///< The rows come this many times over. In a .npy file, that is a first axis.
};

class Sink;

/// Writes a .npy or .csv file, or for "-" CSV on standard output, as its rows come. A file appears only on
/// `commit`. In CSV, a number has the fewest digits that read back as the same value.
class MatrixWriter {
 public:
  /// `rows` is how many will come in all, or in each draw.
  MatrixWriter(const std::filesystem::path& destination, std::size_t rows, std::ostream& standard_output,
               MatrixLayout layout);
  MatrixWriter(const std::filesystem::path& destination, std::size_t rows,
               std::vector<std::string> column_names, std::ostream& standard_output, RowPrefix prefix = {},
               const std::optional<ImageShape>& image = {});
  MatrixWriter(MatrixWriter&&) noexcept;
  ~MatrixWriter();

  bool is_npy() const { return is_npy_; }

  void append(const Matrix& chunk);
  /// One row, with all the digits of the layout's element.
  void append(std::span<const long double> row);
  /// One row of a CSV file.
  void append(const std::vector<std::string>& cells);

  /// Throws InputError unless every row has come.
  void commit();

 private:
  /// Writes the header, the first time.
  void start(std::size_t columns);
  void start_row(std::size_t columns);
  template <class T>
  void append_numbers(std::span<const T> row);

  std::size_t rows_;
  MatrixLayout layout_;
  bool is_npy_;
  std::unique_ptr<Sink> sink_;
  std::size_t written_ = 0;
  std::optional<std::size_t> columns_;  // Known from the first row on.
};

}  // namespace cda
