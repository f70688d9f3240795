#pragma once

// A model's part of a tensor file, which checkpoints share.

#include <string>

#include "cda/model.h"
#include "model/tensor_file.h"

namespace cda {

void put_model(TensorFile& file, const Model& model);
Model take_model(TensorFile& file);

void put_parameters(TensorFile& file, const std::string& prefix, const Parameters& parameters);

}  // namespace cda
