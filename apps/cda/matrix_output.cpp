#include "matrix_output.h"

#include <iostream>

#include "cda/error.h"
#include "cda/matrix_writer.h"
#include "cda/text.h"

namespace cda::cli {

MatrixOutput::MatrixOutput(Arguments& arguments) : arguments_(arguments) {
  arguments.output("OUT", "A .npy or .csv file, or - for CSV on standard output.", path_);
}

void MatrixOutput::require_writable() const {
  if (path_ != "-") {
    arguments_.require_output(path_);
  } else if (arguments_.wants_json()) {
    throw InputError("--json and -o - both want standard output. Give -o the name of a file.");
  }
  require_matrix_writable(path_);
}

void MatrixOutput::carry_identifiers(const Dataset& data, const std::vector<Column>& columns) {
  prefix_ = RowPrefix::identifiers_of(data, columns);
}

Outcome MatrixOutput::write(const Matrix& matrix, const std::vector<std::string>& column_names) const {
  return write_in_chunks(matrix.rows(), column_names, [&](const TakeChunk& take) { take(matrix); });
}

Outcome MatrixOutput::write_in_chunks(std::size_t rows, const std::vector<std::string>& column_names,
                                      const std::function<void(const TakeChunk&)>& make) const {
  MatrixWriter writer(path_, rows, column_names, std::cout, prefix_);
  std::size_t columns = 0;
  make([&](const Matrix& chunk) {
    columns = chunk.cols();
    writer.append(chunk);
  });
  writer.commit();
  if (path_ == "-") return {};
  return {
      fmt::format("Wrote {} of {} to {}\n", counted(rows, "row"), counted(columns, "column"), path_.string()),
      Json::object({{"output", path_.string()}, {"rows", rows}, {"columns", columns}})};
}

Outcome MatrixOutput::write(const Labels& labels) const {
  write_labels(path_, labels, std::cout, prefix_);
  if (path_ == "-") return {};
  return {fmt::format("Wrote {} to {}\n", counted(labels.codes.size(), "label"), path_.string())};
}

}  // namespace cda::cli
