#include "cda/tasks.h"

#include "command.h"
#include "matrix_output.h"

namespace cda::cli {
namespace {

Outcome run_sample(Arguments& arguments) {
  std::string model_path;
  std::uint64_t count = 64;
  SampleOptions options;
  std::uint64_t steps = options.steps;
  arguments.input({"MODEL", "", "A model from 'cda train'."}, model_path);
  const MatrixOutput output(arguments, MatrixOutput::or_pictures);
  arguments.number({"-n,--count", "N", fmt::format("How many rows to draw. The default is {}.", count)},
                   count);
  arguments.number(
      {"--steps", "N", fmt::format("How often a chain corrupts and reconstructs. The default is {}.", steps)},
      steps);
  arguments.number({"--seed", "N", "Decides the draws. The default is 0."}, options.seed);
  const Context context = arguments.parse();
  options.steps = steps;

  const Model model = load_model(model_path);
  return output.write(layout_of(model), count, context,
                      [&] { return sample(model, count, options, context); });
}

}  // namespace

Command sample_command() {
  return {"Draw new rows or images like the training rows",
          "cda sample model.safetensors -n 100 -o sheet.png\n"
          "cda sample model.safetensors -n 5000 --seed 1 -o samples.npy",
          run_sample};
}

}  // namespace cda::cli
