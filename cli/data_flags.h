#pragma once

// The arguments that name data to read and results to write, alike in every command.

#include <filesystem>
#include <string>
#include <vector>

#include "cda/data.h"
#include "cda/model.h"
#include "command.h"

namespace cda::cli {

/// An argument for data, with the flags that say how to read it.
class DataArgument {
 public:
  /// The help is the start of a sentence, such as "The rows to train on".
  DataArgument(Arguments& arguments, Argument argument);
  DataArgument(const DataArgument&) = delete;
  DataArgument& operator=(const DataArgument&) = delete;

  bool given() const { return !source_.empty(); }
  Dataset read() const;
  /// Reads the rows as `model` takes them, and has later sets read so too. Both arguments must outlive those.
  Dataset read_for(const Model& model, const Context& context);
  /// Reads a second set, such as test rows, the same way but for its file of labels.
  Dataset read_like(const std::string& source, const std::string& labels_file) const;
  /// Reads the clean rows for `noisy` ones, with or without their column of labels.
  Rows read_targets(const std::string& source, const Rows& noisy) const;

 private:
  std::string source_;
  ReadOptions options_;
  std::string labels_file_;
  const Model* model_ = nullptr;
  const Context* context_ = nullptr;
};

/// Throws InputError, which names `file_flag`, if the data has none.
const Labels& labels_of(const Dataset& data, std::string_view file_flag);
/// Throws InputError unless both sets have labels, and the test set has the other's columns and classes.
void require_testable(const Dataset& training, const Dataset& test);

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
