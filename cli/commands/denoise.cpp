#include "cda/denoise.h"

#include "command.h"
#include "data_flags.h"
#include "rows_output.h"

namespace cda::cli {
namespace {

Outcome run_denoise(Arguments& arguments) {
  std::string model_path;
  DenoiseOptions options;
  arguments.input({"MODEL", "", "A model from 'cda train'."}, model_path);
  RowsOutput output(arguments);
  DataArgument source(arguments, {"DATA", "", "The noisy rows"});
  arguments.number({"--sigma", "S",
                    "The standard deviation of the images' Gaussian noise, in the units of DATA. By default, "
                    "each image's is estimated."},
                   options.sigma);
  arguments.flag("--one-pass", "Write the network's reconstruction, however clean an image looks.",
                 options.one_pass);
  const Context context = arguments.parse();

  const Model model = load_model(model_path);
  const Dataset data = source.read_for(model, context);
  const std::vector<Column>& columns = model.layers.front().preparation.columns;
  const RowsOutput::Layout layout{denoised_format(model, data.rows),
                                  data.rows.image(),
                                  data.column_names,
                                  columns,
                                  RowPrefix::identifiers_of(data, columns),
                                  data.table ? data.table->spellers(columns) : std::vector<Table::Speller>{}};
  output.require_writable(layout, data.rows.count());
  return output.write(denoise(model, data.rows, options, context), layout, context);
}

}  // namespace

Command denoise_command() {
  return {"Take the noise out of rows or images",
          "cda denoise model.safetensors noisy.npy -o clean.npy\n"
          "cda denoise model.safetensors noisy.npy --sigma 25 -o clean/",
          run_denoise};
}

}  // namespace cda::cli
