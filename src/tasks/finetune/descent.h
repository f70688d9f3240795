#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "cda/classifier.h"

namespace cda::finetuning {

/// Makes the classifier's `run`, from the model's own encoder and the classifier's head. Every row of
/// `inputs`, which are `encoder_inputs`, has a label. With `validate`, which returns what to lower, the best
/// epoch is kept: under the paper's method, even if a later one diverges.
void descend(Classifier& classifier, const Rows& inputs, const Labels& labels, std::uint64_t seed,
             const std::string& task, const Context& context,
             const std::function<double(const Classifier&)>& validate = {});

}  // namespace cda::finetuning
