#include "tasks/scorer.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/threads.h"
#include "prepare/scale.h"

namespace cda {

Scorer::Scorer(const Model& model, const Context& context)
    : model_(model),
      context_(context),
      errors_(model.detector && model.detector->layer ? *model.detector->layer : model.layers.front(),
              context) {}

void Scorer::for_each_chunk(const Rows& rows, const LevelErrors::Visit& visit) const {
  const ThreadLimit limit(context_.threads);
  const Layer& first = model_.layers.front();
  const Matrix scales = model_.detector ? model_.detector->scales : Matrix(1, first.config.noise.size(), 1);
  errors_.for_each_chunk(scaled(first.preparation, rows), scales.values(), visit);
}

// p = (1 + the compared rows that are at least as odd) / (1 + n). If a new row is exchangeable with them,
// P(p ≤ α) ≤ α.
double Scorer::p_value(float score) const {
  if (!model_.detector) return std::numeric_limits<double>::quiet_NaN();
  const auto compared = model_.detector->scores.values();
  const auto as_odd = compared.end() - std::ranges::lower_bound(compared, score);
  return static_cast<double>(1 + as_odd) / static_cast<double>(1 + compared.size());
}

void Scorer::note_p_values() const {
  if (!model_.detector) {
    return context_.note(
        "there are no p-values, as the model was trained in parts. Train on all rows at once.");
  }
  if (!model_.detector->held_out) {
    context_.note(
        "p-values compare with rows that the network has learnt from, so they are optimistic: too many new "
        "rows get small ones. For exact ones, train with validation and without retraining.");
  }
  if (const std::size_t count = model_.detector->scores.cols(); count < 20) {
    context_.note(fmt::format("p-values rest on {} row(s), so none is under 1/{}. Train on more rows.", count,
                              count + 1));
  }
}

}  // namespace cda
