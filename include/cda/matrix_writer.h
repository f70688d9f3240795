#pragma once

#include <cstddef>
#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "cda/data.h"
#include "cda/files.h"

namespace cda {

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
