#include "cda/tasks.h"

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
  const Dataset data = source.read_to_give_back(model);
  const Schema& schema = model.schema;
  const RowsOutput::Layout layout{
      .picture = denoised_format(model, data.rows),
      .array_item = data.rows.image(),
      .column_names = data.rows.names().names,
      .columns = data.table ? columns_for(schema, data.rows) : columns_in_order_of(schema, data.rows),
      .is_table = schema.is_table() || (data.table && data.table->layout().has_header),
      .identifiers = RowPrefix::identifiers_of(data, schema.columns),
      .source = data.table};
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
