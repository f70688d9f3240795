#include <iostream>

#include "cda/cells.h"
#include "cda/features.h"
#include "command.h"
#include "data_flags.h"
#include "matrix_output.h"

namespace cda::cli {
namespace {

Outcome run_encode(Arguments& arguments) {
  std::string model_path;
  arguments.input({"MODEL", "", "A model from 'cda train'."}, model_path);
  MatrixOutput output(arguments,
                      "A .npy or .csv file, - for CSV on standard output, or for cells an .h5ad file.");
  DataArgument source(arguments, {"DATA", "", "The rows to encode"});
  FeatureChoice choice;
  arguments.number(
      {"--layer", "N", "Only this layer's features, counted from 1. By default, all side by side."},
      choice.layer);
  arguments.number({"--block", "N", "Only this block's, of the first layer or of --layer."}, choice.block);
  const Context context = arguments.parse();
  wants_anndata(output.path()) ? arguments.require_output(output.path())
                               : require_matrix_writable(output.path());

  const Model model = load_model(model_path);
  const auto [first, count] = feature_range(model, choice);
  const Dataset data = source.read_for(model);
  if (wants_anndata(output.path())) {
    write_anndata(output.path(), source.source(), data,
                  {CellResult::Kind::code,
                   [&](const auto& take) { encode_in_chunks(model, data.rows, take, context, choice); }});
    return output.outcome(data.rows.count(), count);
  }
  std::vector<std::string> names;
  for (std::size_t i = 1; i <= count; ++i) names.push_back(fmt::format("feature_{}", first + i));
  MatrixWriter writer(output.path(), data.rows.count(), names, std::cout,
                      RowPrefix::identifiers_of(data, model.schema.columns));
  encode_in_chunks(
      model, data.rows, [&](const Matrix& chunk) { writer.append(chunk); }, context, choice);
  writer.commit();
  return output.outcome(data.rows.count(), count);
}

}  // namespace

Command encode_command() {
  return {"Turn rows into a model's features",
          "cda encode model.safetensors fashion-mnist:test -o features.npy\n"
          "cda encode model.safetensors cells.h5ad -o encoded.h5ad\n"
          "cda encode model.safetensors rows.npy --label last -o - | head",
          run_encode};
}

}  // namespace cda::cli
