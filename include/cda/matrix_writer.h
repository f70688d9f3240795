#pragma once

#include <cstddef>
#include <filesystem>

#include <iosfwd>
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

/// Whether `destination` is for `write_png`: it ends in .png, or it is a folder, as a name without an
/// extension is taken to be.
bool wants_png(const std::filesystem::path& destination);

/// Throws InputError if `write_png` would refuse `count` images. Call it before long work.
void require_png_writable(const std::filesystem::path& destination, const ImageShape& shape,
                          std::size_t count);

/// A .png file gets all rows as one sheet. A folder, which is made if need be, gets 00001.png and so on,
/// or 00001-cat.png where `sources` has the file that each row came from.
void write_png(const std::filesystem::path& destination, const Matrix& rows, const ImageFormat& format,
               const Context& context = {}, const std::vector<std::string>& sources = {});

/// As `write_matrix`, for rows that come a chunk at a time. A file appears only on `commit`.
class MatrixWriter {
 public:
  /// `rows` is how many will come in all.
  MatrixWriter(const std::filesystem::path& destination, std::size_t rows,
               std::vector<std::string> column_names, std::ostream& standard_output, RowPrefix prefix = {},
               std::optional<ImageShape> image = {});

  void append(const Matrix& chunk);
  /// Throws InputError unless every row has come.
  void commit();

 private:
  std::size_t rows_;
  std::vector<std::string> column_names_;
  std::ostream& standard_output_;
  RowPrefix prefix_;
  std::optional<ImageShape> image_;
  bool is_npy_;
  std::optional<AtomicFile> file_;
  std::size_t written_ = 0;
  std::optional<std::size_t> columns_;  // Known from the first chunk on.
};

}  // namespace cda
