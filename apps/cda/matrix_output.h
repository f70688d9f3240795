#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "cda/data.h"
#include "command.h"

namespace cda::cli {

/// `-o OUT` for a matrix of results.
class MatrixOutput {
 public:
  using TakeChunk = std::function<void(const Matrix&)>;

  explicit MatrixOutput(Arguments& arguments);
  MatrixOutput(const MatrixOutput&) = delete;
  MatrixOutput& operator=(const MatrixOutput&) = delete;

  /// Throws InputError if `write` would be refused. Call it before the work starts.
  void require_writable() const;
  /// Has a table's identifiers go before each row of a CSV. `columns` are the model's.
  void carry_identifiers(const Dataset& data, const std::vector<Column>& columns);
  /// The outcome has no text when the matrix itself went to standard output.
  Outcome write(const Matrix& matrix, const std::vector<std::string>& column_names) const;
  /// The same for a matrix that is never whole in memory: `make` hands over its `rows` a chunk at a time.
  Outcome write_in_chunks(std::size_t rows, const std::vector<std::string>& column_names,
                          const std::function<void(const TakeChunk&)>& make) const;
  Outcome write(const Labels& labels) const;
  const std::filesystem::path& path() const { return path_; }

 private:
  const Arguments& arguments_;
  std::filesystem::path path_;
  RowPrefix prefix_;
};

}  // namespace cda::cli
