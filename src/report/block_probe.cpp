#include "report/block_probe.h"

#include <fmt/format.h>

#include <algorithm>

#include "cda/error.h"
#include "cda/features.h"
#include "cda/probe.h"
#include "core/product.h"

namespace cda {
namespace {

constexpr double held_out_share = 0.2;

void require_row_labels(const Dataset& data) {
  if (!data.labels) {
    throw InputError(
        fmt::format("{} has no labels, which the probe needs. Give a label for each row.", data.rows.name()));
  }
  require_aligned(data);
}

}  // namespace

BlockProbe::BlockProbe(const Dataset& data, const std::optional<Dataset>& test, const Context& context)
    : training_(data), test_(test.value_or(data)), context_(context.silent()) {
  require_row_labels(training_);
  require_row_labels(test_);
  if (test) {
    test_.labels = test->labels->recoded(data.labels->classes);
  } else {
    const Split split = hold_out(data, held_out_share);
    training_ = data.select(split.training);
    test_ = data.select(split.validation);
  }
}

std::vector<BlockFeatures> BlockProbe::encode_blocks(const Model& model) const {
  const Matrix training = encode(model, training_.rows, context_);
  const Matrix test = encode(model, test_.rows, context_);
  std::vector<BlockFeatures> blocks;
  std::size_t first = 0;
  for (const Autoencoder& layer : model.layers) {
    for (const std::size_t units : layer.config.units) {
      blocks.push_back({copy_of(columns(training, first, units)), copy_of(columns(test, first, units))});
      first += units;
    }
  }
  return blocks;
}

double BlockProbe::error(const BlockFeatures& features) const {
  const Probe probe = fit_probe(features.training, *training_.labels, {}, context_);
  return error_rate(probe.classifier, features.test, *test_.labels, context_);
}

double BlockProbe::error(const Model& model) const {
  return error(BlockFeatures{encode(model, training_.rows, context_), encode(model, test_.rows, context_)});
}

}  // namespace cda
