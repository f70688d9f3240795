#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cda/data.h"
#include "cda/matrix_writer.h"
#include "command.h"

namespace cda::cli {

/// `-o OUT` for rows like a model's input, which can be written as pictures if they are images.
class RowsOutput {
 public:
  struct Layout {
    std::optional<ImageFormat> picture;
    std::optional<ImageShape> array_item;  ///< The shape of a row in a .npy file.
    std::vector<std::string> column_names;
    std::vector<Column> columns;  ///< Of a table, or of an array that has origins.
    bool is_table = false;
    RowPrefix identifiers;
    std::optional<Table> source;  ///< That the rows came from, if any.
  };

  explicit RowsOutput(Arguments& arguments);
  /// For a command that has declared `-o` itself.
  RowsOutput(const Arguments& arguments, std::filesystem::path path)
      : arguments_(arguments), path_(std::move(path)) {}
  RowsOutput(const RowsOutput&) = delete;
  RowsOutput& operator=(const RowsOutput&) = delete;

  /// Throws InputError if `write` would refuse `count` rows. Call it before the work starts.
  void require_writable(const Layout& layout, std::size_t count) const;
  /// The outcome has no text when the rows themselves went to standard output.
  Outcome write(const Matrix& rows, const Layout& layout, const Context& context) const;

 private:
  const Arguments& arguments_;
  std::filesystem::path path_;
};

}  // namespace cda::cli
