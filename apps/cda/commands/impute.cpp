#include "cda/tasks.h"

#include <fmt/format.h>

#include <iostream>
#include "cda/error.h"
#include "cda/text.h"
#include "command.h"
#include "data_flags.h"
#include "matrix_output.h"

namespace cda::cli {
namespace {

using Path = std::filesystem::path;

Outcome run_impute(Arguments& arguments) {
  std::string model_path;
  std::string mask_path;
  ImputeOptions options;
  std::optional<std::size_t> draws;
  arguments.input({"MODEL", "", "A model from 'cda train'."}, model_path);
  const MatrixOutput output(
      arguments,
      "A text file for a table, a .npy or .csv file for an array, or - for standard output. For images, also "
      "a .png file for one sheet of them, or a folder for a PNG file each.");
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
  const Path& path = output.path();

  const Model model = load_model(model_path);
  const Dataset data = source.read_to_give_back(model);
  ReadOptions as_grey;
  if (const auto& image = data.rows.image(); image && is_pictures(mask_path))
    as_grey.resize = {image->height, image->width, 1};
  if (!mask_path.empty()) options.mask = read_dataset(mask_path, as_grey).rows;
  const std::vector<Path> paths = write_imputed(path, model, data, options, draws, std::cout, context);
  if (path == "-") return {};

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
