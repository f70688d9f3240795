#include "cda/classifier.h"
#include "cda/files.h"
#include "cda/regressor.h"
#include "command.h"

namespace cda::cli {
namespace {

Outcome run_export(Arguments& arguments) {
  std::string source;
  std::filesystem::path output;
  arguments.input({"MODEL", "", "A model from 'cda train', or what 'cda finetune' wrote."}, source);
  arguments.output("FILE", "The ONNX file to write.", output);
  arguments.parse();
  arguments.require_output(output);

  const bool classifies = holds_classifier(source);
  const bool regresses = holds_regressor(source);
  const std::string bytes = classifies  ? to_onnx(load_classifier(source))
                            : regresses ? to_onnx(load_regressor(source))
                                        : to_onnx(load_model(source));
  write_file(output, bytes);
  return {fmt::format("Wrote {}, which turns rows into {}\n", output.string(),
                      classifies  ? "probabilities and a label"
                      : regresses ? "a prediction"
                                  : "features"),
          Json::object({{"output", output.string()}, {"bytes", bytes.size()}})};
}

}  // namespace

Command export_command() {
  return {"Write a model's encoder, a classifier or a regressor as an ONNX file",
          "cda export model.safetensors -o encoder.onnx\n"
          "cda export classifier.safetensors -o classifier.onnx",
          run_export};
}

}  // namespace cda::cli
