#include "rows_output.h"

#include <iostream>

#include "cda/data.h"
#include "cda/error.h"
#include "cda/text.h"
#include "core/text.h"
#include "io/csv/compose.h"

namespace cda::cli {

namespace {

bool wants_npy(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == ".npy";
}

}  // namespace

RowsOutput::RowsOutput(Arguments& arguments) : arguments_(arguments) {
  arguments.output(
      "OUT",
      "A .npy or .csv file, or - for CSV on standard output. For images, also a .png file for one "
      "sheet of them, or a folder for a PNG file each.",
      path_);
}

void RowsOutput::require_writable(const Layout& layout, std::size_t count) const {
  if (path_ == "-") {
    if (!arguments_.wants_json()) return;
    throw InputError("--json and -o - both want standard output. Give -o the name of a file.");
  }
  if (wants_npy(path_) && !are_numbers(layout.columns)) {
    throw InputError("a .npy file cannot hold this table's categories or dates. End the name in .csv.");
  }
  if (!wants_png(path_)) {
    if (const std::string extension = lower_case(path_.extension().string());
        layout.picture && extension != ".npy" && extension != ".csv") {
      throw InputError(
          fmt::format("cannot tell which format to write to '{}'. End the name in .npy, .csv or .png, or in "
                      "/ for a folder.",
                      path_.string()));
    }
    arguments_.require_output(path_);
    require_matrix_writable(path_);
  } else if (layout.picture) {
    require_png_writable(path_, layout.picture->shape, count);
  } else {
    throw InputError(
        fmt::format("'{}' asks for PNG, but the model is not of images. End the name in .npy or .csv, or "
                    "train on an array "
                    "of shape (rows, height, width).",
                    path_.string()));
  }
}

Outcome RowsOutput::write(const Matrix& rows, const Layout& layout, const Context& context) const {
  const bool as_png = layout.picture && wants_png(path_);
  if (as_png) {
    std::vector<std::string> files;
    for (std::size_t i = 0; layout.identifiers.names == std::vector<std::string>{"file"} && i < rows.rows();
         ++i)
      files.push_back(layout.identifiers.cells(i).front());
    write_png(path_, rows, *layout.picture, context, files);
  } else if (layout.is_table && !wants_npy(path_)) {
    write_cells(path_, rows, layout.columns, layout.identifiers, layout.source, std::cout);
  } else if (!layout.columns.empty() && !layout.array_item) {
    write_numbers(path_, rows, layout.columns, layout.source, std::cout);
  } else {
    write_matrix(path_, rows, layout.column_names, std::cout, layout.array_item,
                 layout.column_names.empty() ? RowPrefix{} : layout.identifiers);
  }
  if (path_ == "-") return {};
  const std::string what = as_png || layout.array_item
                               ? counted(rows.rows(), "image")
                               : counted(rows.rows(), "row") + " of " + counted(rows.cols(), "column");
  return {fmt::format("Wrote {} to {}\n", what, path_.string()),
          Json::object({{"output", path_.string()}, {"rows", rows.rows()}, {"columns", rows.cols()}})};
}

}  // namespace cda::cli
