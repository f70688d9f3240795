#include "engine/cpu/field_loss.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/cpu/kernels.h"

namespace cda::cpu {
namespace {

/// Takes each field's largest score off its classes, and leaves eᵃ in `powers`. Fields are narrower than a
/// vector, so the whole row is exponentiated at once.
void exponentiate(std::span<const Field> fields, float* a, float* powers) {
  for (const Field& field : fields) {
    const std::span scores(a + field.first_class(), field.classes);
    const float top =
        std::reduce(scores.begin(), scores.end(), scores[0], [](float p, float q) { return std::max(p, q); });
    for (float& score : scores) score -= top;
  }
  kernels().decay(a, powers, fields.back().end());
}

}  // namespace

void field_outputs(std::span<const Field> fields, float* a, float* scratch) {
  exponentiate(fields, a, scratch);
  for (const Field& field : fields) {
    const float total = std::reduce(scratch + field.first_class(), scratch + field.end());
    for (std::size_t i = field.first_class(); i < field.end(); ++i) a[i] = scratch[i] / total;
  }
}

float field_loss_and_error(std::span<const Field> fields, const float* x, float scale, float* a,
                           float* scratch) {
  exponentiate(fields, a, scratch);
  float loss = 0;
  for (const Field& field : fields) {
    const std::size_t first = field.first_class();
    const std::size_t end = field.end();
    const float weight = std::reduce(x + first, x + end);
    const float total = std::reduce(scratch + first, scratch + end);
    loss += weight * std::log(total) - std::transform_reduce(x + first, x + end, a + first, 0.0F);
    const float factor = weight / total;
    for (std::size_t i = first; i < end; ++i) a[i] = scale * (factor * scratch[i] - x[i]);
    if (!field.has_value) continue;
    const float difference = a[field.first] - x[field.first];
    loss += value_weight * weight * difference * difference;
    a[field.first] = 2 * scale * value_weight * weight * difference;
  }
  return loss;
}

}  // namespace cda::cpu
