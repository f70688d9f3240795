#include <fmt/core.h>

#include <ostream>

#include "cda/data.h"
#include "cda/error.h"
#include "cda/files.h"
#include "data/csv.h"
#include "data/npy.h"
#include "data/text.h"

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

template <class AsNpy, class AsCsv>
void write_table(const std::filesystem::path& destination, std::ostream& standard_output, const AsNpy& as_npy,
                 const AsCsv& as_csv) {
  const Output output = output_of(destination);
  if (output == Output::csv_on_standard_output) {
    as_csv([&](std::string_view piece) {
      if (standard_output << piece << std::flush) return;
      throw IoError("writing to standard output failed. Make room, or check the program that reads it.");
    });
    return;
  }
  AtomicFile file(destination);
  if (output == Output::npy) {
    as_npy(file);
  } else {
    as_csv([&](std::string_view piece) { file.write(piece); });
  }
  file.commit();
}

}  // namespace

RowPrefix RowPrefix::identifiers_of(const Dataset& data, const std::vector<Column>& columns) {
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

void write_matrix(const std::filesystem::path& destination, const Matrix& matrix,
                  const std::vector<std::string>& column_names, std::ostream& standard_output,
                  const std::optional<ImageShape>& image, const RowPrefix& prefix) {
  if (!column_names.empty() && column_names.size() != matrix.cols()) {
    throw InputError(fmt::format("there are {} names for {} columns. Give one name for each column, or none.",
                                 column_names.size(), matrix.cols()));
  }
  write_table(
      destination, standard_output, [&](AtomicFile& file) { write_npy(file, matrix, image); },
      [&](const auto& write) { write_csv(matrix, column_names, prefix, write); });
}

void write_labels(const std::filesystem::path& destination, const Labels& labels,
                  std::ostream& standard_output) {
  write_table(
      destination, standard_output, [&](AtomicFile& file) { write_npy(file, labels); },
      [&](const auto& write) { write_csv(labels, write); });
}

}  // namespace cda
