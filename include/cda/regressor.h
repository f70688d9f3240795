#pragma once

#include "cda/classifier.h"

namespace cda {

/// Predicts a quantity. It is a plain value: any number of threads can use one at once.
struct Regressor {
  Model model;  ///< As pretrained.
  std::shared_ptr<const Ensemble> ensemble;
  FinetuneRun run;  ///< Its validation error is the root mean square, in the quantity's units.
};

/// The number that each label spells, or NaN where there is none. Throws InputError for any other text.
std::vector<double> quantities_of(const Labels& labels);

/// Whether labels measure something, so that they call for a regressor.
bool are_quantities(const Labels& labels);

/// Trains the model's encoder to predict `values`, one for each row. Rows that have NaN are skipped.
Regressor finetune_regressor(const Model& model, const Rows& rows, std::span<const double> values,
                             const FinetuneOptions& options = {}, const Context& context = {});

/// Rows × 3: the expected value, and the ends of an interval that holds about the share `coverage` of true
/// ones.
BasicMatrix<double> predict(const Regressor& regressor, const Rows& rows, double coverage = 0.9,
                            const Context& context = {});

// As for a classifier.
std::string serialize(const Regressor& regressor);
Regressor deserialize_regressor(std::string_view bytes, std::string_view name = "the regressor");
void save(const Regressor& regressor, const std::filesystem::path& path);
Regressor load_regressor(const std::filesystem::path& path);
bool holds_regressor(const std::filesystem::path& path);

/// The bytes of an ONNX file that turns `rows` into a `prediction`.
std::string to_onnx(const Regressor& regressor);

}  // namespace cda
