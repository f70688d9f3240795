#include <iostream>

#include "cda/error.h"
#include "cda/tasks.h"
#include "cda/text.h"
#include "command.h"
#include "matrix_output.h"
#include "model_and_data.h"

namespace cda::cli {
namespace {

Outcome run_score(Arguments& arguments) {
  std::optional<std::size_t> top;
  std::filesystem::path cells_path;
  std::filesystem::path maps;
  const MatrixOutput output(arguments);
  ModelAndData input(arguments, "The rows to score");
  arguments.number(
      {"--top", "N", "Name this many of the columns that contributed most, in a CSV. Default: 3."}, top);
  arguments.value({"--cells", "CELLS.csv",
                   "Also list each suspect cell of a table, with the value expected and its range."},
                  [&](const std::string& text) { cells_path = text; });
  arguments.value(
      {"--maps", "FOLDER", "Also write a heat map of each large picture, in which defects are bright."},
      [&](const std::string& text) { maps = text; });
  const Context context = arguments.parse();
  require_matrix_writable(output.path());
  if (!cells_path.empty()) {
    arguments.require_output(cells_path);
    if (lower_case(cells_path.extension().string()) != ".csv" ||
        weakly_canonical(absolute(cells_path)) == weakly_canonical(absolute(output.path())))
      throw InputError("--cells needs a file of its own, whose name ends in .csv.");
  }

  const std::optional<PictureWork> work = input.pictures(false, context);
  if (work ? !cells_path.empty() : !maps.empty())
    throw InputError(
        "--cells is for tables, and --maps for a model of patches, as 'cda train --patch 9' gives.");
  if (work) return inspect_pictures(*work, output.path(), maps, context);
  input.load(false, context);
  const Model& model = input.model();
  const auto cells =
      cells_path.empty()
          ? std::nullopt
          : std::optional(write_suspect_cells(cells_path, model, input.data(), std::cout, context));
  const std::size_t unusual =
      write_scores(output.path(), model, input.data(), top.value_or(3), std::cout, context);

  if (output.path() == "-") return {};
  const std::string path = output.path().string();
  const std::size_t rows = input.data().rows.count();
  const auto flagged = model.detector ? std::optional(unusual) : std::nullopt;
  return {
      fmt::format(
          "Wrote {} to {}{}\n{}", counted(rows, "score"), path,
          flagged ? fmt::format("; {} with a p-value under 0.05", counted(unusual, "row")) : "",
          cells ? fmt::format("Wrote {} to {}\n", counted(*cells, "suspect cell"), cells_path.string()) : ""),
      Json::object({{"output", path}, {"rows", rows}, {"unusual_rows", flagged}, {"suspect_cells", cells}})};
}

}  // namespace

Command score_command() {
  return {"Say how unusual each row is, with a p-value and the columns at fault",
          "cda score people.csv -o scores.csv --cells cells.csv\n"
          "cda score model.safetensors new.csv -o scores.csv\n"
          "cda score model.safetensors parts/ -o scores.csv --maps maps/\n"
          "cda score model.safetensors rows.npy -o scores.npy",
          run_score};
}

}  // namespace cda::cli
