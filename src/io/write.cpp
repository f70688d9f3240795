#include "io/write.h"

#include <fmt/format.h>

#include <ostream>

#include "cda/data.h"
#include "cda/error.h"
#include "cda/files.h"
#include "cda/matrix_writer.h"
#include "core/text.h"
#include "io/csv.h"
#include "io/npy.h"

namespace cda {
namespace {

enum class Output { csv_on_standard_output, csv, npy };

Output output_of(const std::filesystem::path& destination) {
  if (destination == "-") return Output::csv_on_standard_output;
  const std::string extension = lower_case(destination.extension().string());
  if (extension == ".csv") return Output::csv;
  if (extension == ".npy") return Output::npy;
  throw InputError(
      fmt::format("cannot tell which format to write to '{}'. End the name in .npy or .csv, or give - for "
                  "standard output.",
                  destination.string()));
}

}  // namespace

void print_piece(std::ostream& standard_output, std::string_view piece) {
  if (standard_output << piece << std::flush) return;
  throw IoError("writing to standard output failed. Make room, or check the program that reads it.");
}

void write_table(const std::filesystem::path& destination, std::ostream& standard_output,
                 const std::function<void(AtomicFile&)>& as_npy,
                 const std::function<void(const WritePiece&)>& as_csv) {
  const Output output = output_of(destination);
  if (output == Output::csv_on_standard_output)
    return as_csv([&](std::string_view piece) { print_piece(standard_output, piece); });
  AtomicFile file(destination);
  if (output == Output::npy) {
    as_npy(file);
  } else {
    as_csv([&](std::string_view piece) { file.write(piece); });
  }
  file.commit();
}

RowPrefix RowPrefix::identifiers_of(const Dataset& data, const std::vector<Column>& columns) {
  if (data.row_names)
    return {{data.row_names->heading},
            [names = data.row_names->names](std::size_t row) { return std::vector{names[row]}; }};
  if (!data.table) return {};
  const auto pick = [positions = data.table->identifiers(columns)](const std::vector<std::string>& all) {
    std::vector<std::string> picked(positions.size());
    for (std::size_t i = 0; i < positions.size(); ++i) picked[i] = all[positions[i]];
    return picked;
  };
  return {pick(data.table->layout().names),
          [pick, table = *data.table](std::size_t row) { return pick(table.cells(row)); }};
}

void require_matrix_writable(const std::filesystem::path& destination) {
  if (output_of(destination) != Output::csv_on_standard_output) require_writable(destination);
}

MatrixWriter::MatrixWriter(const std::filesystem::path& destination, std::size_t rows,
                           std::vector<std::string> column_names, std::ostream& standard_output,
                           RowPrefix prefix, std::optional<ImageShape> image)
    : rows_(rows),
      column_names_(std::move(column_names)),
      standard_output_(standard_output),
      prefix_(std::move(prefix)),
      image_(image),
      is_npy_(output_of(destination) == Output::npy) {
  if (output_of(destination) != Output::csv_on_standard_output) file_.emplace(destination);
}

void MatrixWriter::append(const Matrix& chunk) {
  if (!column_names_.empty() && column_names_.size() != chunk.cols()) {
    throw InputError(fmt::format("there are {} names for {} columns. Give one name for each column, or none.",
                                 column_names_.size(), chunk.cols()));
  }
  const bool is_first = !columns_;
  if (!is_first && chunk.cols() != *columns_) {
    throw InputError(fmt::format("rows of {} columns follow rows of {}.", chunk.cols(), *columns_));
  }
  columns_ = chunk.cols();
  if (is_npy_) {
    std::vector shape = image_ ? image_->dimensions() : std::vector{chunk.cols()};
    shape.insert(shape.begin(), rows_);
    if (is_first) start_npy(*file_, shape);
    file_->write({reinterpret_cast<const char*>(chunk.data()), chunk.values().size_bytes()});
  } else {
    const RowPrefix prefix{prefix_.names, [&](std::size_t i) { return prefix_.cells(written_ + i); }};
    write_csv(
        chunk, is_first ? column_names_ : std::vector<std::string>(), prefix,
        [&](std::string_view piece) { file_ ? file_->write(piece) : print_piece(standard_output_, piece); });
  }
  written_ += chunk.rows();
}

void MatrixWriter::commit() {
  if (!columns_ || written_ != rows_) {
    throw InputError(fmt::format("{} rows were written, but {} were promised.", written_, rows_));
  }
  if (file_) file_->commit();
}

void write_matrix(const std::filesystem::path& destination, const Matrix& matrix,
                  const std::vector<std::string>& column_names, std::ostream& standard_output,
                  const std::optional<ImageShape>& image, const RowPrefix& prefix) {
  MatrixWriter writer(destination, matrix.rows(), column_names, standard_output, prefix, image);
  writer.append(matrix);
  writer.commit();
}

void write_labels(const std::filesystem::path& destination, const Labels& labels,
                  std::ostream& standard_output, const RowPrefix& prefix) {
  write_table(
      destination, standard_output, [&](AtomicFile& file) { write_npy(file, labels); },
      [&](const WritePiece& write) { write_csv(labels, prefix, write); });
}

}  // namespace cda
