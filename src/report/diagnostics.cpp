#include "cda/report.h"

#include <fmt/format.h>

#include "cda/error.h"
#include "core/threads.h"
#include "report/concatenation.h"
#include "report/filter_measures.h"
#include "tasks/predictor.h"

namespace cda {
namespace {

void require_suited(std::span<const Model> models, const DiagnosticOptions& options, const Context& context) {
  if (models.empty()) throw InputError("there are no models. Give at least one.");
  if (options.test && !options.data) {
    throw InputError("test rows need training rows for the probe. Give those too, with their labels.");
  }
  for (std::size_t m = 0; m < models.size(); ++m) {
    try {
      if (options.data) input_of(models[m], options.data->rows, context);
      if (options.test) input_of(models[m], options.test->rows, context);
    } catch (const InputError& error) {
      throw InputError((models.size() > 1 ? fmt::format("model {}: ", m + 1) : "") + error.what());
    }
  }
}

void add_probe_errors(std::span<const Model> models, const BlockProbe& probe, bool with_pairs,
                      Diagnostics& result, const Context& context) {
  Progress progress{.task = "probing blocks", .unit = "probes"};
  for (const auto& blocks : result.blocks) progress.total += blocks.size();
  context.report(progress);

  std::vector<PlainAutoencoder> plain;
  for (std::size_t m = 0; m < models.size(); ++m) {
    std::vector<BlockFeatures> features = probe.encode_blocks(models[m]);
    for (std::size_t b = 0; b < features.size(); ++b) {
      BlockStatistics& block = result.blocks[m][b];
      block.probe_error = probe.error(features[b]);
      if (with_pairs && has_plain_blocks(models[m])) plain.push_back({block.noise, std::move(features[b])});
      ++progress.done;
      context.report(progress);
    }
  }
  result.concatenation = concatenate(plain, probe, context);
}

}  // namespace

Diagnostics diagnose(std::span<const Model> models, const DiagnosticOptions& options,
                     const Context& context) {
  const ThreadLimit limit(context.threads);
  require_suited(models, options, context);
  std::optional<BlockProbe> probe;
  if (options.data && options.data->labels && options.data->labels->is_quantity()) {
    context.warn("the blocks are not probed: the labels are a quantity, not classes.");
  } else if (options.test || (options.data && options.data->labels)) {
    probe.emplace(*options.data, options.test, context);
  }
  if (probe && !options.test && !probe->has_test_labels()) {
    context.warn("the blocks are not probed: no class has a second labelled row to test on.");
    probe.reset();
  }

  Diagnostics result;
  for (const Model& model : models) {
    result.blocks.push_back(
        measure_filters(model, picture_shape(model, options.data ? &options.data->rows : nullptr)));
  }
  if (probe) add_probe_errors(models, *probe, options.concatenation, result, context);
  return result;
}

}  // namespace cda
