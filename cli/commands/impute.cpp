#include "cda/impute.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "cda/error.h"
#include "cda/files.h"
#include "command.h"
#include "data/csv.h"
#include "data/npy.h"
#include "data/pictures/folder.h"
#include "data/table/words.h"
#include "data/text.h"
#include "data/write.h"
#include "data_flags.h"
#include "report/summary.h"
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

void print(std::string_view text) {
  print_piece(std::cout, text);
}

void print_line(const std::string& first, const std::vector<std::string>& cells) {
  std::string line = first + ',' + csv_prefix(cells);
  line.back() = '\n';
  print(line);
}

/// Writes the best estimates, or each of the draws, in the form that the output's name asks for.
struct Imputation {
  const Arguments& arguments;
  const Model& model;
  const Dataset& data;
  const Context& context;
  ImputeOptions options;
  std::optional<std::size_t> draws;

  /// Returns the files that it wrote.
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
        data.table ? extension != ".png" && !(model.image && wants_png(path)) : extension == ".csv";
    if (as_text) {
      write_texts(paths, extension);
    } else {
      write_pictures(paths);
    }
    return paths;
  }

 private:
  ImputeOptions options_of(std::size_t draw) const {
    return {options.mask, draws ? std::optional(draw) : std::nullopt, options.seed};
  }

  void write_numbers(std::size_t draw, const RowPrefix& prefix, std::vector<std::string> names,
                     const std::function<void(std::string_view)>& sink) const {
    const auto take = [&](const Matrix& chunk) { write_csv(chunk, std::exchange(names, {}), prefix, sink); };
    impute_in_chunks(model, data.rows, take, options_of(draw), context);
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
      const RowPrefix number{{"draw"}, [=](std::size_t) { return std::vector{std::to_string(d + 1)}; }};
      if (data.table) {
        print_draw(*data.table, d);
      } else {
        write_numbers(d, draws ? number : RowPrefix{},
                      d == 0 ? data.column_names : std::vector<std::string>{}, print);
      }
    }
  }

  void write_texts(const std::vector<Path>& paths, const std::string& extension) const {
    for (const char* foreign : {".parquet", ".xlsx", ".xls", ".json", ".npz", ".h5ad"}) {
      if (extension == foreign)
        throw InputError(
            fmt::format("a table comes back as text, not as {}. End the name in .csv.", foreign));
    }
    for (const Path& path : paths) arguments.require_output(path);
    for (std::size_t d = 0; d < paths.size(); ++d) {
      if (data.table) {
        data.table->write(paths[d], imputed_cells(model, *data.table, options_of(d), context), std::cout);
        continue;
      }
      AtomicFile file(paths[d]);
      write_numbers(d, {}, data.column_names, [&](std::string_view piece) { file.write(piece); });
      file.commit();
    }
  }

  /// An array has no room for names, text or origins, so it must not pass for a table that needs them.
  void require_plain_numbers(const Table& table) const {
    const std::vector<Column>& columns = model.layers.front().preparation.columns;
    if (are_plain_numbers(columns) && std::ranges::is_sorted(table.positions_of(columns))) return;
    throw InputError(
        "a .npy file can hold only a table of plain numbers, in training's order. End the name in .csv.");
  }

  void write_array(const Path& path) const {
    arguments.require_output(path);
    if (data.table) require_plain_numbers(*data.table);
    std::vector shape =
        data.rows.image() ? data.rows.image()->dimensions() : std::vector{model.input_width()};
    shape.insert(shape.begin(), data.rows.count());
    if (draws) shape.insert(shape.begin(), *draws);
    AtomicFile file(path);
    start_npy(file, shape);
    const auto take = [&](const Matrix& chunk) {
      file.write({reinterpret_cast<const char*>(chunk.data()), chunk.values().size_bytes()});
    };
    for (std::size_t d = 0; d < draws.value_or(1); ++d)
      impute_in_chunks(model, data.rows, take, options_of(d), context);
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

/// Names the columns that keep their gaps because the model doesn't have them.
void note_other_gaps(const Model& model, const Table& table, const Context& context) {
  const std::vector<Column>& columns = model.layers.front().preparation.columns;
  const TableLayout& layout = table.layout();
  std::vector<bool> is_settled(layout.names.size());
  for (const std::size_t j : table.positions_of(columns.empty() ? table.columns() : columns))
    is_settled[j] = true;
  std::vector<std::string> names;
  for (std::size_t row = 0; row < table.row_count() && std::ranges::count(is_settled, false) > 0; ++row) {
    const std::vector<std::string> cells = table.cells(row);
    for (std::size_t j = 0; j < cells.size(); ++j) {
      if (is_settled[j] || !Table::is_gap(cells[j])) continue;
      is_settled[j] = true;
      names.push_back(excerpt(layout.names[j]));
    }
  }
  if (!names.empty())
    context.note(fmt::format("Gaps stay in {}, which the model did not learn.", fmt::join(names, ", ")));
}

Outcome run_impute(Arguments& arguments) {
  std::string model_path;
  std::string mask_path;
  Path path;
  ImputeOptions options;
  std::optional<std::size_t> draws;
  arguments.input({"MODEL", "", "A model from 'cda train'."}, model_path);
  arguments.output("OUT",
                   "A text file for a table, a .npy or .csv file for an array, or - for standard output. For "
                   "images, also a .png file for one sheet of them, or a folder for a PNG file each.",
                   path);
  DataArgument source(arguments, {"DATA", "", "The rows with gaps"});
  arguments.input(
      {"--mask", "FILE", "More gaps, wherever this is not 0: one mask for all rows, or one for each."},
      mask_path);
  arguments.number(
      {"--draws", "N",
       "Make N random imputations in place of the best estimates: numbered files, a first axis in "
       ".npy, or a first column on standard output."},
      draws);
  arguments.number({"--seed", "N", "Decides the draws. The default is 0."}, options.seed);
  const Context context = arguments.parse();
  if (draws && (*draws < 1 || *draws > max_draws))
    throw InputError(fmt::format("--draws cannot be {}. Ask for 1 to {}.", *draws, max_draws));
  if (path == "-") RowsOutput(arguments, path).require_writable({}, 0);

  const Model model = load_model(model_path);
  const Dataset data = source.read_for(model, context);
  ReadOptions as_grey;
  if (const auto& image = data.rows.image(); image && is_pictures(mask_path))
    as_grey.resize = {image->height, image->width, 1};
  if (!mask_path.empty()) options.mask = read_dataset(mask_path, as_grey).rows;
  if (const ValueRange range = data.rows.range(); !data.table && std::max(range.max, -range.min) > 0x1p24F)
    context.note(
        "an array comes back as float32, which keeps 7 digits. A CSV file keeps every known cell as it is.");
  const std::vector<Path> paths = Imputation{arguments, model, data, context, options, draws}.write(path);
  if (data.table) note_other_gaps(model, *data.table, context);
  if (paths.empty()) return {};

  const std::vector<std::string> names(paths.begin(), paths.end());
  return {fmt::format("Wrote {}{} to {}{}\n", draws ? counted(*draws, "draw") + " of " : "",
                      counted(data.rows.count(), "row"), names.front(),
                      names.size() > 1 ? " … " + names.back() : ""),
          Json::object(
              {{"output", path.string()}, {"files", names}, {"rows", data.rows.count()}, {"draws", draws}})};
}

}  // namespace

Command impute_command() {
  return {"Fill the gaps in a table, an array or images",
          "cda impute model.safetensors people.csv -o filled.csv\n"
          "cda impute model.safetensors people.csv --draws 5 -o filled.csv\n"
          "cda impute model.safetensors images.npy --mask hole.npy -o mended/",
          run_impute};
}

}  // namespace cda::cli
