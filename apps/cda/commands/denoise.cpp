#include "cda/tasks.h"

#include "command.h"
#include "data_flags.h"
#include "matrix_output.h"

namespace cda::cli {
namespace {

Outcome run_denoise(Arguments& arguments) {
  std::string model_path;
  DenoiseOptions options;
  arguments.input({"MODEL", "", "A model from 'cda train'."}, model_path);
  const MatrixOutput output(arguments, MatrixOutput::or_pictures);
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
  return output.write(layout_of(model, &data), data.rows.count(), context,
                      [&] { return denoise(model, data.rows, options, context); });
}

}  // namespace

Command denoise_command() {
  return {"Take the noise out of rows or images",
          "cda denoise model.safetensors noisy.npy -o clean.npy\n"
          "cda denoise model.safetensors noisy.npy --sigma 25 -o clean/",
          run_denoise};
}

}  // namespace cda::cli
