#pragma once

#include "cda/context.h"
#include "cda/model.h"
#include "cda/rows.h"

namespace cda {

/// Whether the layer learnt only the counts that were masked. One pass then tells what a row lacks, not what
/// it has.
bool predicts_hidden_counts(const Layer& layer);

/// Each conformed row's expected counts under such a layer, with its total kept.
Matrix denoise_counts(const Layer& layer, const Rows& given, const Context& context);

}  // namespace cda
