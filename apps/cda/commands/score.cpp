#include "cda/tasks.h"

#include <iostream>

#include "cda/text.h"
#include "command.h"
#include "data_flags.h"
#include "matrix_output.h"

namespace cda::cli {
namespace {

Outcome run_score(Arguments& arguments) {
  std::string model_path;
  std::optional<std::size_t> top;
  arguments.input({"MODEL", "", "A model from 'cda train'."}, model_path);
  const MatrixOutput output(arguments);
  DataArgument source(arguments, {"DATA", "", "The rows to score"});
  arguments.number(
      {"--top", "N", "Name this many of the columns that contributed most, in a CSV. Default: 3."}, top);
  const Context context = arguments.parse();
  require_matrix_writable(output.path());

  const Model model = load_model(model_path);
  const Dataset data = source.read_for(model);
  const std::size_t unusual = write_scores(output.path(), model, data, top.value_or(3), std::cout, context);
  if (output.path() == "-") return {};
  const std::string path = output.path().string();
  const auto flagged = model.detector ? std::optional(unusual) : std::nullopt;
  return {fmt::format("Wrote {} to {}{}\n", counted(data.rows.count(), "score"), path,
                      flagged ? fmt::format("; {} with a p-value under 0.05", counted(unusual, "row")) : ""),
          Json::object({{"output", path}, {"rows", data.rows.count()}, {"unusual_rows", flagged}})};
}

}  // namespace

Command score_command() {
  return {"Say how unusual each row is, with a p-value and the columns at fault",
          "cda score model.safetensors new.csv -o scores.csv\n"
          "cda score model.safetensors rows.npy -o scores.npy",
          run_score};
}

}  // namespace cda::cli
