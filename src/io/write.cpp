#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cda/error.h"
#include "cda/matrix_writer.h"
#include "io/csv.h"
#include "io/elements.h"
#include "io/npy.h"
#include "io/sink.h"

namespace cda {
namespace {

bool names_npy(const std::filesystem::path& destination) {
  const std::string extension = lower_case(destination.extension().string());
  if (destination == "-" || extension == ".csv" || extension == ".npy") return extension == ".npy";
  throw InputError(
      fmt::format("cannot tell which format to write to '{}'. End the name in .npy or .csv, or give - for "
                  "standard output.",
                  destination.string()));
}

template <class T>
std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// NumPy's text is UTF-32, padded to one length.
void write_npy_texts(Sink& sink, const Labels& labels) {
  std::vector<std::u32string> names;
  std::size_t longest = 1;
  for (const std::string& name : labels.classes)
    longest = std::max(
        longest,
        names.emplace_back(std::filesystem::path(std::u8string(name.begin(), name.end())).u32string())
            .size());
  sink.write(npy_header(fmt::format("U{}", longest), {labels.codes.size()}));
  for (const int code : labels.codes) {
    std::u32string name = code == Labels::missing ? U"" : names.at(code);
    name.resize(longest);
    sink.write(bytes_of<char32_t>(name));
  }
  sink.commit();
}

}  // namespace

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
  if (names_npy(destination) || destination != "-") require_writable(destination);
}

MatrixWriter::MatrixWriter(const std::filesystem::path& destination, std::size_t rows,
                           std::ostream& standard_output, MatrixLayout layout)
    : rows_(rows),
      layout_(std::move(layout)),
      is_npy_(names_npy(destination)),
      sink_(std::make_unique<Sink>(destination, standard_output)) {}

MatrixWriter::MatrixWriter(const std::filesystem::path& destination, std::size_t rows,
                           std::vector<std::string> column_names, std::ostream& standard_output,
                           RowPrefix prefix, const std::optional<ImageShape>& image)
    : MatrixWriter(destination, rows, standard_output,
                   {std::move(column_names), std::move(prefix),
                    image ? std::optional(image->dimensions()) : std::nullopt}) {}

MatrixWriter::MatrixWriter(MatrixWriter&&) noexcept = default;
MatrixWriter::~MatrixWriter() = default;

void MatrixWriter::start(std::size_t columns) {
  if (columns_ && columns != *columns_)
    throw InputError(fmt::format("rows of {} columns follow rows of {}.", columns, *columns_));
  if (std::exchange(columns_, columns)) return;
  const std::vector<std::string>& names = layout_.column_names;
  if (!names.empty() && names.size() != columns)
    throw InputError(fmt::format("there are {} names for {} columns. Give one name for each column, or none.",
                                 names.size(), columns));
  if (is_npy_) {
    std::vector shape = layout_.row_shape.value_or(std::vector{columns});
    shape.insert(shape.begin(), rows_);
    if (layout_.draws) shape.insert(shape.begin(), *layout_.draws);
    sink_->write(npy_header(
        std::array{"f4", "f4", "f8", "i8", "u8"}.at(static_cast<std::size_t>(layout_.element)), shape));
  } else if (!names.empty()) {
    sink_->write(csv_prefix(layout_.prefix.names) + csv_line(names));
  }
}

void MatrixWriter::start_row(std::size_t columns) {
  start(columns);
  if (!is_npy_ && !layout_.prefix.names.empty()) sink_->write(csv_prefix(layout_.prefix.cells(written_)));
  ++written_;
}

template <class T>
void MatrixWriter::append_numbers(std::span<const T> row) {
  start_row(row.size());
  if (is_npy_) return sink_->write(bytes_of(row));
  std::array<char, 32> cell{};
  for (const T& number : row) {
    char* end = std::to_chars(cell.data(), cell.data() + cell.size(), number).ptr;
    *end = &number == &row.back() ? '\n' : ',';
    sink_->write({cell.data(), end + 1});
  }
}

void MatrixWriter::append(const Matrix& chunk) {
  start(chunk.cols());
  for (std::size_t i = 0; i < chunk.rows(); ++i) append_numbers(chunk.row(i));
}

void MatrixWriter::append(std::span<const long double> row) {
  with_type_of(layout_.element,
               [&]<class T>(T /*example*/) { append_numbers<T>(std::vector<T>(row.begin(), row.end())); });
}

void MatrixWriter::append(const std::vector<std::string>& cells) {
  start_row(cells.size());
  sink_->write(cells == std::vector<std::string>{""} ? "\"\"\n"
                                                     : csv_line(cells));  // A blank line would be no row.
}

void MatrixWriter::commit() {
  if (const std::size_t promised = rows_ * layout_.draws.value_or(1); written_ != promised)
    throw InputError(fmt::format("{} rows were written, but {} were promised.", written_, promised));
  if (!columns_ && !layout_.column_names.empty()) start(layout_.column_names.size());
  sink_->commit();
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
  std::vector<long double> numbers;
  for (const std::string& name : labels.classes) {
    if (const auto number = parse_number<std::int64_t>(name); number && std::to_string(*number) == name)
      numbers.push_back(*number);
  }
  if (names_npy(destination) &&
      (numbers.size() < labels.classes.size() || std::ranges::count(labels.codes, Labels::missing) > 0)) {
    Sink sink(destination, standard_output);
    return write_npy_texts(sink, labels);
  }
  MatrixWriter writer(destination, labels.codes.size(), standard_output,
                      {{"label"}, prefix, std::vector<std::size_t>(), Element::int64});
  for (const int code : labels.codes)
    writer.is_npy() ? writer.append(std::span(&numbers.at(code), 1))
                    : writer.append(std::vector{code == Labels::missing ? "" : labels.classes.at(code)});
  writer.commit();
}

}  // namespace cda
