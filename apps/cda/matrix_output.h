#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "arguments.h"
#include "cda/tasks.h"
#include "command.h"

namespace cda::cli {

/// `-o OUT` for a result that has a row for each row, and may go to standard output.
class MatrixOutput {
 public:
  explicit MatrixOutput(Arguments& arguments,
                        const std::string& help = "A .npy or .csv file, or - for CSV on standard output.");
  MatrixOutput(const MatrixOutput&) = delete;
  MatrixOutput& operator=(const MatrixOutput&) = delete;

  /// For a command that can write pictures too.
  static constexpr auto or_pictures =
      "A .npy or .csv file, or - for CSV on standard output. For images, also a .png file for one sheet of "
      "them, or a folder for a PNG file each. Large pictures go to .tif or .jpg too, and keep their names. "
      "Cells go to .h5ad.";

  /// Throws InputError if --json wants standard output too.
  const std::filesystem::path& path() const;

  /// It has no text when the rows themselves went to standard output.
  Outcome outcome(std::size_t rows, std::size_t columns, bool are_images = false) const;

  /// Writes the `count` rows that `make` gives, unless that would be refused.
  Outcome write(const RowsLayout& layout, std::size_t count, const Context& context,
                const std::function<Matrix()>& make) const;

 private:
  const Arguments& arguments_;
  std::filesystem::path path_;
};

}  // namespace cda::cli
