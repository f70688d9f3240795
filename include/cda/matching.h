#pragma once

// New data as a trained model takes it.

#include "cda/context.h"
#include "cda/data.h"
#include "cda/model.h"

namespace cda {

/// `options` for `source`, with what training's rows had: their words for a gap, and the size of their
/// pictures.
ReadOptions read_options_for(const Model& model, const std::string& source, ReadOptions options = {});

/// `data` with named columns, such as genes, and the channels of images in the model's order. Notes name
/// unknown categories and skipped lines. Throws InputError if the names or the images' sizes differ.
Dataset matched_to_model(Dataset data, const Model& model, const Context& context = {});

}  // namespace cda
