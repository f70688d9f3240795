#include "cda/tasks.h"
#include "command.h"
#include "matrix_output.h"
#include "model_and_data.h"

namespace cda::cli {
namespace {

Outcome run_denoise(Arguments& arguments) {
  DenoiseOptions options;
  const MatrixOutput output(arguments, MatrixOutput::or_pictures);
  ModelAndData input(arguments, "The noisy rows");
  arguments.number({"--sigma", "S",
                    "The standard deviation of the images' Gaussian noise, in the units of DATA. By default, "
                    "each image's is estimated."},
                   options.sigma);
  arguments.flag("--one-pass", "Write the network's reconstruction, however clean an image looks.",
                 options.one_pass);
  const Context context = arguments.parse();

  if (input.trains() && output.path().has_extension()) arguments.require_output(output.path());
  input.load(true, context);
  const Model& model = input.model();
  const Dataset& data = input.data();
  return output.write(layout_of(model, &data), data.rows.count(), context,
                      [&] { return denoise(model, data.rows, options, context); });
}

}  // namespace

Command denoise_command() {
  return {"Take the noise out of rows or images",
          "cda denoise people.csv -o mended.csv\n"
          "cda denoise model.safetensors noisy.npy -o clean.npy\n"
          "cda denoise model.safetensors noisy.npy --sigma 25 -o clean/",
          run_denoise};
}

}  // namespace cda::cli
