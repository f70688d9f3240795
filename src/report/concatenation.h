#pragma once

#include <optional>
#include <vector>

#include "cda/report.h"
#include "report/block_probe.h"

namespace cda {

/// A plain denoising autoencoder, which was trained apart from all others at one level.
struct PlainAutoencoder {
  double level = 0;
  BlockFeatures features;
};

/// Whether each of the model's blocks is one.
bool has_plain_blocks(const Model& model);

/// Probes every pair of different autoencoders. Empty if there is none.
std::optional<Concatenation> concatenate(const std::vector<PlainAutoencoder>& autoencoders,
                                         const BlockProbe& probe, const Context& context);

}  // namespace cda
