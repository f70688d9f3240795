#include <fmt/format.h>

#include <iostream>
#include <random>
#include <sstream>

#include "cda/error.h"
#include "cda/tasks.h"
#include "cda/text.h"
#include "command.h"
#include "matrix_output.h"
#include "model_and_data.h"
#include "text_table.h"

namespace cda::cli {
namespace {

using Path = std::filesystem::path;

/// Splits each list at its commas, unless it is one column's name.
std::vector<std::string> split_names(const Model& model, const std::vector<std::string>& lists) {
  std::vector<std::string> names;
  for (const std::string& list : lists) {
    const bool is_one = list.empty() || std::ranges::count(model.schema.columns, list, &Column::name) > 0;
    if (is_one) names.push_back(list);
    std::istringstream parts(is_one ? "" : list);
    for (std::string name; std::getline(parts, name, ',');) names.push_back(name);
  }
  return names;
}

/// For each column that got fills, how many, and how good such fills are.
Outcome fills_by_column(const Model& model, std::span<const std::size_t> counts) {
  constexpr std::size_t most_lines = 40;
  std::vector<std::vector<std::string>> lines{{"column", "filled", "held-out error", "of the mean or mode"}};
  Json json = Json::array();
  for (std::size_t j = 0; j < model.column_fits.size(); ++j) {
    if (counts[j] == 0) continue;
    const ColumnFit& fit = model.column_fits[j];
    const auto figure = [&](float error) { return fit.cells > 0 ? Json(error) : Json(); };
    json.push_back({{"column", column_name(model, j)},
                    {"filled", counts[j]},
                    {"cells", fit.cells},
                    {"error", figure(fit.error)},
                    {"baseline", figure(fit.baseline)}});
    if (json.size() <= most_lines)
      lines.push_back({column_name(model, j), with_commas(counts[j]), error_text(model, j, fit.error),
                       error_text(model, j, fit.baseline)});
  }
  const std::string rest = json.size() > most_lines
                               ? fmt::format("and {} more, which --json lists\n", json.size() - most_lines)
                               : "";
  return {json.empty() ? "" : text_table(lines) + rest, json};
}

Outcome run_impute(Arguments& arguments) {
  std::string mask_path;
  ImputeOptions options;
  std::optional<std::size_t> draws;
  std::optional<std::size_t> seed;
  const MatrixOutput output(
      arguments,
      "A text file for a table, a .npy or .csv file for an array, or - for standard output. For images, also "
      "a .png file for one sheet of them, or a folder for a PNG file each. Large pictures go to .tif too, "
      "and keep their names.");
  ModelAndData input(arguments, "The rows with gaps");
  arguments.repeated({"--columns", "A,B", "Fill only these columns: names, or positions from 1."},
                     [&](const std::string& text) { options.columns.push_back(text); });
  arguments.input(
      {"--mask", "FILE", "More gaps, wherever this is not 0: one mask for all rows, or one for each."},
      mask_path);
  arguments.number(
      {"--draws", "N",
       "Make N random imputations in place of the best estimates: numbered files, a first axis in "
       ".npy, or a first column on standard output."},
      draws);
  arguments.number({"--seed", "N", "Decides the draws. By default, each call has new ones."}, seed);
  const Context context = arguments.parse();
  const Path& path = output.path();
  if (const std::optional<PictureWork> work = input.pictures(true, context)) {
    if (draws || !options.columns.empty())
      throw InputError("--draws and --columns are for rows, and not for patches.");
    return inpaint_pictures(*work, path, mask_path, context);
  }
  if (input.trains() && !mask_path.empty())
    throw InputError("--mask needs a MODEL, since training would learn the masked cells.");
  if (input.trains() && path != "-" && path.has_extension()) arguments.require_output(path);
  options.seed = seed.value_or(std::random_device()());

  input.load(true, context);
  const Dataset& data = input.data();
  ReadOptions as_grey;
  if (const auto& image = data.rows.image(); image && is_pictures(mask_path))
    as_grey.resize = {image->height, image->width, 1};
  if (!mask_path.empty()) options.mask = read_dataset(mask_path, as_grey).rows;
  options.columns = split_names(input.model(), options.columns);
  Outcome fills;
  options.on_filled = [&](std::span<const std::size_t> counts) {
    fills = fills_by_column(input.model(), counts);
  };
  const std::vector<Path> paths =
      write_imputed(path, input.model(), data, options, draws, std::cout, context);

  if (path == "-") return {};
  const std::vector<std::string> names(paths.begin(), paths.end());
  return {fmt::format("Wrote {}{} to {}{}{}\n{}", draws ? counted(*draws, "draw") + " of " : "",
                      counted(data.rows.count(), "row"), names.front(),
                      names.size() > 1 ? " … " + names.back() : "",
                      draws && !seed ? fmt::format(", with --seed {}", options.seed) : "", fills.text),
          Json::object({{"output", path.string()},
                        {"files", names},
                        {"rows", data.rows.count()},
                        {"draws", draws},
                        {"seed", draws ? Json(options.seed) : Json()},
                        {"columns", fills.json}})};
}

}  // namespace

Command impute_command() {
  return {"Fill the gaps in a table, an array or images",
          "cda impute people.csv -o filled.csv\n"
          "cda impute photo.png --mask scratches.png -o mended.png\n"
          "cda impute model.safetensors people.csv --draws 5 -o filled.csv\n"
          "cda impute model.safetensors images.npy --mask hole.npy -o mended/",
          run_impute};
}

}  // namespace cda::cli
