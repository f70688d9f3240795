#pragma once

#include <string>

#include "cda/classifier.h"
#include "cda/model.h"

namespace cda {

/// The bytes of an ONNX file that turns `rows`, on the training data's scale, into `features`.
/// Throws InputError past ONNX's limit of 2 GB.
std::string to_onnx(const Model& model);
/// The same for a classifier, whose outputs are `probabilities` and `label`.
std::string to_onnx(const Classifier& classifier);

}  // namespace cda
