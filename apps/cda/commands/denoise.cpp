#include "cda/cells.h"
#include "cda/error.h"
#include "cda/tasks.h"
#include "command.h"
#include "matrix_output.h"
#include "model_and_data.h"

namespace cda::cli {
namespace {

Outcome run_denoise(Arguments& arguments) {
  DenoiseOptions options;
  std::string targets;
  const MatrixOutput output(arguments, MatrixOutput::or_pictures);
  ModelAndData input(arguments, "The noisy rows");
  arguments.number({"--sigma", "S",
                    "The standard deviation of the images' Gaussian noise, in the units of DATA. By default, "
                    "each image's is estimated."},
                   options.sigma);
  arguments.flag("--one-pass", "Write the network's reconstruction, however clean an image looks.",
                 options.one_pass);
  arguments.input(
      {"--target", "OTHER", "Without MODEL, learn from the same pictures, clean or with noise of their own."},
      targets);
  const Context context = arguments.parse();

  const std::optional<PictureWork> work = input.pictures(true, context);
  if (!targets.empty() && !(work && input.trains()))
    throw InputError(
        "here --target is for large pictures, without a MODEL. For others, give it to 'cda train'.");
  if (work && options.one_pass)
    throw InputError("--one-pass is for rows, and not for patches. Leave it out.");
  if (work) return denoise_pictures(*work, output.path(), options.sigma, targets, context);
  if (input.trains() && output.path().has_extension()) arguments.require_output(output.path());
  input.load(true, context);
  const Model& model = input.model();
  const Dataset& data = input.data();
  if (wants_anndata(output.path())) {
    write_anndata(output.path(), input.source(), data,
                  {CellResult::Kind::counts,
                   [&](const auto& take) { denoise_in_chunks(model, data.rows, take, options, context); }});
    return output.outcome(data.rows.count(), data.rows.width());
  }
  return output.write(layout_of(model, &data), data.rows.count(), context,
                      [&] { return denoise(model, data.rows, options, context); });
}

}  // namespace

Command denoise_command() {
  return {"Take the noise out of rows or images",
          "cda denoise noisy.tif -o clean.tif\n"
          "cda denoise cells.h5ad -o denoised.h5ad\n"
          "cda denoise people.csv -o mended.csv\n"
          "cda denoise model.safetensors noisy.npy -o clean.npy\n"
          "cda denoise model.safetensors noisy.npy --sigma 25 -o clean/",
          run_denoise};
}

}  // namespace cda::cli
