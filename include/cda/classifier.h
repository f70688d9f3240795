#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cda/context.h"
#include "cda/data.h"
#include "cda/model.h"
#include "cda/probe.h"

namespace cda {

/// `automatic` is `paper` for a model of that preset, and else `modern`. `probe` leaves the encoder as it is.
/// So does `spread`, whose head also learns from rows without a label. Only `automatic` leads to it.
enum class FinetuneMethod { automatic, modern, paper, probe, spread };

std::string_view to_string(FinetuneMethod method);
/// Throws InputError unless `name` is auto, modern, paper, probe or spread.
FinetuneMethod finetune_method(std::string_view name);

/// The method and the sizes of the data fill in what is left out. docs/classify.md gives the defaults.
struct FinetuneOptions {
  FinetuneMethod method = FinetuneMethod::automatic;
  std::optional<std::size_t> epochs;
  std::optional<std::size_t> batch_size;
  std::optional<double> learning_rate;  ///< The head's. Under `paper`, it takes the place of the grid.
  std::optional<double> encoder_rate;
  std::optional<double> dropout;     ///< The share of the features that a step leaves out.
  std::optional<double> noise;       ///< Gaussian, in standard deviations of the encoder's inputs.
  std::optional<double> validation;  ///< The share of the labelled rows to hold out, or 0.
  bool retrain = true;               ///< After validation, make the best run again on all rows.
  std::uint64_t seed = 0;
  bool are_classes = false;  ///< Take the labels for classes even if they look like a quantity.
};

/// One way from a model to a classifier. The probe has no epochs and no rates.
struct FinetuneRun {
  FinetuneMethod method = FinetuneMethod::probe;
  std::size_t epochs = 0;  ///< That were kept.
  std::size_t batch_size = 0;
  double learning_rate = 0;
  double encoder_rate = 0;
  double dropout = 0;
  double noise = 0;
  std::optional<double> validation_error;  ///< A fraction, from before any retraining.
};

std::string to_json(const FinetuneRun& run);

/// Fine-tuned networks that each left one fold of the labelled rows out, with their calibration.
struct Ensemble;

/// A linear head on features, or for a table an ensemble. It is a plain value: any number of threads can use
/// one at once.
struct Classifier {
  Model model;         ///< As pretrained. It turns rows into the encoder's inputs.
  Parameters encoder;  ///< As fine-tuned. Empty where the features are the model's own.
  LinearClassifier head;
  FinetuneRun run;                      ///< The one that made it.
  std::vector<FinetuneRun> candidates;  ///< All that validation chose among.
  /// What the labels were before they were spelt: "text", "integer", "number" or "boolean". Empty if unknown.
  std::string label_type;
  std::shared_ptr<const Ensemble> ensemble;  ///< If there is one, the head has only the classes.
};

/// Trains the model's encoder and a softmax head on the labelled rows. Where those are few, labels may
/// spread to the others instead.
/// The same input and thread count give the same classifier bit for bit.
Classifier finetune(const Model& model, const Dataset& data, const FinetuneOptions& options = {},
                    const Context& context = {});
/// Throws InputError if `finetune` would refuse the options whatever the data. Call it before long work.
void validate(const FinetuneOptions& options);

/// Rows × classes, in the order of the head's. Each row sums to 1.
Matrix class_probabilities(const Classifier& classifier, const Rows& rows, const Context& context = {});
/// The likeliest class of each row.
Labels predict(const Classifier& classifier, const Rows& rows, const Context& context = {});
Labels likeliest_classes(const Matrix& probabilities, const std::vector<std::string>& classes);
/// The fraction of labelled rows that are predicted wrongly. Classes are matched by name.
double error_rate(const Labels& predicted, const Labels& labels);

/// The bytes of a classifier's file, in the safetensors format.
std::string serialize(const Classifier& classifier);
/// Throws InputError, which calls the bytes `name`, if they are not a whole classifier.
Classifier deserialize_classifier(std::string_view bytes, std::string_view name = "the classifier");

/// Replaces `path` in one move, so that a failure leaves an earlier file as it was.
void save(const Classifier& classifier, const std::filesystem::path& path);
Classifier load_classifier(const std::filesystem::path& path);
/// Whether the file says that it holds a classifier, rather than a model or anything else.
bool holds_classifier(const std::filesystem::path& path);

/// The bytes of an ONNX file that turns `rows`, on the training data's scale, into `features`.
/// Throws InputError past ONNX's limit of 2 GB.
std::string to_onnx(const Model& model);
/// The same for a classifier, whose outputs are `probabilities` and `label`.
std::string to_onnx(const Classifier& classifier);

}  // namespace cda
