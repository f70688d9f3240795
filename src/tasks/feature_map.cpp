#include "tasks/feature_map.h"

#include <algorithm>

#include "cda/features.h"
#include "core/threads.h"
#include "prepare/preparation.h"

namespace cda {

Matrix feature_map(const Model& model, const Rows& rows, const Context& context) {
  const ThreadLimit limit(context.threads);
  const Rows features(encode(model, rows, context));
  const Config projection{.components = std::min<std::size_t>(2, features.width())};
  return prepare(fit_preparation(features, projection, context), features, 0, features.count()).inputs;
}

}  // namespace cda
