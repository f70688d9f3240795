#pragma once

#include "cda/model.h"
#include "model/tensor_file.h"

namespace cda {

/// A model's batch correction and smoother, where it has them.
void put_cell_parts(TensorFile& file, const Model& model);
void take_cell_parts(TensorFile& file, Model& model);

}  // namespace cda
