// Writes rows like a model's own, in the form that they came in.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <iosfwd>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "cda/error.h"
#include "cda/files.h"
#include "cda/tasks.h"
#include "cda/text.h"
#include "core/text.h"
#include "data/table/dates.h"
#include "io/write_png.h"

namespace cda {
namespace {

using Path = std::filesystem::path;

std::string ending_of(const Path& path) {
  return lower_case(path.extension().string());
}

Table::Speller iso_speller(const Matrix& rows, std::size_t j, double origin) {
  bool has_times = false;
  for (std::size_t i = 0; i < rows.rows(); ++i)
    has_times = has_times || origin + rows(i, j) > std::floor(origin + rows(i, j));
  return [style = DateStyle::iso(has_times), origin](double days) { return style.spell(origin + days); };
}

bool is_rare(const Column& column, float value) {
  return column.is_categorical() && value >= static_cast<float>(column.named_categories().size());
}

std::string cell_of(const Column& column, const Table::Speller& date_speller, float value) {
  if (std::isnan(value) || is_rare(column, value)) return "";
  if (column.is_categorical()) return column.categories[static_cast<std::size_t>(value)];
  const double number = column.origin + value;
  if (column.type == ColumnType::date) return date_speller(value);
  if (column.type == ColumnType::whole)
    return fmt::format("{:.0f}", static_cast<long double>(column.origin) + value);
  return column.origin == 0 ? fmt::format("{}", value) : fmt::format("{:.15g}", number);
}

/// A value that is the source's own keeps what float32 lacks: a rare category's name, or a number's digits.
std::optional<std::string> own_text(const Column& column, std::string text, float value) {
  if (column.is_categorical()) return is_rare(column, value) ? std::optional(text) : std::nullopt;
  std::ranges::replace(text, ',', '.');
  const std::optional<double> number = parse_number<double>(trimmed(text));
  if (column.type == ColumnType::date || !number || static_cast<float>(*number - column.origin) != value)
    return {};
  return std::string(trimmed(text));
}

/// filled_2.csv.gz for filled.csv.gz.
Path numbered(Path path, std::size_t number) {
  if (!path.has_filename()) return numbered(path.parent_path(), number) / "";
  std::string ending = path.extension().string();
  if (lower_case(ending) == ".gz") ending.insert(0, path.replace_extension().extension().string());
  return path.replace_filename(fmt::format("{}_{}{}", path.stem().string(), number, ending));
}

std::vector<std::size_t> order_in(const std::vector<std::size_t>& positions, std::size_t count) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), std::size_t{0});
  if (!positions.empty()) std::ranges::sort(order, {}, [&](std::size_t j) { return positions[j]; });
  return order;
}

/// Categories go by name, and dates in ISO 8601. Rows that were made from a table take its order of columns,
/// its way to write dates and its rare categories. An array's numbers get their origins back.
void write_columns(const Path& path, const Matrix& rows, const RowsLayout& layout,
                   std::ostream& standard_output) {
  const auto& [columns, source] = std::tie(layout.columns, layout.source);
  const auto positions = source ? source->positions_of(columns) : std::vector<std::size_t>();
  const std::vector<std::size_t> order = order_in(positions, columns.size());
  const bool as_text = layout.is_table && ending_of(path) != ".npy";
  MatrixLayout matrix{.element = are_plain_numbers(columns) ? Element::float32 : Element::float64};
  if (as_text) matrix.prefix = layout.identifiers;
  for (std::size_t k = 0; as_text && k < order.size(); ++k)
    matrix.column_names.push_back(columns[order[k]].name);
  auto spellers = source ? source->spellers(columns) : std::vector<Table::Speller>();
  for (std::size_t j = spellers.size(); as_text && j < columns.size(); ++j)
    spellers.push_back(iso_speller(rows, j, columns[j].origin));
  MatrixWriter writer(path, rows.rows(), standard_output, matrix);
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    if (!as_text) {
      std::vector<long double> numbers;
      for (const std::size_t j : order) numbers.push_back(columns[j].origin + rows(i, j));
      writer.append(numbers);
      continue;
    }
    std::vector<std::string> cells;
    const auto given = source ? source->cells(i) : std::vector<std::string>();
    for (const std::size_t j : order) {
      const auto own = source ? own_text(columns[j], given[positions[j]], rows(i, j)) : std::nullopt;
      cells.push_back(own ? *own : cell_of(columns[j], spellers[j], rows(i, j)));
    }
    writer.append(cells);
  }
  writer.commit();
}

/// One call of `write_imputed`.
struct Imputation {
  const Model& model;
  const Dataset& data;
  ImputeOptions options;
  std::optional<std::size_t> draws;
  std::ostream& standard_output;
  const Context& context;

  ImputeOptions of_draw(std::size_t draw) const {
    ImputeOptions own = options;
    if (draws) own.draw = draw;
    return own;
  }

  /// All draws, one after another. In CSV, a first column has their numbers.
  void write_together(const Path& path) const {
    const std::size_t rows = data.rows.count();
    const bool as_cells = data.table && ending_of(path) != ".npy";
    MatrixLayout layout{.element = std::max(data.rows.source().facts().element, Element::float32),
                        .draws = draws};
    if (path == "-" || ending_of(path) == ".csv")
      layout.column_names =
          as_cells && data.table->layout().has_header ? data.table->layout().names : data.rows.names().names;
    if (data.rows.image()) layout.row_shape = data.rows.image()->dimensions();
    if (draws)
      layout.prefix = {{"draw"},
                       [=](std::size_t row) { return std::vector{std::to_string(row / rows + 1)}; }};
    MatrixWriter writer(path, rows, standard_output, layout);
    for (std::size_t d = 0; d < draws.value_or(1); ++d) {
      if (!as_cells)
        impute_exactly(
            model, data.rows, [&](auto row) { writer.append(row); }, of_draw(d), context);
      const Table::Changes changes =
          as_cells ? imputed_cells(model, *data.table, of_draw(d), context) : nullptr;
      for (std::size_t row = 0; as_cells && row < rows; ++row) {
        std::vector<std::string> cells = data.table->cells(row);
        for (CellChange& change : changes(row)) cells[change.position] = std::move(change.text);
        writer.append(cells);
      }
    }
    writer.commit();
  }

  /// An array has no room for names, text or origins, so it must not pass for a table that needs them.
  void require_plain_numbers() const {
    const std::vector<Column> columns = columns_for(model.schema, data.rows);
    if (are_plain_numbers(columns) && std::ranges::is_sorted(data.table->positions_of(columns))) return;
    throw InputError(
        "a .npy file can hold only a table of plain numbers, in training's order. End the name in .csv.");
  }

  /// A file for each draw.
  void write_apart(const std::vector<Path>& paths) const {
    const std::string ending = ending_of(ending_of(paths[0]) == ".gz" ? paths[0].stem() : paths[0]);
    const bool as_table = data.table && ending != ".png" && !(model.schema.image && wants_png(paths[0]));
    if (as_table &&
        std::ranges::count(std::array{"", ".csv", ".tsv", ".txt", ".tab", ".dat", ".data"}, ending) == 0)
      throw InputError(fmt::format("a table comes back as text, not as {}. End the name in .csv.", ending));
    const RowsLayout pictures{
        .picture = image_format(model, data.rows, options.mask),
        .identifiers = data.row_names ? RowPrefix::identifiers_of(data, {}) : RowPrefix{}};
    for (const Path& path : paths) {
      if (path != "-")
        as_table ? require_writable(path) : require_writable(path, pictures, data.rows.count());
    }
    for (std::size_t d = 0; d < paths.size(); ++d) {
      if (as_table) {
        data.table->write(paths[d], imputed_cells(model, *data.table, of_draw(d), context), standard_output);
      } else if (wants_png(paths[d])) {
        write_rows(paths[d], impute(model, data.rows, of_draw(d), context), pictures, standard_output,
                   context);
      } else {
        Imputation{model, data, of_draw(d), {}, standard_output, context}.write_together(paths[d]);
      }
    }
  }
};

}  // namespace

RowsLayout layout_of(const Model& model, const Dataset* data) {
  const Schema& schema = model.schema;
  if (data == nullptr)
    return {image_format(model), schema.is_flat ? std::nullopt : schema.image, schema.names.names,
            schema.columns, schema.is_table()};
  auto columns = data->table ? columns_for(schema, data->rows) : columns_in_order_of(schema, data->rows);
  for (Column& column : columns) {
    // Most expected counts are far below 1, so rounding would lose them.
    if (schema.has_whole_counts && column.type == ColumnType::whole) column.type = ColumnType::number;
  }
  return {.picture = image_format(model, data->rows),
          .array_item = data->rows.image(),
          .column_names = data->rows.names().names,
          .columns = std::move(columns),
          .is_table = schema.is_table() || (data->table && data->table->layout().has_header),
          .identifiers = RowPrefix::identifiers_of(*data, schema.columns),
          .source = data->table};
}

void require_writable(const Path& path, const RowsLayout& layout, std::size_t count) {
  const std::string ending = ending_of(path);
  if (ending == ".npy" && !are_numbers(layout.columns))
    throw InputError("a .npy file cannot hold this table's categories or dates. End the name in .csv.");
  if (wants_png(path) && !layout.picture) {
    throw InputError(
        fmt::format("'{}' asks for PNG, but the model is not of images. End the name in .npy or .csv, or "
                    "train on an array of shape (rows, height, width).",
                    path.string()));
  }
  if (wants_png(path)) return require_png_writable(path, layout.picture->shape, count);
  if (layout.picture && path != "-" && ending != ".npy" && ending != ".csv") {
    throw InputError(
        fmt::format("cannot tell which format to write to '{}'. End the name in .npy, .csv or .png, or in / "
                    "for a folder.",
                    path.string()));
  }
  require_matrix_writable(path);
}

void write_rows(const Path& path, const Matrix& rows, const RowsLayout& layout, std::ostream& standard_output,
                const Context& context) {
  if (layout.picture && wants_png(path)) {
    std::vector<std::string> files;
    for (std::size_t i = 0; layout.identifiers.names == std::vector<std::string>{"file"} && i < rows.rows();
         ++i)
      files.push_back(layout.identifiers.cells(i).front());
    return write_png(path, rows, *layout.picture, context, files);
  }
  if (!layout.columns.empty() && ((layout.is_table && ending_of(path) != ".npy") || !layout.array_item))
    return write_columns(path, rows, layout, standard_output);
  write_matrix(path, rows, layout.column_names, standard_output, layout.array_item,
               layout.column_names.empty() ? RowPrefix{} : layout.identifiers);
}

std::vector<Path> write_imputed(const Path& path, const Model& model, const Dataset& data,
                                const ImputeOptions& options, std::optional<std::size_t> draws,
                                std::ostream& standard_output, const Context& context) {
  if (draws && (*draws < 1 || *draws > max_draws))
    throw InputError(fmt::format("--draws cannot be {}. Ask for 1 to {}.", *draws, max_draws));
  const Imputation imputation{model, data, options, draws, standard_output, context};
  std::vector paths{path};
  if (ending_of(path) == ".npy" || (path == "-" && (draws || !data.table))) {
    if (data.table && path != "-") imputation.require_plain_numbers();
    imputation.write_together(path);
    return paths;
  }
  if (draws) paths.clear();
  for (std::size_t d = 0; d < draws.value_or(0); ++d) paths.push_back(numbered(path, d + 1));
  imputation.write_apart(paths);
  return paths;
}

}  // namespace cda
