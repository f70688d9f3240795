#include "modality/modality.h"

#include "modality/image/image.h"

namespace cda {

const Modality& modality_of(Loss loss) {
  static const Modality dense;
  if (loss == Loss::conditional) return table_modality();
  if (loss == Loss::by_column) return by_column_modality();
  if (loss == Loss::multinomial) return counts_modality();
  if (loss == Loss::negative_binomial) return cells_modality();
  return dense;
}

const Modality& modality_of(const Model& model) {
  return reason_for_one_pass(model) ? modality_of(model.layers.front().config.loss) : image_modality();
}

}  // namespace cda
