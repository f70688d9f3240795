#include "imputation_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <utility>

#include "cda/error.h"
#include "cda/files.h"
#include "core/text.h"
#include "io/csv.h"
#include "io/npy.h"
#include "io/write.h"
#include "rows_output.h"

namespace cda::cli {
namespace {

using Path = std::filesystem::path;

/// filled_2.csv.gz for filled.csv.gz.
Path numbered(Path path, std::size_t number) {
  if (!path.has_filename()) return numbered(path.parent_path(), number) / "";
  std::string ending = path.extension().string();
  if (lower_case(ending) == ".gz") ending.insert(0, path.replace_extension().extension().string());
  return path.replace_filename(fmt::format("{}_{}{}", path.stem().string(), number, ending));
}

void print_text(std::string_view text) {
  print_piece(std::cout, text);
}

void print_line(const std::string& first, const std::vector<std::string>& cells) {
  print_text(first + ',' + csv_line(cells));
}

struct ImputationWriter : Imputation {
  std::vector<Path> write(const Path& path) const {
    const std::string extension = lower_case(path.extension().string());
    if (path == "-") {
      print_all();
      return {};
    }
    if (extension == ".npy") {
      write_array(path);
      return {path};
    }
    std::vector<Path> paths(draws.value_or(1), path);
    for (std::size_t d = 0; draws && d < *draws; ++d) paths[d] = numbered(path, d + 1);
    const bool as_text =
        data.table ? extension != ".png" && !(model.schema.image && wants_png(path)) : extension == ".csv";
    if (as_text) {
      write_texts(paths);
    } else {
      write_pictures(paths);
    }
    return paths;
  }

 private:
  ImputeOptions options_of(std::size_t draw) const {
    return {options.mask, draws ? std::optional(draw) : std::nullopt, options.seed};
  }

  Element element() const { return std::max(data.rows.source().facts().element, Element::float32); }
  const std::vector<std::string>& column_names() const { return data.rows.names().names; }

  /// Each line starts with `prefix`.
  void write_numbers(std::size_t draw, const std::string& prefix, const WritePiece& write) const {
    impute_exactly(
        model, data.rows, [&](auto row) { write(prefix + csv_line(row, element())); }, options_of(draw),
        context);
  }

  void print_draw(const Table& table, std::size_t draw) const {
    const Table::Changes changes = imputed_cells(model, table, options_of(draw), context);
    if (draw == 0 && table.layout().has_header) print_line("draw", table.layout().names);
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      std::vector<std::string> cells = table.cells(row);
      for (CellChange& change : changes(row)) cells[change.position] = std::move(change.text);
      print_line(std::to_string(draw + 1), cells);
    }
  }

  void print_all() const {
    if (data.table && !draws)
      return data.table->write("-", imputed_cells(model, *data.table, options, context), std::cout);
    for (std::size_t d = 0; d < draws.value_or(1); ++d) {
      if (data.table) {
        print_draw(*data.table, d);
        continue;
      }
      if (d == 0 && !column_names().empty()) print_text((draws ? "draw," : "") + csv_line(column_names()));
      write_numbers(d, draws ? fmt::format("{},", d + 1) : "", print_text);
    }
  }

  void write_texts(const std::vector<Path>& paths) const {
    const bool is_gzipped = lower_case(paths[0].extension().string()) == ".gz";
    const std::string ending = lower_case((is_gzipped ? paths[0].stem() : paths[0]).extension().string());
    constexpr std::array text_endings{"", ".csv", ".tsv", ".txt", ".tab", ".dat", ".data"};
    if (std::ranges::count(text_endings, ending) == 0)
      throw InputError(fmt::format("a table comes back as text, not as {}. End the name in .csv.", ending));
    for (const Path& path : paths) arguments.require_output(path);
    for (std::size_t d = 0; d < paths.size(); ++d) {
      if (data.table) {
        data.table->write(paths[d], imputed_cells(model, *data.table, options_of(d), context), std::cout);
        continue;
      }
      AtomicFile file(paths[d]);
      if (!column_names().empty()) file.write(csv_line(column_names()));
      write_numbers(d, "", [&](std::string_view piece) { file.write(piece); });
      file.commit();
    }
  }

  /// An array has no room for names, text or origins, so it must not pass for a table that needs them.
  void require_plain_numbers(const Table& table) const {
    const std::vector<Column> columns = columns_for(model.schema, data.rows);
    if (are_plain_numbers(columns) && std::ranges::is_sorted(table.positions_of(columns))) return;
    throw InputError(
        "a .npy file can hold only a table of plain numbers, in training's order. End the name in .csv.");
  }

  void write_array(const Path& path) const {
    arguments.require_output(path);
    if (data.table) require_plain_numbers(*data.table);
    const std::size_t width =
        data.table || data.rows.source().facts().first_index ? model.input_width() : data.rows.width();
    std::vector shape = data.rows.image() ? data.rows.image()->dimensions() : std::vector{width};
    shape.insert(shape.begin(), data.rows.count());
    if (draws) shape.insert(shape.begin(), *draws);
    AtomicFile file(path);
    start_npy(file, shape, element());
    for (std::size_t d = 0; d < draws.value_or(1); ++d)
      impute_exactly(
          model, data.rows, [&](auto row) { append_npy(file, row, element()); }, options_of(d), context);
    file.commit();
  }

  void write_pictures(const std::vector<Path>& paths) const {
    const RowsOutput::Layout layout{
        .picture = imputed_format(model, data.rows, options),
        .identifiers = data.row_names ? RowPrefix::identifiers_of(data, {}) : RowPrefix{}};
    for (const Path& path : paths) RowsOutput(arguments, path).require_writable(layout, data.rows.count());
    for (std::size_t d = 0; d < paths.size(); ++d)
      RowsOutput(arguments, paths[d])
          .write(impute(model, data.rows, options_of(d), context), layout, context);
  }
};

}  // namespace

std::vector<Path> write_imputation(const Imputation& imputation, const Path& path) {
  return ImputationWriter{imputation}.write(path);
}

}  // namespace cda::cli
