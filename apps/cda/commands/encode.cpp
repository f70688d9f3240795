#include "cda/features.h"
#include "command.h"
#include "data_flags.h"
#include "matrix_output.h"

namespace cda::cli {
namespace {

Outcome run_encode(Arguments& arguments) {
  std::string model_path;
  arguments.input({"MODEL", "", "A model from 'cda train'."}, model_path);
  MatrixOutput output(arguments);
  DataArgument source(arguments, {"DATA", "", "The rows to encode"});
  FeatureChoice choice;
  arguments.number(
      {"--layer", "N", "Only this layer's features, counted from 1. By default, all side by side."},
      choice.layer);
  arguments.number({"--block", "N", "Only this block's, of the first layer or of --layer."}, choice.block);
  const Context context = arguments.parse();
  output.require_writable();

  const Model model = load_model(model_path);
  const auto [first, count] = feature_range(model, choice);
  const Dataset data = source.read_for(model);
  const std::vector<Column>& columns = model.schema.columns;
  output.carry_identifiers(data, columns);
  std::vector<std::string> names;
  for (std::size_t i = 1; i <= count; ++i) names.push_back(fmt::format("feature_{}", first + i));
  return output.write_in_chunks(data.rows.count(), names, [&](const MatrixOutput::TakeChunk& take) {
    encode_in_chunks(model, data.rows, take, context, choice);
  });
}

}  // namespace

Command encode_command() {
  return {"Turn rows into a model's features",
          "cda encode model.safetensors fashion-mnist:test -o features.npy\n"
          "cda encode model.safetensors rows.npy --label last -o - | head",
          run_encode};
}

}  // namespace cda::cli
