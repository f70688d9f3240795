#include "cda/error.h"
#include "cda/tasks.h"
#include "cda/text.h"
#include "command.h"
#include "data_flags.h"
#include "matrix_output.h"

namespace cda::cli {
namespace {

/// A column's name may hold a = too.
std::pair<std::string, std::string> split_given(const Model& model, const std::string& text) {
  std::size_t end = text.find('=');
  if (end == std::string::npos)
    throw InputError(fmt::format("--given cannot be '{}'. Write COLUMN=VALUE.", text));
  for (const Column& column : model.schema.columns) {
    if (text.starts_with(column.name + '=')) end = std::max(end, column.name.size());
  }
  return {text.substr(0, end), text.substr(end + 1)};
}

Outcome run_sample(Arguments& arguments) {
  std::vector<std::string> given;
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
  arguments.repeated({"--given", "COLUMN=VALUE", "Fix a table's column, and draw the others to suit it."},
                     [&](const std::string& text) { given.push_back(text); });
  DataArgument real(arguments,
                    {"--check", "DATA", "Real rows, such as those of training, to compare the samples with"});
  const Context context = arguments.parse();
  options.steps = steps;

  const Model model = load_model(model_path);
  for (const std::string& text : given) options.given.push_back(split_given(model, text));
  const auto data = real.given() ? std::optional(real.read_for(model)) : std::nullopt;
  std::optional<SampleCheck> check;
  Outcome outcome = output.write(layout_of(model), count, context, [&] {
    Matrix samples = sample(model, count, options, context);
    if (data) check = check_samples(model, samples, data->rows, context);
    return samples;
  });
  if (!check) return outcome;
  const std::string text = fmt::format(
      "A detector tells them from real rows with an AUC of {:.2f}, where 0.5 is best.\n"
      "{:.0f}% lie nearer to a real row than real rows do to each other; far over 50% means copying.\n"
      "{} of them equal a real row.",
      check->detector_auc, 100 * check->nearer, with_commas(check->copies));
  if (output.path() == "-") {
    context.note(text);
    return outcome;
  }
  outcome.json["check"] = {
      {"detector_auc", check->detector_auc}, {"nearer", check->nearer}, {"copies", check->copies}};
  return {outcome.text + text + "\n", outcome.json};
}

}  // namespace

Command sample_command() {
  return {"Draw new rows or images like the training rows",
          "cda sample model.safetensors -n 100 -o sheet.png\n"
          "cda sample people.safetensors -n 5000 --given job=nurse -o nurses.csv\n"
          "cda sample people.safetensors -n 5000 --check people.csv -o samples.csv",
          run_sample};
}

}  // namespace cda::cli
