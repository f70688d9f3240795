#pragma once

#include <string>

#include "cda/model.h"
#include "model/tensor_file.h"

namespace cda {

void put_model(TensorFile& file, const Model& model);
/// Throws Damage if the parts do not fit together.
Model take_model(TensorFile& file);

std::string member_prefix(const std::string& prefix, std::size_t member);

/// Each of the network's tensors under its own name.
void put_parameters(TensorFile& file, const std::string& prefix, const Network& network,
                    const Parameters& parameters);
Parameters take_parameters(TensorFile& file, const std::string& prefix, const Network& network);

}  // namespace cda
